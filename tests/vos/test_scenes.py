"""Judges, NPCs and head shots."""

import pytest

from engine import entering, pacing
from engine.vos import headshots, scenes, sheets
from engine.vos.rounds import done
from engine.vos.ruleset import RULESET
from engine.vos.strikes import attack, chain
from tests.vos.support import difficulties, duel, join, kinds, scene, strikes_of, turn

GUARD = "npc-guard"
GUNMAN = {"stance": "firearm", "agility": 40}


@pytest.mark.parametrize(
    ("factors", "adjustment"),
    [
        ("short", 5),
        ("short sniper", 15),
        ("mid", 10),
        ("mid sniper", 5),
        ("long", 15),
        ("long sniper", 10),
        ("short cover", 5 + 5),
        ("short potshot", 5 + 10),
        ("short moving", 5 + 15),
        ("pointblank", -5),
        ("execution", -10),
        ("short immobile", 5 - 10),
        ("short surprise", 5 - 15),
        ("execution sniper immobile surprise", -10 - 10 - 15),
    ],
)
def test_the_thirteen_factors(factors, adjustment):
    arena = scene(bob=GUNMAN)
    assert kinds(arena.play("bob", headshots.ask, GUARD, factors.split())) == ["ask_head_shot"]
    events = arena.play("ann", headshots.approve, True, dice=[60 + adjustment])
    assert strikes_of(events) == [(60 + adjustment, 0)]
    assert difficulties(arena.play("bob", attack, GUARD, dice=[1])) == [80]


@pytest.mark.parametrize("factors", ["cover", "short long", "mid moving immobile", "mid windy"])
def test_unsound_factors_are_refused(factors):
    assert scene(bob=GUNMAN).refusal("bob", headshots.ask, GUARD, factors.split()) == "bad_factors"


def test_a_head_shot_needs_a_firearm_and_a_judge():
    assert scene().refusal("bob", headshots.ask, GUARD, ["mid"]) == "wrong_stance"
    assert duel(bob=GUNMAN).refusal("bob", headshots.ask, "bill", ["mid"]) == "no_judge"


def test_a_waiver_covers_npcs_only():
    arena = scene(bob=GUNMAN)
    arena.play("ann", scenes.set_waiver, True)
    events = arena.play("bob", headshots.ask, GUARD, ["mid"], dice=[71])
    assert kinds(events) == ["attack", "death", "defeat"]
    [asked] = arena.play("bob", headshots.ask, "bill", ["mid"])
    assert asked.facts["waiting"] == "ann"


@pytest.mark.parametrize(
    ("at_opening", "at_approval", "dead"),
    [(True, True, True), (False, True, False), (True, False, False)],
)
def test_a_player_dies_only_by_consent_under_a_trusted_judge(at_opening, at_approval, dead):
    arena = scene(trusted=at_opening, bob=GUNMAN)
    arena.play("bob", headshots.ask, "bill", ["mid"])
    assert arena.refusal("bill", headshots.consent) == "not_approved"
    assert arena.refusal("bob", headshots.approve, True) == "judge_only"
    arena.play("ann", headshots.approve, at_approval)
    assert arena.refusal("ann", headshots.consent) == "not_the_target"
    arena.play("bill", headshots.consent, dice=[71])
    assert (arena.sheet("bill").hp, arena.sheet("bill").dead) == (0, dead)
    if dead:
        assert arena.refusal("bill", entering.challenge, ["eve"]) == "dead"
        assert arena.refusal("eve", entering.challenge, ["bill"]) == "dead"
        RULESET.reset(arena.table(), arena.characters["bill"])
    arena.play("bill", entering.challenge, ["eve"])


def test_an_npc_needs_consent_too():
    arena = scene()
    arena.play("bob", done)
    arena.play("bill", done)
    arena.play("ann", sheets.set_stance, GUARD, "firearm")
    [asked] = arena.play("ann", headshots.ask, "bob", ["long"], True)
    assert (asked.actor, asked.facts["waiting"]) == (GUARD, "bob")
    arena.play("bob", headshots.consent, dice=[76])
    assert (arena.sheet("bob").dead, turn(arena)) == (True, "bill")


def test_a_refusal_costs_nothing_and_is_not_asked_again_that_round():
    arena = scene(bob=GUNMAN)
    arena.play("bob", headshots.ask, "bill", ["mid"])
    arena.play("bill", headshots.refuse)
    assert arena.refusal("bob", headshots.ask, "bill", ["long"]) == "no_consent"
    assert difficulties(arena.play("bob", chain, "bill", dice=[99, 99])) == [60, 80]


