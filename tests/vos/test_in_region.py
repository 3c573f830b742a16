"""The real script in the simulated region, with no typed command."""


def press(avatar, *labels):
    """Click the dice, then the labels, turning pages where one is not in sight."""
    avatar.click()
    for label in labels:
        if label not in avatar.buttons and "Next »" in avatar.buttons:
            avatar.press("Next »")
        avatar.press(label)


def gather(region, service):
    ann, bob, bill = (region.avatar(name) for name in ("Ann", "Bob", "Bill"))
    watcher = region.avatar("Far Away", at=(10, 10, 25))
    service.edit_realm(gms=[ann.key])
    region.rez("announcer.lsl")
    for avatar in (ann, bob, bill):
        avatar.wear("vos_ccs_roller.lsl")
    press(bob, "My stats…", "Agi 30")
    bob.answer("40")
    press(bob, "Stance…", "Name weapon…")
    bob.answer("his katana")
    bob.press("Melee")

    press(ann, "Judge a scene", "With a title…")
    ann.answer("Secret title")
    press(bob, "Join…", "Ann")
    press(bill, "Join…", "My own side")
    ann.press("Add NPC…", "Type it…")
    ann.answer("Secret guard")
    return ann, bob, bill, watcher


def test_a_grapple_a_sweep_a_stun_and_a_head_shot_by_clicks(region, service):
    ann, bob, bill, watcher = gather(region, service)
    press(ann, "Scene…", "Begin")

    service.dice.load(73, 1, 70, 90, 1, 70, 1, 70)
    press(bob, "Attack", "Bill", "Grapple", "Attack", "Sweep", "Stun")
    heard = bill.read()
    assert "Bob attacks Bill with his katana at 50 (23)." in heard
    assert "Bob attacks Bill with his katana at 50 (40). Rolled 90; " in heard
    assert "the difficulty includes grapple -10." in heard
    assert all(f"Bill {what}" in heard for what in ("is pinned", "falls", "is stunned"))
    service.dice.load(71, 1)
    bob.press("Done")

    service.dice.load(81, 91, 70, 1)
    press(bill, "Chain", "Bob")
    heard = bob.read()
    assert "at 80 (1), 90 (1). Rolled 81, 91; " in heard
    assert "the difficulty includes pinned +10, stunned +20. 2 hits!" in heard
    assert "Bill breaks free. Next: Secret guard." in heard
    press(ann, "Done")

    press(bob, "Stance…", "Firearm")
    press(bob, "Head shot…", "Bill", "Long range", "Sniper", "Moving", "Take the shot")
    ann.press("Approve")
    service.dice.load(66)
    bill.press("Consent…", "Confirm")
    # 60, +10 for a sniper's long range, +15 for moving, -20 for the stun.
    assert "at 65 (1)." in (heard := ann.read())
    assert "Bill is dead." in heard

    region.wait(20)
    news = watcher.read()
    assert "Bill has been shot dead." in news
    assert "Secret" not in news
    assert "firearm" not in news
