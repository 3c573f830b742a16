"""The real scripts in the simulated region."""

from tests.rpcss.cast import HIT, MISS


def wearing(region, service, name, role, **place):
    avatar = region.avatar(f"{name} Vale", **place)
    avatar.wear("rpcss_dice.lsl")
    sheet = {"role": role, "faction": "Ravens", "hp": 3}
    service.ok("PATCH", f"/characters/{avatar.key}/rpcss", sheet)
    return avatar


def test_a_fight_by_clicks_through_to_a_promotion_heard_by_a_bystander(any_region, service):
    region = any_region
    bob = wearing(region, service, "Bob", "agent-spy-master")
    sue = wearing(region, service, "Sue", "head-warlord")
    ann = wearing(region, service, "Ann", "agent-warlord", at=(20, 20, 25))
    bystander = region.avatar("Pat Passer", at=(240, 240, 25))
    region.rez("announcer.lsl")
    region.wait(20)
    bystander.read()

    service.dice.load(*HIT)
    bob.click()
    bob.press("Attack", "Sue")
    assert "Breaks through! Sue Vale 2/3 HP. Next: Sue Vale." in sue.read()
    for _ in range(2):
        assert bystander.read() == ""
        service.dice.load(*MISS, *HIT)
        for fighter in (sue, bob):
            fighter.click()
            fighter.press("Attack")
    assert "Bob Vale has defeated Sue Vale." in bystander.read()

    service.dice.load(1, 2, 2)
    clicked = region.now
    bob.press("Wound")
    assert "Ann Vale is promoted to Head Warlord of Ravens." in bystander.read()
    assert bystander.messages[-1].time - clicked < 2
    assert "Needs treatment" in sue.hud.hover
    assert "Ann Vale is promoted" in ann.read()


def test_a_fight_by_typing_alone(region, service):
    bob = wearing(region, service, "Bob", "agent-spy-master")
    sue = wearing(region, service, "Sue", "head-warlord")
    bob.type(8, "attack")
    assert "attack sue" in bob.read()
    service.dice.load(*MISS)
    bob.type(8, "attack sue")
    sue.type(8, "yield")
    sue.type(8, sue.read().rpartition("To confirm, type: /8 ")[2][: len("yield ABCDE")])
    assert "Type /8 wound or /8 spare within 10 minutes." in bob.read()
    bob.type(8, "spare")
    assert "Bob Vale spares Sue Vale." in sue.read()
