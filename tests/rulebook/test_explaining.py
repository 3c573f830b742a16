"""A rulebook told in sentences."""

import re
from pathlib import Path

import pytest

from engine.rulebook import templates
from engine.rulebook.loader import load
from service.explain.chapters import chapters
from tests.rulebook.game import HEAD

FILES = templates.texts() | {
    path.stem: path.read_text() for path in Path(__file__).parent.glob("*/*.toml")
}


def everything_said(text):
    passages = [passage for chapter in chapters(load(text)) for passage in chapter.passages]
    cells = [cell for passage in passages for row in passage.rows for cell in row]
    return " ".join([*(f"{each.title} {each.text}" for each in passages), *cells])


@pytest.mark.parametrize("name", FILES)
def test_every_action_and_effect_is_told_with_no_trace_of_the_file(name):
    book, said = load(FILES[name]), everything_said(FILES[name])
    for entry in (*book.actions.values(), *book.effects.values(), *book.stats.values()):
        assert entry.title in said
    assert not re.search(r"[{}=_]|\bactor\b", said)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("roll>=15", "The roll is at least 15"),
        ("face = 1 or margin < 0", "The natural roll is 1, or the margin is less than 0"),
        ("roll > against", "The roll is more than the number to beat"),
        ("5d10>=7f1 > 1", "5d10 (counting the dice that show 7 or more, less those that show 1)"),
        ("(hp)d6>(roll) > 1", "(HP)d6 (counting the dice that show more than the roll)"),
        ("3d6!kh > 1", "3d6 (with another die whenever one shows its best, keeping the highest 1)"),
        ("roll between 2 and 5", "The roll is from 2 to 5"),
        (
            "(roll - 1) * 2 > target's max_hp",
            "(the roll − 1) × 2 is more than the target's maximum",
        ),
        ("roll - (face - 1) > 0", "The roll − (the natural roll − 1) is more than 0"),
    ],
)
def test_a_condition_reads_as_a_sentence(formula, words):
    said = everything_said(
        f'{HEAD}[pools.hp]\nmax = 3\n[actions.attack]\nroll = "d20"\nagainst = 10\n'
        f'outcomes = [{{ when = "{formula}", do = "target loses 1 hp" }}]'
    )
    assert words in said
    assert "The target loses 1 HP." in said
