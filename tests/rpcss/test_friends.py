"""Who ends up fighting whom, and what a change of role does and announces."""

import msgspec
import pytest

from engine.ambush import are_settled
from engine.rpcss.state import RpcssState
from engine.state import Fight
from tests.support.news import listener

HIT, MISS = (6, 6, 6, 1, 1, 1), (1, 1, 1, 6, 6, 6)


def strike(service, player, whom, faces):
    service.dice.load(*faces)
    return player.do(f"attack {whom}").said


@pytest.fixture
def ambush(service):
    """Bob has missed Sue, and it is her turn. Each has 2 HP."""
    names = ("Bob", "Sue", "Carl")
    bob, sue, carl = (service.player(f"{name} Resident", "rpcss") for name in names)
    strike(service, bob, "sue", MISS)
    sue("menu")
    return bob, sue, carl


def come_in(players, command):
    bob, sue, carl = players
    carl.do(command)
    if command.startswith("join"):
        bob.do("accept")
        sue.do("accept")


@pytest.mark.parametrize("command", ["attack bob", "join against bob", "join sue"])
def test_a_rescuer_wins_together_with_their_friend(service, ambush, command):
    _, sue, carl = ambush
    come_in(ambush, command)
    strike(service, sue, "bob", HIT)
    assert "Bob is defeated. Sue and Carl win." in strike(service, carl, "bob", HIT)


def test_joining_against_everyone_leaves_a_fight_to_finish(service, ambush):
    _, sue, carl = ambush
    come_in(ambush, "join")
    strike(service, sue, "bob", HIT)
    assert "Next: Sue." in strike(service, carl, "bob", HIT)


def test_a_blow_at_the_rescuer_makes_them_a_foe(service, ambush):
    bob, sue, carl = ambush
    come_in(ambush, "attack bob")
    strike(service, sue, "carl", MISS)
    strike(service, carl, "bob", HIT)
    strike(service, bob, "sue", MISS)
    assert "Next: Carl." in strike(service, sue, "bob", HIT)


def test_a_friend_is_never_struck_without_being_named(service, ambush):
    _, sue, carl = ambush
    come_in(ambush, "attack bob")
    strike(service, sue, "bob", MISS)
    strike(service, carl, "bob", MISS)
    service.ok("POST", "/fights/bob/skip")
    reply = sue("attack")
    assert (reply.said, list(reply.buttons)) == (None, ["Carl"])


def test_a_rescuer_who_yields_is_at_the_mercy_of_their_foe(service):
    names = ("Bob", "Sue", "Carl")
    bob, sue, carl = (service.player(f"{name} Resident", "rpcss") for name in names)
    strike(service, sue, "bob", MISS)
    bob("menu")
    carl.do("attack bob")
    carl("yield")
    assert "Bob may wound or spare Carl." in carl.press("Confirm").said


def test_a_fight_stored_with_no_foes_goes_on_until_one_side_is_left():
    fighters = [{"id": name, "name": name, "username": name, "side": name} for name in "abc"]
    stored = {"id": "f", "system": "rpcss", "region": "", "rules": "{}", "state": {}}
    fight = msgspec.convert(
        stored | {"opened": 0, "last_active": 0, "fighters": fighters}, Fight[RpcssState]
    )
    fight.fighters[0].state = "defeated"
    assert not are_settled(fight)
    fight.fighters[1].state = "defeated"
    assert are_settled(fight)


def test_a_new_role_keeps_the_unhurt_unhurt_only_outside_a_fight(service, ambush):
    bob, _, carl = ambush
    assert service.edit(carl, role="head-diplomat")["hp"] == 4
    assert service.edit(carl, role="agent-warlord")["hp"] == 3
    service.edit(carl, hp=2)
    assert service.edit(carl, role="head-diplomat")["hp"] == 2
    assert service.edit(bob, role="head-diplomat")["hp"] == 2


def test_only_changes_of_head_are_news(service):
    news = listener(service)
    bob = service.player("Bob Resident", "rpcss")
    for role in ("agent-spy-master", "servant", "agent-spy-master"):
        service.edit(bob, role=role, faction="Ravens")
    assert news() == []
    service.edit(bob, role="head-warlord")
    assert news() == ["Bob is now Head Warlord of Ravens."]
    service.edit(bob, role="agent-spy-master", faction="Crows")
    assert news() == ["Bob is no longer Head Warlord of Ravens."]


def test_a_faction_that_only_looks_different_is_the_same_one(service):
    bob, sue = (service.player(f"{name} Resident", "rpcss") for name in ("Bob", "Sue"))
    service.edit(bob, role="head-warlord", faction="Rävens")
    assert service.edit(sue, role="agent-warlord", faction="ravens")["faction"] == "Rävens"
    assert service.ok("GET", "/rpcss/lines/ravens/warlord")["next"] == sue.key
