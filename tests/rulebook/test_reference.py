"""Every example in docs/rulebook-reference.md is loaded and played."""

import random
import re
from pathlib import Path

import pytest

from engine.rulebook import limits, model
from engine.rulebook.loader import load
from engine.rulebook.scope import Person
from tests.rulebook.game import HEAD, Game, click, kinds, random_move
from tests.support.dice import RandomDice

PAGE = (Path(__file__).parents[2] / "docs" / "rulebook-reference.md").read_text()
README = (Path(__file__).parents[2] / "README.md").read_text()
HEALTH = "\n[pools.hp]\nmax = 6\n"
ATTACK = '\n[actions.attack]\nroll = "d20"\nagainst = "d20"\ndo = "target loses 1 hp"\n'
SHEET = f"""{HEAD}{HEALTH}
[stats.strength]
min = 2
max = 5
[numbers]
armour = 1
[choices.class.warrior]
[effects.poison]
[rolls.injury]
roll = "d6"
[questions.reaction]
text = "Well?"
yes.say = "Yes."
"""


def rows(heading):
    """The cells of each row of the tables under a heading, whose first cell is code."""
    section = PAGE.split(f"{heading}\n")[1].split("\n#")[0]
    return [row[2:-2].split(" | ") for row in section.splitlines() if row.startswith("| `")]


def codes(heading):
    return [code for row in rows(heading) for code in re.findall("`(.+?)`", row[0])]


@pytest.mark.parametrize("example", re.findall(r"(?s)```toml\n(.*?)```", PAGE + README))
def test_an_example_plays_to_the_end(example):
    text = example if example.startswith("format") else HEAD + example
    text += HEALTH * ("[pools.hp]" not in text) + ATTACK * ("[actions." not in text)
    game, rng = Game(text, "ann", "bob", "cat", dice=RandomDice(3)), random.Random(3)
    game.begin("ann", "bob", "cat")
    played = []
    while game.latest.phase != "over" and len(played) < 400:
        if not game.latest.question and not game.legal(game.latest.turn):
            break
        played += kinds(click(game, *random_move(game, game.latest, rng)))
    assert {"attack", "action"} & set(played)
    assert "fault" not in played


@pytest.mark.parametrize("row", [row for row in rows("## Formulas") if len(row) == 3])
def test_a_formula_gives_what_the_page_says(row):
    book = load(f'{HEAD}{HEALTH}{ATTACK}[numbers]\nx = "{row[0].strip("`")}"')
    assert book.numbers["x"].of(Person("", None)) == int(row[1])


def played(step):
    rule = f'roll = "d20"\nagainst = "d20"\noutcomes = [{{ when = "d2 = 1", do = "{step}" }}]'
    game = Game(f"{SHEET}[actions.attack]\n{rule}", "ann", "bob", "cat", dice=RandomDice(1))
    game.begin("ann", "bob", "cat")
    return game.use("ann", "attack", "bob")


@pytest.mark.parametrize(
    "formula", codes("## Formulas") + codes("### Reading a sheet") + codes("### Results")
)
def test_a_formula_can_be_used(formula):
    assert played(f"target loses ({formula}) hp")[0].facts["outcome"] == 1


@pytest.mark.parametrize("step", codes("### Steps"))
def test_a_step_can_be_played(step):
    assert {"attack", "action"} & set(kinds(played(step)))


def test_every_target_and_refill_loads():
    phrases = [code for code in codes("## Actions") + codes("## Pools") if code.startswith('"')]
    assert len(phrases) == 23
    for phrase in phrases:
        if re.search("each|every|never", phrase):
            assert load(f"{HEAD}{ATTACK}{HEALTH}refill = {phrase}").pools["hp"]
        else:
            assert (
                load(f"{HEAD}{HEALTH}{ATTACK}target = {phrase}").actions["attack"].aim.text
                in phrase
            )


def test_the_page_has_every_event_and_limit():
    assert sorted(codes("## When something happens")) == sorted(model.EVENTS)
    stated = set(re.findall(r"\d[\d,]*\d|\d", PAGE.split("## Limits")[1]))
    elsewhere = ("FORMAT", "FORMULA_DEPTH", "SECONDS", "WAIT_SECONDS", "DAY", "HOUR")
    for name, value in vars(limits).items():
        assert not name.isupper() or name in elsewhere or f"{value:,}" in stated, name


def fight_under(heading, *names, **sheets):
    """A fight under the first example of a section."""
    text = HEAD + PAGE.split(f"\n{heading}\n")[1].split("```toml\n")[1].split("```")[0]
    text += HEALTH * ("[pools.hp]" not in text) + ATTACK * ("[actions." not in text)
    game = Game(text, *names, **sheets)
    game.begin(*names)
    return game


def test_a_brutal_warrior_deals_what_the_page_says():
    game = fight_under("## Choices", "ann", "bob", ann={"class": "warrior", "perks": ["brutal"]})
    game.use("ann", "attack", "bob", dice=[3])
    assert game.hp("ann", "bob") == [10, 6]


def test_poison_ticks_three_times_and_stacks():
    def health(*rolls):
        game, left = fight_under("## Effects", "ann", "bob"), []
        for roll in rolls:
            game.use("ann", "attack", "bob", dice=[roll])
            left.append(game.hp("bob"))
            game.use("bob", "attack", "ann", dice=[1])
        return left

    assert health(15, 1, 1, 1) == [5, 4, 3, 3]
    assert health(15, 15, 1) == [5, 3, 1]


def test_whoever_cannot_pay_to_dodge_blocks_at_once():
    game = fight_under("## Questions", "ann", "bob")
    for _ in range(2):
        game.use("ann", "attack", "bob")
        game.answer("bob", "dodge", dice=[1, 20])
        game.use("bob", "attack", "ann")
        game.answer("ann", "block")
    game.use("ann", "attack", "bob")
    assert (game.latest.question, game.hp("bob")) == (None, 5)
