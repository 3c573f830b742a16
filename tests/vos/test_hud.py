"""VOS through the HUD route, read as a player would read it."""

import pytest

from engine.vos.rules import STATS
from service.systems.vos import parsing


def text(reply):
    return (reply.said or reply.all("tell")[0]).rsplit(" #", 1)[0]


def roll(player, command, *faces):
    player.service.dice.load(*faces)
    return text(player.do(command))


def duel(service, **bobs_sheet):
    bob, bill = service.player("Bob Smith", "vos"), service.player("Bill Jones", "vos")
    if bobs_sheet:
        service.edit(bob, **bobs_sheet)
    bob.do("challenge bill")
    bill.do("accept")
    return bob, bill


def scene(service, trusted=True):
    ann, bob, bill = (service.player(n, "vos") for n in ("Ann Judge", "Bob Smith", "Bill Jones"))
    service.edit_realm(gms=[ann.key] if trusted else [])
    service.edit(bob, agility=40)
    bob.do("stance firearm his Ithaca Hammerless Double 10g")
    ann.do("scene open Secret title")
    bob.do("join ann")
    bill.do("join against ann")
    ann.do("npc Secret guard")
    ann.do("begin")
    return ann, bob, bill


def test_strikes_show_their_working(stored):
    bob, _ = duel(stored, agility=49, melee=35)
    bob.do("stance melee his katana")
    assert roll(bob, "attack bill", 22) == (
        "Bob attacks Bill with his katana at 50 (-23). Rolled 27 (22 +5). Miss. Bill 5/5 HP. "
        "3 strikes left, next at 83."
    )
    assert bob("grapple").denied == "needs_hit"
    assert "Next strike at Bill: 83 (base 50, chain +33)." in bob("status").told
    assert roll(bob, "chain", 83, 76, 1) == (
        "Bob attacks Bill with his katana at 83 (5), 93 (-12), 115 (-109). "
        "Rolled 83, 76, 1 (+5 each). 1 hit! Bill 4/5 HP. Next: Bill."
    )
    fifth = bob("attack")
    assert fifth.denied and "agility 49 gives 4 strikes" in fifth.one("deny")
    assert [(e["hit"], e["difficulty"], e["margin"]) for e in stored.events("attack")] == [
        (False, 50, -23),
        (True, 83, 5),
        (False, 93, -12),
        (False, 115, -109),
    ]


def test_status_lists_effects_and_the_parts_of_a_difficulty(service):
    bob, bill = duel(service)
    roll(bob, "attack", 99)
    roll(bob, "grapple", 1, 70)
    roll(bob, "blind", 1, 70)
    assert bob("status").all("tell")[2:] == [
        "Bill is pinned by Bob: Bill's strikes are 10 harder until free.",
        "Bob has grappled Bill: strikes at them are 10 easier this round.",
        "Bill is stunned by Bob: Bill's strikes are 20 harder until they recover.",
        "Bob's next strike at Bill is 20 easier.",
        "Bob fights with their bare hands: agility 30 gives 3 strikes at one per 10. 1 left.",
        "Next strike at Bill: 40 (base 50, chain +20, grapple -10, stun -20).",
    ]
    assert "Next strike at Bob: 80 (base 50, pinned +10, stunned +20)." in bill("status").told


def test_a_fighter_with_no_strikes_is_told_why(service):
    bob, bill = duel(service, agility=9)
    assert text(bill.last).endswith("Next: Bob, whose agility 9 gives 0 strikes at one per 10.")
    assert {"Attack", "Chain", "Stun"} & set(bob("menu").buttons) == set()
    assert text(bob.press("Done")) == "Bob ends the round. Next: Bill."


