"""Each recipe in docs/rulebook-recipes.md does what the page says."""

import random
import re
from pathlib import Path

import pytest

from engine import pacing
from engine.rules import DAY, HOUR
from service.balance.actions import odds_of
from service.explain.chapters import chapters
from tests.own_rules.support import begin, line, seat
from tests.rulebook.game import HEAD, Game, click, kinds, lines, random_move
from tests.rulebook.test_reference import ATTACK, HEALTH
from tests.support.dice import RandomDice

PAGE = (Path(__file__).parents[2] / "docs" / "rulebook-recipes.md").read_text()
RECIPES = dict(re.findall(r"## (.*?)\n.*?```toml\n(.*?)```", PAGE, re.DOTALL))


def recipe(word):
    (text,) = [text for title, text in RECIPES.items() if word in title]
    return HEAD + text + HEALTH * ("[pools.hp]" not in text) + ATTACK * ("[actions." not in text)


def duel(word, dice=(), **sheets):
    game = Game(recipe(word), "ann", "bob", **sheets)
    game.begin("ann", "bob", dice=dice)
    return game


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_is_explained_and_plays_to_the_end(title):
    game, rng = Game(recipe(title), "ann", "bob", "cat", dice=RandomDice(5)), random.Random(5)
    assert chapters(game.books[0])
    game.begin("ann", "bob", "cat")
    for _ in range(400):
        if game.latest.phase != "over":
            assert "fault" not in kinds(click(game, *random_move(game, game.latest, rng)))
            game.store()
    assert game.latest.phase == "over"


@pytest.mark.parametrize(("face", "hp"), [(51, 6), (55, 6), (44, 2), (10, 3), (25, 4), (26, 5)])
def test_rolling_under(face, hp):
    game = duel("under a skill")
    game.use("ann", "attack", dice=[face])
    assert game.hp("bob") == hp


@pytest.mark.parametrize(
    ("dice", "said"), [((1, 1), "A miss."), ((4, 4), "A weak hit."), ((6, 5), "A strong hit.")]
)
def test_bands_with_open_ends(dice, said):
    assert lines(duel("bands", ann={"nerve": -1}).use("ann", "attack", dice=dice)) == [said]


def test_stress_and_a_consequence():
    game = duel("Fate")
    game.use("ann", "attack", dice=[3] * 4 + [2] * 4)
    game.answer("bob", "consequence")
    assert (game.view("bob")["stress"], game.effects("bob")) == (1, ["consequence"])
    game.use("bob", "attack", dice=[2] * 8)
    game.use("ann", "attack", dice=[3, 3] + [2] * 6)
    assert game.latest.winners == ["ann"]


def test_raises_and_initiative_for_each_round():
    game = duel("wild die", dice=(30, 10))
    game.use("ann", "attack", dice=[2, 6, 3])
    assert game.hp("bob") == 4
    assert kinds(game.use("bob", "attack", dice=[1, 1, 5, 50])) == ["attack", "initiative"]
    assert (game.latest.round, game.latest.turn) == (2, "bob")
    game.use("bob", "attack", dice=[1, 1])
    game.use("ann", "attack", dice=[1, 1, 7, 7])
    assert (game.latest.round, game.latest.turn) == (3, "bob")


def test_advantage_against_someone_prone():
    game = duel("advantage", bob={"dexterity": 9})
    game.use("ann", "trip")
    game.use("bob", "attack", dice=[10])
    game.use("ann", "attack", dice=[3, 9, 2])
    assert (game.hp("ann", "bob"), game.effects("bob")) == ([6, 4], [])


def test_a_blow_far_past_zero_kills_and_a_lesser_one_brings_saves():
    game = duel("below 0")
    game.use("ann", "attack", dice=[11])
    assert game.latest.winners == ["ann"]
    game = duel("below 0")
    game.use("ann", "attack", dice=[10, 9])
    assert (game.latest.turn, game.view("bob")["failures"]) == ("ann", 1)
    game = duel("below 0")
    game.use("ann", "attack", dice=[6, 18])
    assert (game.latest.turn, game.hp("bob"), game.effects("bob")) == ("bob", 1, [])


@pytest.mark.parametrize(
    ("action", "dice", "hp"),
    [
        ("attack", (1, 2, 3, 6), [5, 6]),
        ("attack", (2, 2, 3, 6), [6, 6]),
        ("attack", (1, 7, 10, 10), [6, 1]),
        ("stunt", (4, 1, 4), [6, 4]),
        ("stunt", (4, 1, 2), [6, 6]),
    ],
)
def test_botches_and_doubles(action, dice, hp):
    game = duel("Botches")
    game.use("ann", action, dice=dice)
    assert game.hp("ann", "bob") == hp


def test_the_odds_of_doubles_are_an_estimate():
    game = Game(recipe("Botches"), "ann", "bob")
    book = game.books[0]
    odds = odds_of(book, book.actions["stunt"], game.sheet("ann"), game.sheet("bob"))
    assert not odds.exact
    assert odds.of_row(1) == pytest.approx(1 - 5 / 6 * 4 / 6, abs=0.04)


def test_a_secret_answer_is_in_no_line_and_no_log(service):
    bob, susan = seat(service, recipe("Rock"))
    begin(service, bob, susan)
    bob.do("attack")
    assert line(bob.do("answer scissors")).startswith("Bob chooses in secret.")
    (answer,) = service.events("answer")
    assert "scissors" not in str(answer).lower()
    assert "It is scissors against rock. Bob loses 1 HP" in line(susan.do("answer rock"))


def test_feeding_needs_consent_and_blood_drains():
    game = Game(recipe("blood"), "ann", "bob", ann={"kind": "vampire", "blood": 7})
    assert game.refused("ann", "drink", "bob") == "needs_unmet"
    for _ in range(2):
        game.use("bob", "bare_neck")
        game.use("ann", "drink", "bob")
    assert game.hp("bob") == 2
    for days, blood in ((0, 10), (3, 7), (30, 0)):
        game.now += days * DAY
        assert game.view("ann")["blood"] == blood


def test_levels_from_wins():
    game = Game(recipe("Levels"), "ann", "bob")
    for wait, renown, most in ((0, 50, 6), (0, 50, 6), (HOUR, 100, 8)):
        game.now += wait
        game.begin("ann", "bob")
        game.play("bob", pacing.give_up)
        assert (game.view("ann")["renown"], game.view("ann")["max_hp"]) == (renown, most)
