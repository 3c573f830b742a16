"""Strikes and chains, against the rulebook's own numbers."""

import msgspec
import pytest

from engine import entering, pacing
from engine.rules import with_changes
from engine.vos import rounds, sheets, specials
from engine.vos.rules import VosRules
from engine.vos.strikes import attack, chain
from tests.vos.support import WIN, difficulties, duel, kinds, people, scene, strikes_of, turn


@pytest.mark.parametrize(
    ("stance", "margin", "next_difficulty"),
    [
        ("bare", 23, 60),
        ("bare", -23, 83),
        ("melee", 23, 60),
        ("melee", -23, 83),
        ("firearm", 23, 70),
        ("firearm", -23, 93),
    ],
)
def test_the_six_worked_examples(stance, margin, next_difficulty):
    arena = scene(base=50 if stance == "firearm" else None, bob={"stance": stance, "agility": 40})
    assert strikes_of(arena.play("bob", attack, "bill", dice=[50 + margin])) == [(50, margin)]
    assert difficulties(arena.play("bob", attack, "bill", dice=[1])) == [next_difficulty]


def test_a_chain_adds_up_and_starts_afresh_each_round():
    arena = duel()
    events = arena.play("bob", chain, "bill", dice=[27, 88, 93])
    assert strikes_of(events) == [(50, -23), (83, 5), (93, 0)]
    assert [event.facts["hit"] for event in events] == [False, True, False]
    arena.play("bill", rounds.done)
    assert difficulties(arena.play("bob", attack, "bill", dice=[1])) == [50]


def test_steps_can_be_counted_from_the_base():
    arena = duel(rules={"chain_from_base": True}, bob={"stance": "firearm", "agility": 80})
    events = arena.play("bob", chain, "bill", dice=[37, 100, 90, 90])
    assert difficulties(events) == [60, 60 + 20 + 23, 60 + 20 + 3, 60 + 20]


@pytest.mark.parametrize(
    ("stance", "skill"),
    [("bare", "martial_arts"), ("melee", "melee"), ("firearm", "firearms"), ("dual", "firearms")],
)
def test_the_stance_picks_the_skill_that_meets_dodge(stance, skill):
    arena = scene(base=50, bob={"stance": stance, skill: 47}, bill={"dodge": 42})
    assert strikes_of(arena.play("bob", attack, "bill", dice=[60])) == [(50, 60 + 47 - 42 - 50)]


def test_difficulty_is_the_percent_chance_to_miss_between_equals():
    hits = [duel().play("bob", attack, "bill", dice=[f])[0].facts["hit"] for f in range(1, 101)]
    assert hits == [False] * 50 + [True] * 50


@pytest.mark.parametrize(
    ("stance", "agility", "ambidextrous", "strikes"),
    [
        ("bare", 49, False, 4),
        ("bare", 50, True, 5),
        ("melee", 120, False, 12),
        ("firearm", 39, False, 1),
        ("firearm", 59, True, 2),
        ("dual", 59, False, 2),
        ("dual", 59, True, 4),
    ],
)
def test_strikes_a_round(stance, agility, ambidextrous, strikes):
    arena = duel(bob={"stance": stance, "agility": agility, "ambidextrous": ambidextrous})
    assert kinds(arena.play("bob", chain, "bill", dice=[1] * strikes)) == ["attack"] * strikes
    assert turn(arena) == "bill"


def test_with_no_strikes_one_can_change_stance_or_pass():
    arena = duel(bob={"stance": "dual", "agility": 19, "ambidextrous": True}, bill={"agility": 9})
    assert arena.refusal("bob", attack, "bill") == "no_strikes"
    arena.play("bob", sheets.set_stance, "bob", "bare")
    arena.play("bob", attack, "bill", dice=[1])
    assert arena.refusal("bill", chain, "bob") == "no_strikes"
    arena.play("bill", rounds.done)
    assert turn(arena) == "bob"


def test_a_realm_can_give_everyone_a_strike():
    arena = duel(rules={"min_strikes": 1}, bob={"agility": 0})
    assert difficulties(arena.play("bob", chain, "bill", dice=[1])) == [50]


def test_the_turn_waits_only_for_a_follow_up():
    arena = duel(bob={"agility": 10}, bill={"agility": 20, "stance": "firearm"})
    arena.play("bob", attack, "bill", dice=[99])
    assert turn(arena) == "bob"
    assert arena.refusal("bob", attack, "bill") == "no_strikes"
    arena.play("bob", specials.grapple, dice=WIN)
    assert turn(arena) == "bill"
    arena.play("bill", attack, "bob", dice=[99, *WIN])
    assert turn(arena) == "bob"


