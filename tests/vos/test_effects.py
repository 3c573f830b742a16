"""Each effect over three rounds, and effects together. Everyone has three strikes a round."""

import pytest

from engine import pacing
from engine.vos.rounds import done
from engine.vos.specials import grapple, release, stun, sweep
from engine.vos.strikes import attack, chain
from tests.vos.support import (
    LOSE,
    NO_RECOVERY,
    RECOVER,
    STAGGER,
    STEADY,
    WIN,
    difficulties,
    duel,
    in_force,
    kinds,
    scene,
    turn,
)


def hits(arena, who, target, count, then=()):
    """The difficulties of a chain in which every strike hits."""
    return difficulties(arena.play(who, chain, target, dice=[100] * count + list(then)))


def hit(arena, who="bob", target="bill"):
    return difficulties(arena.play(who, attack, target, dice=[100]))[0]


def test_a_grapple_over_three_rounds():
    arena = duel()
    hit(arena)
    [event] = arena.play("bob", grapple, dice=WIN)
    assert [(roll.by, roll.sides) for roll in event.rolls] == [("bob", 76), ("bill", 76)]
    assert hits(arena, "bob", "bill", 2) == [50, 60]
    assert hits(arena, "bill", "bob", 3, then=WIN) == [60, 70, 80]

    assert hits(arena, "bob", "bill", 3) == [50, 60, 70]
    assert hits(arena, "bill", "bob", 3, then=LOSE) == [60, 70, 80]

    assert hits(arena, "bob", "bill", 3) == [50, 60, 70]
    assert hits(arena, "bill", "bob", 3) == [50, 60, 70]


def test_each_contest_uses_its_own_stats():
    arena = duel(
        bob={"strength": 41, "agility": 42, "dirty_pool": 43},
        bill={"strength": 21, "agility": 22, "martial_arts": 23, "perception": 24, "willpower": 25},
    )
    hit(arena)
    assert arena.play("bob", grapple, dice=[1, 1])[0].facts["margins"] == [41, 21]
    hit(arena)
    assert arena.play("bob", sweep, dice=[1, 1])[0].facts["margins"] == [42, 22]
    [stunned] = arena.play("bob", stun, "bill", dice=[1, 1])
    assert (stunned.facts["margins"], stunned.rolls[0].sides) == ([43, 23], 101)
    recovery = arena.play("bob", done, dice=[1, 1])[-1]
    assert (recovery.facts["margins"], recovery.rolls[0].sides) == ([24, 25], 71)
    escape = arena.play("bill", done, dice=[1, 1])[-1]
    assert (escape.facts["margins"], escape.rolls[0].sides) == ([41, 22], 76)


def test_a_tied_contest_is_rolled_again():
    arena = duel(bob={"strength": 40})
    hit(arena)
    [event] = arena.play("bob", grapple, dice=[21, 11, 61, 60])
    assert (event.facts["margins"], event.facts["won"]) == ([20, 20, -20, -29], True)


def test_a_sweep_over_three_rounds():
    arena = duel()
    hit(arena)
    arena.play("bob", sweep, dice=WIN)
    assert hit(arena) == 60
    assert arena.refusal("bob", sweep) == "no_stacking"
    arena.play("bob", done)
    assert hits(arena, "bill", "bob", 2) == [50, 60]
    for _ in range(2):
        arena.play("bob", done)
        assert hits(arena, "bill", "bob", 3) == [50, 60, 70]


@pytest.mark.parametrize("move", [grapple, sweep])
def test_a_stagger_over_three_rounds(move):
    arena = duel()
    for _ in range(2):
        hit(arena)
        arena.play("bob", move, dice=[*LOSE, STAGGER])
    assert hits(arena, "bob", "bill", 1) == [70]
    assert hits(arena, "bill", "bob", 3) == [40, 50, 60]

    hit(arena)
    arena.play("bob", move, dice=[*LOSE, STEADY])
    arena.play("bob", done)
    assert hits(arena, "bill", "bob", 3) == [50, 60, 70]

    arena.play("bob", done)
    assert hits(arena, "bill", "bob", 3) == [50, 60, 70]


@pytest.mark.parametrize("failure", [(31, 1), (1, 31), NO_RECOVERY])
def test_a_stun_over_three_rounds(failure):
    arena = duel()
    arena.play("bob", stun, "bill", dice=WIN)
    assert hits(arena, "bob", "bill", 2, then=failure) == [60 - 20, 70]
    assert hits(arena, "bill", "bob", 3) == [70, 80, 90]

    assert arena.refusal("bob", stun, "bill") == "no_stacking"
    assert hits(arena, "bob", "bill", 3, then=(30, 30)) == [30, 40, 50]
    assert hits(arena, "bill", "bob", 3) == [50, 60, 70]

    assert hits(arena, "bob", "bill", 3) == [50, 60, 70]
    assert in_force(arena) == set()