def test_the_longest_chain_keeps_its_ending(service):
    rules = {"vos": {"bare": {"agility_per_strike": 5}, "melee": {"agility_per_strike": 5}}}
    service.edit_realm(rules=rules)
    bob = service.player("Bob Smith", "vos", name="𝔅" * 31)
    bill = service.player("Bill Jones", "vos", name="𝔇" * 31)
    service.edit(bob, agility=120)
    bob.do(f"stance melee {'𝔎' * 40}")
    bob.do("challenge bill.jones")
    bill.do("accept")
    assert roll(bob, "chain", *[1] * 24).endswith(f"Next: {bill.name}.")
    assert len(service.events("attack")) == 24


@pytest.mark.parametrize("command", ["attack", "chain"])
def test_a_last_blow_ends_the_fight(service, command):
    bob, bill = duel(service)
    service.edit(bill, hp=1)
    assert roll(bob, command, 51).endswith("Hit! Bill 0/5 HP. Bill is defeated. Bob wins.")


def test_a_head_shot_ends_a_scene(service):
    ann, bob, _ = scene(service)
    ann.do("scene remove bill")
    ann.do("scene waive")
    assert roll(bob, "head shot point blank", 56).endswith("Secret guard is dead. Bob wins.")
    assert service.sheet(ann)["fight"] is None


def test_a_strike_can_name_its_weapon(service):
    ann, bob, _ = scene(service)
    ann.do("npc Man with gun")
    assert roll(bob, "ATTACK bill WITH her musket", 1).startswith(
        "Bob attacks Bill with her musket at 60 (-59)."
    )
    assert roll(bob, "shoot man with gun", 1).startswith("Bob attacks Man with gun with her musket")
    assert ann("end").denied == "end_what"
    assert text(ann.do("end the scene")) == "Ann ends the scene."


def test_a_typed_strike_opens_no_dialog(service):
    bob, _ = duel(service)
    service.dice.load(99, 99)
    assert bob("attack", typed=1).buttons == {}
    assert {"Attack", "Grapple", "Sweep", "Done"} <= set(bob("attack").buttons)


@pytest.mark.parametrize(
    "command",
    ["stats martial_arts 45", "STAT Martial Arts = 45", "martial arts 45", "set mar to 45"],
)
def test_ways_of_setting_a_stat(service, command):
    bob = service.player("Bob Smith", "vos")
    bob.do(command)
    assert service.sheet(bob)["martial_arts"] == 45
    assert service.events("stats")[0]["before"] == {"martial_arts": 30}


@pytest.mark.parametrize("command", ["check dirty pool at 75", "CHECK dirty_pool 75"])
def test_a_check(service, command):
    assert roll(service.player("Bob Smith", "vos"), command, 19) == (
        "Bob checks dirty pool at 75 (12). Drew 18 against 30. Success!"
    )


def test_bad_input_changes_nothing(service):
    bob = service.player("Bob Smith", "vos")
    before = service.sheet(bob)
    for command, code in [
        ("stats luck 3", "unknown_stat"),
        ("stats agility 4.5", "bad_number"),
        ("stats agility 40 dodge", "bad_number"),
        ("stats agility 40 dodge 51", "bad_stat"),
        ("check agility at 0", "bad_difficulty"),
        ("check agility at 1000", "bad_difficulty"),
        ("stance crane", "unknown_stance"),
        ("stance bare katana", "wrong_stance"),
        ("stance melee katana at 50 (99)", "bad_name"),
        (f"weapon {'x' * 41}", "name_too_long"),
        ("attack", "not_fighting"),
        ("npc Guard", "judge_only"),
        ("approve", "not_fighting"),
    ]:
        assert bob(command).denied == code, command
        assert service.sheet(bob) == before, command


def test_braces_in_names_stay_text(service):
    ann, bob, _ = scene(service)
    assert text(ann.do("npc {actor} {0}")) == "Ann adds {actor} {0}."
    assert text(bob.do("weapon {x}")).startswith("Bob fights with his {x}:")


