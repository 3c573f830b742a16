"""Questions in the shared core, as a rulebook and as RP Tools put them."""

import pytest

from engine import entering, pacing, questions
from engine.rptools import combat
from tests.rulebook.game import Game, kinds, system
from tests.support.arena import Arena


@pytest.fixture(params=["built in", "rulebook"])
def asked(request):
    """Ann has attacked Bob, who is to click for his roll. Cat is on his side."""
    if request.param == "rulebook":
        arena = Game(system("hearts") + "[fight]\ndefender_rolls = true", "ann", "bob", "cat")
        arena.attack = lambda: arena.use("ann", "attack", "bob")
    else:
        arena = Arena(
            combat.RULESET, "ann", "bob", "cat", rules={"rptools": {"defender_rolls": True}}
        )
        arena.attack = lambda: arena.play("ann", combat.attack, "bob")
    arena.play("ann", entering.challenge, ["bob", "cat"])
    for key in ("bob", "cat"):
        arena.play(key, entering.accept)
    assert kinds(arena.attack()) == ["question"]
    return arena


def test_the_defenders_click_plays_the_whole_strike(asked):
    assert questions.open_for(asked.fight_of("bob"), "bob").options == {"defend": "Defend"}
    _, strike = asked.play("bob", questions.choose, "defend", dice=[3, 3, 2, 4, 6, 6, 1, 1])
    assert (strike.kind, strike.actor, strike.facts["hit"]) == ("attack", "ann", True)
    assert [roll.by for roll in strike.rolls] == ["ann", "bob", "ann", "bob"]
    assert (asked.sheet("bob").hp, asked.fight_of("bob").turn) == (1, "bob")
    assert asked.refusal("bob", questions.choose, "defend") == "nothing_to_answer"


def test_nothing_else_happens_meanwhile(asked):
    assert asked.refusal("cat", questions.choose, "defend") == "nothing_to_answer"
    assert asked.refusal("bob", questions.choose, "duck") == "bad_answer"
    assert asked.refusal("bob", questions.divide, {"ann": 1}) == "bad_answer"
    assert asked.refusal("ann", lambda table, key: asked.attack()) == "question_open"
    assert (
        asked.refusal("cat", pacing.skip) == asked.refusal("bob", pacing.give_up) == "question_open"
    )


def test_the_roll_is_made_for_them_when_time_runs_out(asked):
    assert asked.wait(299) == []
    asked.dice.load(6, 6, 1, 1)
    answer, strike = asked.wait(1)
    assert answer.facts["by_default"] and strike.facts["hit"]


def test_a_pause_stops_its_clock(asked):
    asked.wait(200)
    for motion, wait in (("pause", 5000), ("resume", 99)):
        for key in ("ann", "bob", "cat"):
            asked.play(key, pacing.vote, motion)
        assert asked.wait(wait) == []
    asked.dice.load(1, 1, 6, 6)
    assert kinds(asked.wait(1)) == ["answer", "attack"]


def test_a_staff_skip_gives_the_default(asked):
    events = asked.play("ann", lambda table, key: pacing.pass_over(table), dice=[1, 1, 6, 6])
    assert kinds(events) == ["answer", "attack"]


@pytest.mark.parametrize(("key", "still_open"), [("bob", False), ("cat", True)])
def test_it_goes_when_the_one_asked_is_taken_out(asked, key, still_open):
    assert kinds(asked.play(key, pacing.remove)) == ["remove"]
    assert (asked.fight_of("ann").question is not None) == still_open


def test_rp_tools_asks_nothing_by_default():
    arena = Arena(combat.RULESET, "ann", "bob")
    arena.play("ann", entering.challenge, ["bob"])
    arena.play("bob", entering.accept)
    assert kinds(arena.play("ann", combat.attack, "bob", dice=[6, 6, 1, 1])) == ["attack"]


def test_an_amount_is_divided_whole_or_goes_to_the_target():
    game = Game(system("give-and-take"), "ann", "bob", "cat")
    game.begin("ann", "bob", "cat")
    (question,) = game.use("ann", "attack", "cat", dice=[18])
    assert [roll.total for roll in question.rolls] == [18]
    game.answer("ann", "split")
    game.store()
    for shares in ({"bob": 2}, {"bob": 4, "cat": -1}, {"dan": 3}):
        assert game.refusal("ann", questions.divide, shares) == "bad_answer"
    assert kinds(game.wait(300)) == ["answer", "action", "attack"]
    assert game.hp("bob", "cat") == [10, 7]
