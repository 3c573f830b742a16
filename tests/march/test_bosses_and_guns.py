"""Both anti-tank guns, lone NPCs, the enemy as a winner, and what a spectator sees."""

import pytest

from engine.march.rules import MarchRules
from engine.rules import with_changes
from service.store import layout
from service.store.world import fight_type
from service.systems import SYSTEMS
from tests.march.scene import cast, said, two_factions


@pytest.fixture
def patrol(service):
    gm, bob, _ = cast(service)
    gm.do("mission open Dawn")
    bob.do("join gina")
    return gm, bob


@pytest.mark.parametrize(
    ("kind", "trained", "bonus"),
    [
        ("anti-tank gun", False, 0),
        ("medium anti-tank gun", True, 2),
        ("heavy AT gun", False, 1),
        ("heavy anti-tank gun", True, 3),
    ],
)
def test_each_anti_tank_gun_and_its_crew(service, patrol, kind, trained, bonus):
    gm, bob = patrol
    gm.do(f"spawn {kind} for allies called Pak")
    gm.do("spawn heavy")
    if trained:
        gm.do("train bob anti-tank gun")
    bob.do("board pak")
    service.dice.load(17, 1)
    assert "2 damage. Heavy tank 2/4 HP." in bob.do("attack").said
    assert service.events("attack")[0]["rolls"][0]["bonus"] == bonus


def test_rule_changes_from_before_the_heavy_gun_still_load():
    no_guns = {"units": {"anti-tank gun": None}, "weapons": {"anti-tank gun": None}}
    assert not [name for name in with_changes(MarchRules, no_guns).units if "tank gun" in name]
    units = with_changes(MarchRules, {"units": {"anti-tank gun": {"hp": 3}}}).units
    assert (units["anti-tank gun"].hp, units["heavy anti-tank gun"].hp) == (3, 1)


@pytest.mark.parametrize(
    "commands",
    [
        ["spawn infantry called Colonel with 5 hp"],
        ["spawn 1 infantry hp 5 called Colonel"],
        ["spawn 1 infantry called Colonel", "set colonel hp 5"],
        ["spawn 1 infantry called Colonel", "set colonel max-hp 5", "set colonel hp +4"],
    ],
)
def test_a_boss_takes_hits_as_a_player_does_and_is_one_kill(service, patrol, commands):
    gm, bob = patrol
    for command in commands:
        gm.do(command)
    service.dice.load(20, 1, 18, 1)
    assert "Hit! 3 damage. Colonel 2/5 HP." in bob.do("attack").said
    assert "Colonel is killed." in bob.do("attack").said
    assert [(e["kills"], e["damage"]) for e in service.events("attack")] == [(0, 3), (1, 2)]
    assert "Allies: 1 kill." in gm.do("mission close").said


def test_a_named_group_is_still_counted_by_heads(service, patrol):
    gm, bob = patrol
    gm.do("spawn 1 infantry called Guards")
    gm.do("set guards size 5")
    service.dice.load(20, 1)
    assert "5 killed." in bob.do("attack").said


def test_the_enemy_can_win(service, patrol):
    gm, _ = patrol
    gm.do("spawn infantry")
    gm.do("begin")
    gm.do("closing")
    assert said(gm.press("Enemy won")).endswith("Victory for the enemy.")


def test_odds_offers_only_what_it_then_gives(service, patrol):
    gm, bob = patrol
    for kind in ("infantry", "heavy tank", "bomber", "jeep"):
        gm.do(f"spawn {kind}")
    buttons = bob.do("odds").buttons
    assert buttons.keys() == {"Infantry", "Jeep", "By name…", "Full table"}
    for command in buttons.values():
        bob.do(command)
    assert list(gm.do("odds").buttons) == ["Full table"]


def test_cards_stay_true_once_the_mission_is_over(service):
    gm, bob, hans = two_factions(service)
    gm.do("lend bob medium tank called Betty")
    gm.do("spawn infantry")
    gm.do("set infantry size 0")
    gm.do("set hans hp 0")
    bob.do("dismount")
    bob.do("capture hans")
    fight_id, march = service.sheet(hans)["fight"], SYSTEMS["march"]
    gm.do("mission close enemy")
    fight = service.referee.run(
        "main", lambda action: action.tx.peek(layout.ARCHIVE, fight_id, fight_type(march.ruleset))
    )
    assert {fighter.name: march.card(fight, fighter) for fighter in fight.fighters} == {
        "Bob": ("Allies", "", ""),
        "Hans": ("Axis", "captured", ""),
        "Betty": ("Allies", "", "Bob's"),
        "Infantry": ("The enemy", "wiped out", "NPC"),
    }
    assert march.verdict(fight) == "Victory for the enemy."


@pytest.mark.parametrize("verb", ["attack", "odds", "status"])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("at gun", "Heavy anti-tank gun"),
        ("heavy AT gun", "Heavy anti-tank gun"),
        ("at the AT gun", "Heavy anti-tank gun"),
        ("at the colonel", "Colonel"),
    ],
)
def test_every_command_knows_a_piece_by_the_same_words(patrol, verb, typed, meant):
    gm, bob = patrol
    for kind in ("heavy at gun", "infantry called Colonel", "infantry called Gunter"):
        gm.do(f"spawn {kind}")
    reply = bob.do(f"{verb} {typed}")
    assert meant in (reply.said or reply.one("tell"))
