"""Dice are read whole, or refused. docs/rolling.md has more examples, which are run too."""

from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lark import Lark, v_args

from engine import expression, notation
from engine.expression.grammar import Builder
from engine.expression.tree import Node, Throw, Value
from engine.refusal import Refusal
from tests.support.dice import RandomDice, ScriptedDice


@pytest.mark.parametrize(
    ("typed", "read_as", "label"),
    [
        ("1d20 stealth +5", "d20+5", "stealth"),
        ("d20 stealth+1", "d20+1", "stealth"),
        ("d20 to hit, +5", "d20+5", "to hit"),
        ("2d6[piercing]+2", "2d6+2", "piercing"),
        ("(1d8[slashing]+3)*2", "(d8+3)*2", "slashing"),
        ("attack - d20+5", "d20+5", "attack"),
        ("attack: d20+5", "d20+5", "attack"),
        ("stealth +5", "2d6+5", "stealth"),
        ("a d20", "d20", ""),
        ("'d20+5'", "d20+5", ""),
        ("`d20` stealth", "d20", "stealth"),
        ("guard 2", "2d6", "guard 2"),
        ("- to duck", "2d6", "to duck"),
        ("8d6 fire/2", "8d6/2", "fire"),
        ("d20 at a disadvantage", "2d20kl1", ""),
        ("d20 (with advantage)", "2d20kh1", ""),
        ("((1d6))", "d6", ""),
        ("ｄ１００", "d100", ""),
        ("W20", "d20", ""),
        ("-(d6+2)", "-d6-2", ""),
        ("1d20+5 dis", "2d20kl1+5", ""),
        ("adv d20+d4", "2d20kh1+d4", ""),
        ("d20+5 (adv) stealth", "2d20kh1+5", "stealth"),
        ("2d20+5 dl1", "2d20kh1+5", ""),
        ("4d6 strength dl1", "4d6kh3", "strength"),
        ("4d6+2-L", "4d6kh3+2", ""),
        ("6d10 t7 f1", "6d10>=7f1", ""),
        ("5d10 ie10 t8", "5d10!>=10>=8", ""),
        ("5d10! >= 8", "5d10!10>=8", ""),
        ("d6! >= 4", "(d6!)>=4", ""),
        ("d100 <= 50 stealth", "d100<=50", "stealth"),
        ("d20 with a -2 penalty", "d20-2", "with a penalty"),
        ("d20 with a +2 to hit", "d20+2", "with a to hit"),
        ("d20 with my +3 dex", "d20+3", "with my dex"),
        ("d20 with my +1 sword +4", "d20+4", "with my +1 sword"),
        ("3d6 difficulty 12", "3d6", "difficulty 12"),
        ("8d6 save for half", "8d6", "save for half"),
        ("d20 twice", "2x d20", ""),
    ],
)
def test_dice_are_read_whole(typed, read_as, label):
    wanted = notation.parse(typed, default="2d6")
    assert (str(wanted), wanted.label) == (read_as, label)


@pytest.mark.parametrize(
    "label",
    [
        *("to take advantage of him", "disarm", "advance", "keep watch", "drop the sword"),
        *("shoot the T-34", "for 3-4 guards", "climb the 10-foot wall", "half-elf", "2nd attack"),
        *("D&D check", "fix R2D2", "DC 15", "DC=15", "attack (2)", "for luck :)", "attack!"),
        *("*draws sword*", "and/or run", "exploding barrel", "attack - goblin", "it's Bob's turn"),
        *("for 1/2 damage", "on 12/25", "dc15"),
        *("with my +1 sword", "swing Bob's +2 axe", "to cut it in half", "double back", ":)"),
        "target 7",
        *("(stealth)", "pet the k9", "für Ægir", "ＳＴＥＡＬＴＨ", "place a bet", "take 3 steps"),
    ],
)
def test_an_ordinary_label_stays_a_label(label):
    wanted = notation.parse(f"d20+1 {label}")
    assert (str(wanted), wanted.label) == ("d20+1", label)


