"""Secret rolls, passing, and challenges that name both sides."""

import json

import pytest

from engine.dice import SeededDice
from engine.rules import DAY, HOUR, MINUTE
from tests.rpcss.cast import news
from tests.scenes.table import SYSTEMS, TURN_BASED, fight, people, scene, text


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_secret_roll_reaches_the_roller_and_the_gm_alone(service, system):
    ann, bob = scene(service, system, begin=False)
    [eve] = people(service, system, "Eve")
    eve.do("join ann")
    heard, page = news(service), f"/r/main/fights/{fight(service)['id']}"
    before = service.send("GET", page)
    assert before[0] == 200
    service.dice.load(777)
    rolled = bob.do("secret d1000 to lie")
    line = "Secret, for Bob and Ann only: Bob rolls d1000 “to lie”: 777."
    assert (rolled.said, line in rolled.told) == (None, True)
    assert line in ann("sync").told
    assert line in ann(f"verify {rolled.receipt}").told
    assert eve(f"verify {rolled.receipt}").denied == "unknown_receipt"
    seen = [eve(command).body for command in ("sync", "verify bob", "status bob")]
    seen += [
        service.send("GET", path)[1].decode()
        for path in (page, f"/r/main/receipts/{rolled.receipt}")
    ]
    assert not any("to lie" in each for each in seen)
    assert heard() == []


def test_a_secret_roll_with_no_scene_is_for_the_roller(service):
    bob, sue = people(service, "rptools", "Bob", "Sue")
    bob.do("challenge sue")
    sue.do("accept")
    service.dice.load(2, 3)
    assert "Secret, for Bob only: Bob rolls 2d6: 5 (2+3)." in bob.do("secret").told
    assert "rolls" not in sue("sync").body


def test_a_secret_roll_cannot_be_worked_out_from_a_public_receipt(service):
    ann, bob = scene(service, "rptools")
    service.clock.advance(20 * MINUTE)
    ann.do("skip")
    back = bob.do("secret 10d1000")
    assert back.said.startswith("Bob is back.")
    [secret] = service.events("roll")
    service.clock.advance(3 * DAY)
    proof = json.loads(service.send("GET", f"/r/main/receipts/{back.receipt}.json")[1])
    seed, entry = bytes.fromhex(proof["seed"]["seed"]), proof["entry"]
    dice = SeededDice(seed, entry["avatar"], entry["request"], entry["count"])
    assert [dice.face(index, 1000) for index in range(10)] != secret["rolls"][0]["dice"]


def duel(service, system):
    """Sue is on turn."""
    bob, sue = people(service, system, "Bob", "Sue")
    if system == "rpcss":
        bob.do("attack sue")
    else:
        sue.do("challenge bob")
        bob.do("accept")
    return bob, sue


@pytest.mark.parametrize("system", TURN_BASED)
def test_whoever_will_only_pass_forfeits(service, system):
    bob, sue = duel(service, system)
    for _ in range(3):
        assert text(sue.do("pass")).endswith("Next: Bob.")
        assert sue("pass").denied == "not_your_turn"
        bob.do("pass")
    assert sue("pass").denied == "must_attack"
    assert "Pass" not in sue("menu").buttons
    service.clock.advance(20 * MINUTE)
    bob.do("skip")
    service.clock.advance(20 * MINUTE)
    bob("menu")
    assert service.events("end")[-1]["winners"] == [bob.key]


def test_vos_done_ends_any_number_of_rounds_as_in_the_first_release(service):
    bob, sue = duel(service, "vos")
    for _ in range(4):
        assert text(sue.do("done")).endswith("Next: Bob.")
        bob.do("done")


def test_an_attack_starts_the_count_of_passes_again(service):
    service.edit_realm(rules={"common": {"passes_in_a_row": 1}})
    bob, sue = duel(service, "rptools")
    for player, command in zip([sue, bob] * 3, ["pass", "attack", "attack", "pass"], strict=False):
        player.do(command)
    sue.do("pass")
    assert bob("pass").denied == "must_attack"


def test_passing_does_not_hold_others_in_an_abandoned_mission(service):
    ann, bob = scene(service, "march", begin=False)
    [eve] = people(service, "march", "Eve")
    eve.do("join bob")
    ann.do("begin")
    for _ in range(3):
        bob.do("pass")
        eve.do("pass")
    service.clock.advance(HOUR)
    bob.do("pass")
    assert eve("leave").denied == "already_begun"
    service.clock.advance(HOUR)
    eve.do("leave")


def sides(service):
    found = {}
    for fighter in fight(service)["fighters"]:
        found.setdefault(fighter["side"], []).append(fighter["name"])
    return list(found.values())


@pytest.mark.parametrize("system", ["rptools", "vos"])
def test_a_challenger_names_both_sides(service, system):
    bob, sue, cat, dan = people(service, system, "Bob", "Sue", "Cat", "Dan")
    for typed in (
        "sue, dan with cat",
        "me and cat vs sue and dan",
        "cat VS. sue & dan",
        "sue, dan against cat, me",
        "with cat against sue dan",
    ):
        bob.do(f"challenge {typed}")
        assert sides(service) == [["Bob", "Cat"], ["Sue", "Dan"]], typed
        bob.do("decline")
    for typed in ("sue with sue", "cat vs sue vs dan"):
        assert bob(f"challenge {typed}").denied == "bad_sides"

    bob.do("challenge sue, dan with cat")
    assert "wants you as an ally: Bob and Cat against Sue and Dan." in cat("menu").one("menu")
    sue.do("accept")
    assert text(dan.do("decline")) == "Dan declines. There is no fight."
    bob.do("challenge sue, dan with cat")
    for player in (sue, cat, dan):
        player.do("accept")
    assert [each["name"] for each in fight(service)["fighters"]] == ["Bob", "Sue", "Cat", "Dan"]
    assert bob("attack cat").denied == "ally"


def test_a_name_that_holds_with_is_one_person(service):
    [bob] = people(service, "rptools", "Bob")
    service.player("Dan Test", name="Dances With Wolves")
    assert "challenges Dances With Wolves" in bob.do("challenge dances with wolves").said