def test_only_firearms_change_target():
    sword = duel("bill", "eve", bob={"stance": "melee"})
    sword.play("bob", attack, "bill", dice=[60])
    assert sword.refusal("bob", attack, "eve") == "target_fixed"
    assert sword.refusal("bob", specials.stun, "eve") == "target_fixed"
    assert sword.refusal("bob", sheets.set_stance, "bob", "firearm") == "stance_fixed"
    assert difficulties(sword.play("bob", attack, "bill", dice=[1])) == [60]

    gun = duel("bill", "eve", bob={"stance": "firearm", "agility": 40})
    gun.play("bob", attack, "bill", dice=[61])
    assert difficulties(gun.play("bob", attack, "eve", dice=[1])) == [80]


@pytest.mark.parametrize(("stance", "next_up"), [("melee", "eve"), ("firearm", "bob")])
@pytest.mark.parametrize("how", ["defeated", "yields", "removed"])
def test_losing_the_target_ends_a_round_unless_one_shoots(stance, next_up, how):
    hits = 1 if how == "defeated" else 5
    arena = duel("bill", "eve", rules={"hits": hits}, bob={"stance": stance, "agility": 40})
    arena.play("bob", attack, "bill", dice=[99])
    if how != "defeated":
        arena.play("bill", pacing.give_up if how == "yields" else pacing.remove)
    assert turn(arena) == next_up


def test_five_hits_defeat_and_the_next_fight_starts_fresh():
    arena = duel(rules={"hits": 5}, bob={"agility": 120, "martial_arts": 120})
    events = arena.play("bob", chain, "bill", dice=[100] * 5)
    assert kinds(events) == ["attack"] * 5 + ["defeat", "end"]
    assert arena.sheet("bill").hp == 0
    arena.play("bill", entering.challenge, ["bob"])
    arena.play("bob", entering.accept)
    assert arena.sheet("bill").hp == 5


@pytest.mark.parametrize(("face", "margin"), [(1, 30), (30, 1), (31, 0), (76, -45)])
def test_a_check_draws_from_zero_to_its_difficulty(face, margin):
    [event] = people("bob").play("bob", sheets.single_check, "bob", "strength", 75, dice=[face])
    assert (event.rolls[0].sides, event.rolls[0].total) == (76, face - 1)
    assert (event.facts["margin"], event.facts["success"]) == (margin, margin > 0)


def test_own_stats_are_limited_each_and_in_all():
    arena = people("bob")
    assert arena.refusal("bob", sheets.set_stats, {"agility": 51}) == "bad_stat"
    assert arena.refusal("bob", sheets.set_stats, {"agility": -1}) == "bad_stat"
    arena.play("bob", sheets.set_stats, {"agility": 50, "dodge": 50, "melee": 50})
    assert arena.refusal("bob", sheets.set_stats, {"strength": 31}) == "too_many_points"
    arena.play("bob", sheets.set_stats, {"strength": 31, "firearms": 29})
    assert (arena.sheet("bob").strength, arena.sheet("bob").firearms) == (31, 29)


def test_points_from_staff_can_be_given_up_but_not_moved():
    arena = people("bob", bob={"agility": 120, "dodge": 120})
    assert arena.refusal("bob", sheets.set_stats, {"agility": 30, "melee": 50}) == "too_many_points"
    arena.play("bob", sheets.set_stats, {"agility": 50})


def test_sheets_are_locked_in_a_fight_or_by_the_realm():
    assert duel().refusal("bob", sheets.set_stats, {"agility": 40}) == "busy"
    assert duel().refusal("bob", sheets.set_ambidextrous, True) == "busy"
    locked = people("bob", rules={"sheets": {"staff_only": True}})
    assert locked.refusal("bob", sheets.set_stats, {"agility": 40}) == "staff_only"


@pytest.mark.parametrize(
    "changes",
    [
        {"grapple": {"at": 0}},
        {"grapple": {"escape_at": 0}},
        {"sweep": {"at": 0}},
        {"stun": {"at": 0}},
        {"bare": {"agility_per_strike": 0}},
        {"firearm": {"agility_per_strike": 5}},
        {"sheets": {"start": 40}},
        {"sheets": {"each": 29}},
        {"head_shot": {"windy": 5}},
    ],
)
def test_unsound_rules_are_refused(changes):
    with pytest.raises(msgspec.ValidationError):
        with_changes(VosRules, changes)