@pytest.mark.parametrize(
    ("typed", "name", "factors"),
    [
        ("bill Point Blank, surprise attack", "bill", ["pointblank", "surprise"]),
        ("Long John long range (sniper)", "Long John", ["long", "sniper"]),
        ("sniper mid. range non-sniper behind cover", "sniper", ["mid", "cover"]),
        ("at short range, pot-shot and moving target", "", ["short", "potshot", "moving"]),
        ("the sniper long", "the sniper", ["long"]),
        ("gate gu execution", "gate gu", ["execution"]),
    ],
)
def test_ways_of_typing_factors(typed, name, factors):
    assert parsing.name_and_factors(typed, {"long john", "sniper", "bill"}) == (name, factors)


def test_an_npcs_sheet_on_one_line():
    assert parsing.npc_values("Melee master 2 agility 60, all 40 hp 2 ambidextrous") == (
        "Melee master 2",
        dict.fromkeys(STATS, 40) | {"agility": 60, "hits": 2, "ambidextrous": 1},
    )


def test_consent_takes_a_code_for_that_very_shot(service):
    ann, bob, bill = scene(service)
    bob.do("headshot bill long sniper")
    assert "Type /9 approve or /9 refuse." in ann("sync").told
    ann.press("Approve")
    assert "your character is dead until staff reset them" in bill("sync").told
    assert bill("consent AAAAA").denied == "bad_code"
    old_code = bill("accept").buttons["Confirm"]
    assert service.events("attack") == []

    bob.do("headshot bill execution")
    ann.do("accept")
    assert bill(old_code).denied == "bad_code"
    bill.do("consent")
    service.dice.load(51)
    assert text(bill.press("Confirm")) == (
        "Bill consents. Bob takes a head shot at Bill with his Ithaca Hammerless Double 10g at "
        "50 (1). Rolled 51; the difficulty includes execution -10. Hit! Bill is dead. "
        "1 strike left, next at 80."
    )
    assert (service.sheet(bill)["dead"], bill("sync").one("hover")) == (True, "VOS|Dead")
    sheet = service.ok("POST", f"/characters/{bill.key}/reset?system=vos") and service.sheet(bill)
    assert (sheet["dead"], sheet["hp"]) == (False, 5)


def test_an_unlisted_judges_scene_says_it_is_practice(service):
    _, bob, _ = scene(service, trusted=False)
    assert "This scene is practice" in bob.last.told


def test_the_judge_plays_npcs_by_typing(service):
    ann, bob, bill = scene(service)
    ann.do("scene edit secret guard agility 10 melee 40")
    ann.do("stance melee her halberd for secret guard")
    ann.do("base 40")
    bob.do("done")
    bill.do("done")
    assert roll(ann, "attack bob", 20) == (
        "Secret guard attacks Bob with her halberd at 40 (-10). Rolled 30 (20 +10). Miss. "
        "Bob 5/5 HP. Next: Bob."
    )
    assert text(ann.do("scene end")) == "Ann ends the scene."


def test_staff_edits_leave_a_fight_sound(service):
    ann, bob, bill = scene(service)
    roll(bob, "attack bill", 1)
    service.edit(bob, agility=20)
    assert "Your turn" in bill("sync").one("hover")
    assert service.edit(bill, dead=True)["fight"] is None
    assert "Secret guard's turn" in ann("sync").one("hover")
    path = f"/characters/{bill.key}/vos"
    for bad in ({"hp": 3}, {"agility": 121}, {"melee_weapon": "x" * 41}):
        assert 400 <= service.admin("PATCH", path, bad).status < 500
    assert service.edit(bill, dead=False)["hp"] == 5
    service.ok("POST", f"/characters/{ann.key}/reset")
    assert service.sheet(bob)["fight"] is None


def test_someone_declared_dead_leaves_a_challenge(service):
    bob, bill = service.player("Bob Smith", "vos"), service.player("Bill Jones", "vos")
    bob.do("challenge bill")
    service.edit(bill, dead=True)
    assert service.sheet(bob)["fight"] is None


def test_help_shows_commands_as_they_are_typed(service):
    assert "/9 attack [WHO]: one strike" in service.player("Bob Smith", "vos")("help").told
