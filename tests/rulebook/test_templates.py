import random

import pytest

from engine.rulebook import queries, step_model, templates
from engine.rulebook.loader import load
from tests.rulebook.game import Game, click, kinds, random_move
from tests.support.dice import RandomDice

TEXTS = templates.texts()


def test_the_simplest_takes_under_twenty_lines():
    assert len(TEXTS) >= 6
    assert len(TEXTS["simple-duel"].splitlines()) < 20


def test_between_them_they_use_every_kind_of_step():
    blocks = [block for text in TEXTS.values() for block in load(text).blocks.values()]
    assert {type(step) for block in blocks for step in block} == set(
        step_model.Step.__subclasses__()
    )


@pytest.mark.parametrize("name", TEXTS)
def test_a_template_is_won_by_plain_attacks_on_default_sheets(name):
    game = Game(TEXTS[name], "ann", "bob", dice=RandomDice(1))
    game.begin("ann", "bob")
    rng = random.Random(1)
    for _ in range(300):
        if (fight := game.latest).phase == "over":
            break
        if fight.question or "attack" not in game.legal(fight.turn):
            click(game, *random_move(game, fight, rng))
        else:
            game.use(fight.turn, queries.obvious_attack(game.table(fight.turn), fight.turn).name)
    assert len(game.latest.winners) == 1


@pytest.mark.parametrize("name", TEXTS)
def test_groups_of_every_class_fight_to_the_end_by_what_the_menus_offer(name):
    book, rng = load(TEXTS[name]), random.Random(2)
    for seed in range(12):
        sheets = {
            key: {c.name: rng.sample(list(c.options), c.pick) for c in book.choices.values()}
            for key in ("ann", "bob", "cat", "dan")
        }
        game = Game(book, dice=RandomDice(seed), **sheets)
        game.begin("ann", "bob", "cat")
        game.join("dan", "ann")
        for _ in range(500):
            if game.latest.phase == "over":
                break
            assert "fault" not in kinds(click(game, *random_move(game, game.latest, rng)))
            game.store()
        assert game.latest.phase == "over"
        assert [character.fight for character in game.characters.values()] == [None] * 4