@pytest.mark.parametrize(
    ("typed", "code", "names"),
    [
        ("attack d20 damage 2d6", "bad_dice", "separate"),
        ("d20+5/d8+3", "bad_dice", "separate"),
        ("d20 > d20", "bad_dice", "separate"),
        ("d20 stealth + dex", "bad_dice", "+ dex"),
        ("d20 - str mod", "bad_dice", "- str"),
        ("d20 stealth-1", "bad_dice", "stealth-1"),
        ("d20 (stealth +5)", "bad_dice", "stealth"),
        ("d20 mod 3", "bad_dice", "bonus"),
        ("2d6 adv", "bad_dice", "single die"),
        ("d20 adv dis", "bad_dice", "just one"),
        ("2d20+2d4+1 dl1", "bad_dice", "Which dice"),
        ("6d10 stealth t7", "bad_dice", "t7"),
        *[(f"5d10 {t}", "bad_dice", "5d10>=7") for t in ("target 7", "TN: 7", "difficulty=6")],
        *[(f"8d6 {t}", "bad_dice", "8d6/2") for t in ("half", "(half)", "fire, halved", "doubled")],
        ("4d6 ditch lowest", "bad_dice", "ditch"),
        ("3d6+2d8>4", "bad_dice", "Either count"),
        *[(typed, "bad_dice", "d20") for typed in ("T20", "2k6", "dd20", "d-20", "1d2O", "d20²")],
        *[(typed, "bad_dice", "d20") for typed in ("three dice", "a 20 sided die", "1-100")],
        *[(typed, "bad_dice", "d20") for typed in ("#d20", "d20 hit&2d6", "4d6 b3", "d20 ±2")],
        *[(typed, "bad_dice", "d20") for typed in ("d20 plus dex", "3d6 explode on 5", "d6 a 2+3")],
        ("(d20+5", "bad_dice", "brackets"),
        ("d6/(1-1)", "bad_dice", "zero"),
        ("d1!", "bad_dice", "Every face"),
        ("(" * 400 + "d6" + ")" * 400, "too_many_terms", "10 deep"),
        ("21x d6", "too_many_repeats", "20"),
        ("0x d6", "too_many_repeats", "20"),
        ("11x 10d6", "too_many_dice", "100"),
        ("d1000r<1000", "too_many_dice", "on average"),
        ("d1000*1000*1001", "total_too_large", "1,000,000,000"),
        ("d6 " + "x" * 2000, "text_too_long", "1,024"),
    ],
)
def test_what_cannot_be_read_whole_is_refused(typed, code, names):
    with pytest.raises(Refusal) as refusal:
        notation.parse(typed, default="2d6")
    assert (refusal.value.code, names in refusal.value.text) == (code, True), refusal.value.text


@pytest.mark.parametrize(
    "text", ["2d6+1", "d%", "[[d20]]", "3x d20", "ｄ２０", "4dF", "5+d4", "d2x"]
)
def test_bare_dice_are_recognised(text):
    assert notation.starts_with_dice(text)


@pytest.mark.parametrize("text", ["decline", "attack d20", "7 menu", "done", "dfend", "", "?"])
def test_other_commands_are_not_dice(text):
    assert not notation.starts_with_dice(text)


PIECES = ["d6", "3d6", "d20", "4dF", "2", "10", *"+-*/()!><= ,#", "kh1", "r1", "f1", "min2", "3x"]
PIECES += ["adv", " fire ", ">=4", "t3", "drop lowest", "twice", " "]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.text(max_size=40))
def test_any_roll_reads_back_as_itself_and_replays_from_its_faces(text):
    try:
        wanted = notation.parse(text)
    except Refusal:
        return
    outcome = wanted.outcome(RandomDice(1), "bob")
    assert notation.replay(str(wanted), outcome.rolls) == outcome
    for roll in outcome.rolls:
        assert roll.total == sum(roll.dice) - sum(roll.dropped) + roll.bonus


def test_the_grammar_can_be_imported_and_extended():
    @dataclass(frozen=True)
    class Level(Node):
        def __str__(self):
            return "level"

        def evaluate(self, throw):
            return Value(4, "4")

    @v_args(inline=True)
    class WithLevel(Builder):
        def level(self):
            return Level()

    grammar = """
        %import dice (expression, comparison, addition, multiplication, negation)
        %import dice (atom, number, group)
        %extend atom: level
        level: "level"
        %ignore " "
    """
    options = {"start": "expression", "parser": "lalr", "transformer": WithLevel()}
    parser = Lark(grammar, import_paths=[str(Path(expression.__file__).parent)], **options)
    tree = parser.parse("2d6kh1 + level * 2")
    assert tree.evaluate(Throw(ScriptedDice(3, 5), "bob")).number == 5 + 4 * 2