def test_an_approval_is_for_the_shot_that_was_shown():
    arena = scene(bob=GUNMAN)
    arena.play("bob", headshots.ask, GUARD, ["long"])
    arena.play("bob", headshots.ask, GUARD, ["execution"])
    assert arena.refusal("ann", headshots.approve, True, 1) == "stale_menu"


@pytest.mark.parametrize(
    ("who", "move", "arguments", "dice"),
    [
        ("bob", attack, [GUARD], [1]),
        ("bob", done, [], []),
        ("bob", sheets.set_stance, ["bob", "bare"], []),
        ("bob", pacing.give_up, [], []),
        ("bill", pacing.remove, [], []),
        ("ann", scenes.set_base, [10], []),
    ],
)
def test_a_waiting_head_shot_lapses_when_things_change(who, move, arguments, dice):
    arena = scene(bob=GUNMAN)
    arena.play("bob", headshots.ask, "bill", ["mid"])
    arena.play("ann", headshots.approve, True)
    arena.play(who, move, *arguments, dice=dice)
    assert headshots.pending(arena.table("ann")) is None


def test_changing_the_npc_that_aims_takes_its_shot_back():
    arena = scene()
    arena.play("bob", done)
    arena.play("bill", done)
    arena.play("ann", sheets.set_stance, GUARD, "firearm")
    arena.play("ann", headshots.ask, "bob", ["long"], True)
    arena.play("ann", scenes.edit_npc, GUARD, {"firearms": 120})
    assert arena.refusal("bob", headshots.consent) == "nothing_to_answer"


JUDGES_MOVES = [
    (scenes.add_npc, ["Thug", {}]),
    (scenes.edit_npc, [GUARD, {"dodge": 0}]),
    (scenes.set_base, [10]),
    (scenes.set_quiet, [True]),
    (scenes.set_waiver, [True]),
    (scenes.dismiss, ["bill"]),
    (scenes.declare_defeat, [GUARD]),
    (scenes.end, []),
]


@pytest.mark.parametrize(("move", "arguments"), JUDGES_MOVES)
def test_the_judges_power_is_theirs_alone_and_ends_with_the_scene(move, arguments):
    arena = scene()
    assert arena.refusal("bob", move, *arguments) == "judge_only"
    arena.play("ann", scenes.end)
    assert arena.refusal("ann", move, *arguments) == "judge_only"
    assert [c.fight for c in arena.characters.values()] == [None] * 4


def test_a_judge_has_no_power_over_players_sheets_or_outsiders():
    arena = scene()
    assert arena.refusal("ann", scenes.edit_npc, "bob", {"dodge": 0}) == "not_yours"
    assert arena.refusal("ann", sheets.set_stance, "bob", "melee") == "not_yours"
    assert arena.refusal("ann", attack, "bill") == "not_your_turn"
    assert arena.refusal("ann", scenes.declare_defeat, "bob") == "dice_decide"
    assert arena.refusal("ann", scenes.dismiss, "eve") == "not_in_fight"
    assert arena.refusal("bob", sheets.set_stance, GUARD, "melee") == "not_yours"


def test_with_no_hit_limit_the_judge_decides():
    arena = scene(rules={"hits": 0}, bob={"agility": 60, "martial_arts": 120})
    events = arena.play("bob", chain, "bill", dice=[100] * 6)
    assert (kinds(events), events[-1].facts["hits_taken"]) == (["attack"] * 6, 6)
    assert kinds(arena.play("ann", scenes.declare_defeat, "bill")) == ["ruling", "defeat"]


def test_gathering():
    arena = scene(begin=False)
    assert arena.refusal("bob", attack, "bill") == "not_started"
    arena.play("bill", scenes.leave)
    arena.play("bill", join, "bob")
    arena.play("ann", scenes.set_side, GUARD, "bob")
    assert arena.refusal("ann", scenes.begin) == "one_side"
    arena.play("ann", scenes.add_npc, "guard", {"hits": 2})
    [start] = arena.play("ann", scenes.begin)
    assert start.facts["sides"] == [["bob", GUARD, "bill"], ["npc-guard-2"]]
    assert arena.fights["fight1"].state.npcs["npc-guard-2"].hp == 2


def test_a_latecomer_needs_every_side_and_the_judge_answers_for_npcs():
    arena = scene()
    arena.play("eve", join, "ann")
    arena.play("bob", entering.accept)
    arena.play("bill", entering.accept)
    joined = arena.play("ann", entering.accept)[-1]
    assert (joined.kind, joined.actor, joined.target) == ("join", "eve", "bob")