@pytest.mark.parametrize(("recovery", "first"), [(RECOVER, 50), (NO_RECOVERY, 30)])
def test_a_stun_on_the_last_strike_counts_once_or_not_at_all(recovery, first):
    arena = duel(bob={"agility": 10})
    arena.play("bob", stun, "bill", dice=[*WIN, *recovery])
    arena.play("bill", done)
    assert hit(arena) == first


def test_a_failed_stun_costs_a_strike_and_a_step_and_no_more():
    arena = duel()
    assert kinds(arena.play("bob", stun, "bill", dice=LOSE)) == ["stun"]
    assert hits(arena, "bob", "bill", 2) == [60, 70]


def test_the_chain_inherits_a_failure_but_not_an_effect():
    arena = duel()
    arena.play("bob", stun, "bill", dice=WIN)
    events = arena.play("bob", chain, "bill", dice=[35, 1, *RECOVER])
    assert difficulties(events) == [60 - 20, 60 + 10 + 5]


def test_effects_in_combination():
    arena = duel(bob={"agility": 60})
    hit(arena)
    arena.play("bob", sweep, dice=[76, 1, STAGGER])
    hit(arena)
    arena.play("bob", grapple, dice=WIN)
    assert hit(arena) == 70 - 10
    assert arena.refusal("bob", grapple) == "no_stacking"
    arena.play("bob", sweep, dice=WIN)
    arena.play("bob", stun, "bill", dice=WIN)
    assert hits(arena, "bob", "bill", 2, then=NO_RECOVERY) == [90 - 10 - 20, 100 - 10]
    assert arena.sheet("bill").hp == 50 - 5
    assert hits(arena, "bill", "bob", 2, then=WIN) == [50 + 10 + 20 - 10, 60 + 10 + 20 - 10]
    assert in_force(arena) == {(kind, "bill", "bob") for kind in ("pinned", "stunned", "reeling")}


def test_a_bonus_holds_against_one_opponent_and_a_penalty_against_all():
    arena = scene(bob={"stance": "firearm", "agility": 60})
    arena.play("bob", stun, "bill", dice=WIN)
    assert hit(arena, target="npc-guard") == 80
    assert hits(arena, "bob", "bill", 1, then=NO_RECOVERY) == [100 - 20]
    assert hit(arena, "bill", "npc-guard") == 70
    arena.play("bill", done)
    assert hit(arena, "ann", "bill") == 50


@pytest.mark.parametrize("move", [grapple, sweep])
def test_a_follow_up_needs_its_own_hit(move):
    arena = duel(bob={"agility": 50})
    assert arena.refusal("bob", move) == "needs_hit"
    hit(arena)
    arena.play("bob", move, dice=[76, 1, STEADY])
    assert arena.refusal("bob", move) == "needs_hit"
    hit(arena)
    arena.play("bob", attack, "bill", dice=[1])
    assert arena.refusal("bob", move) == "needs_hit"

    shooter = duel(bob={"stance": "firearm", "agility": 40})
    hit(shooter)
    assert shooter.refusal("bob", move) == "wrong_stance"


def pinned(*opponents):
    arena = duel(*opponents)
    hit(arena)
    arena.play("bob", grapple, dice=WIN)
    arena.play("bob", done)
    return arena


def test_the_holder_may_let_go_out_of_turn():
    arena = pinned()
    assert arena.refusal("bill", release) == "no_pin"
    arena.play("bob", release)
    assert hits(arena, "bill", "bob", 3) == [50, 60, 70]


def test_grappling_the_holder_turns_the_pin_round():
    arena = pinned()
    hit(arena, "bill", "bob")
    arena.play("bill", grapple, dice=WIN)
    arena.play("bill", done)
    assert in_force(arena) == {("pinned", "bob", "bill")}


def test_a_new_hold_lets_go_of_the_old():
    arena = pinned("bill", "eve")
    arena.play("bill", done, dice=WIN)
    arena.play("eve", done)
    hit(arena, target="eve")
    assert kinds(arena.play("bob", grapple, dice=WIN)) == ["grapple", "release"]
    assert in_force(arena) == {("pinned", "eve", "bob"), ("grappled", "eve", "bob")}


def test_a_skipped_turn_still_has_its_escape_roll():
    arena = pinned()
    arena.wait(20 * 60)
    assert kinds(arena.play("bob", pacing.skip, dice=LOSE)) == ["skip", "pin"]
    assert in_force(arena) == set()


def test_a_pin_ends_with_its_holder_but_a_stun_does_not():
    arena = scene()
    hit(arena)
    arena.play("bob", grapple, dice=WIN)
    arena.play("bob", stun, "bill", dice=WIN)
    arena.play("bob", pacing.give_up, dice=NO_RECOVERY)
    assert (turn(arena), in_force(arena)) == ("bill", {("stunned", "bill", "bob")})
    arena.play("bill", pacing.give_up)
    assert in_force(arena) == set()
