import msgspec
import pytest

from engine import entering, pacing
from engine.rptools import combat
from engine.rptools.rules import RpToolsRules
from engine.rules import with_changes
from tests.support.arena import Arena

HIT, MISS = [6, 6, 1, 1], [1, 1, 6, 6]


def duel(rules=None):
    arena = Arena(combat.RULESET, "bob", "susan", rules=rules)
    arena.play("bob", entering.challenge, ["susan"])
    arena.play("susan", entering.accept)
    return arena


def test_the_rulebooks_attack_that_lands_6_against_2():
    arena = duel()
    [attack] = arena.play("bob", combat.attack, "susan", dice=[2, 4, 1, 1])
    assert [roll.total for roll in attack.rolls] == [6, 2]
    assert attack.facts["hit"] is True
    assert (arena.sheet("susan").hp, arena.fight_of("bob").turn) == (1, "susan")


def test_the_rulebooks_attack_that_misses_3_against_8():
    arena = duel()
    [attack] = arena.play("bob", combat.attack, "susan", dice=[1, 2, 5, 3])
    assert [roll.total for roll in attack.rolls] == [3, 8]
    assert attack.facts["hit"] is False
    assert (arena.sheet("susan").hp, arena.fight_of("bob").turn) == (2, "susan")


def test_ties_are_rolled_again_and_kept():
    [attack] = duel().play("bob", combat.attack, "susan", dice=[3, 4, 6, 1, 2, 2, 1, 3, 4, 4, 3, 4])
    assert [roll.total for roll in attack.rolls] == [7, 7, 4, 4, 8, 7]
    assert attack.facts["hit"] is True


@pytest.mark.parametrize(
    ("low", "high", "hearts"),
    [
        (1, 49, 2),
        (50, 99, 3),
        (100, 149, 4),
        (150, 199, 5),
        (200, 249, 6),
        (250, 299, 7),
        (300, 349, 8),
        (350, 9999, 9),
    ],
)
def test_hearts_by_level(low, high, hearts):
    arena = Arena(combat.RULESET, "bob")
    for level in (low, high):
        arena.play("bob", combat.set_level, level)
        assert (arena.sheet("bob").hp, arena.sheet("bob").max_hp) == (hearts, hearts)


@pytest.mark.parametrize("level", [0, -1, 10_000])
def test_impossible_levels(level):
    assert Arena(combat.RULESET, "bob").refusal("bob", combat.set_level, level) == "bad_level"


def beat_susan(arena):
    arena.play("bob", combat.attack, "susan", dice=HIT)
    arena.play("susan", combat.attack, "bob", dice=HIT)
    return arena.play("bob", combat.attack, "susan", dice=HIT)


def test_the_sheet_shows_the_last_fight_until_the_next_begins():
    arena = duel()
    assert [event.kind for event in beat_susan(arena)] == ["attack", "defeat", "end"]
    arena.play("susan", entering.challenge, ["bob"])
    assert (arena.sheet("bob").hp, arena.sheet("susan").hp) == (1, 0)
    arena.play("bob", entering.accept)
    assert (arena.sheet("bob").hp, arena.sheet("susan").hp) == (2, 2)
    assert arena.fight_of("bob").turn == "susan"


def test_a_rest_time_holds_the_defeated_back():
    arena = duel({"rptools": {"rest_seconds": 600}})
    beat_susan(arena)
    arena.wait(599)
    assert arena.refusal("susan", entering.challenge, ["bob"]) == "resting"
    assert arena.refusal("bob", entering.challenge, ["susan"]) == "resting"
    arena.wait(1)
    assert arena.play("bob", entering.challenge, ["susan"])


def test_yielding_does_not_dodge_the_rest():
    arena = duel({"rptools": {"rest_seconds": 600}})
    arena.play("susan", pacing.give_up)
    assert arena.refusal("susan", entering.challenge, ["bob"]) == "resting"


@pytest.mark.parametrize(
    "changes",
    [
        {"dice": {"sides": 1}},
        {"hearts": [{"from_level": 2, "hearts": 2}]},
        {"hearts": [{"from_level": 1, "hearts": 2}, {"from_level": 1, "hearts": 3}]},
        {"heart": 3},
    ],
)
def test_unsound_rules_are_refused(changes):
    with pytest.raises(msgspec.ValidationError):
        with_changes(RpToolsRules, changes)
