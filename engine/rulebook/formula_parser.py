"""Turns the text of a formula into a tree by formula.lark, or says what is wrong with it."""

import re
from functools import cache
from itertools import accumulate

from lark import Lark, Token, Tree, UnexpectedInput
from lark.load_grammar import FromPackageLoader

from engine.rulebook import limits, slips
from engine.rulebook.mistakes import quoted
from engine.rulebook.section import folded
from engine.rulebook.source import Place

Node = Tree[Token]

_SPELLINGS = {
    "'s ": ".",
    "==": "=",
    "≠": " is not ",
    "≥": ">=",
    "≤": "<=",
    "×": "*",
    "÷": "/",
    "−": "-",
    "–": "-",
    " is between ": " between ",
}
# After a digit it may be dice that explode, as in d6!=5.
_UNEQUAL = re.compile(r"(?<![0-9!])!=")


@cache
def build_grammar() -> Lark:
    return Lark.open(
        "formula.lark",
        rel_to=__file__,
        start="expression",
        parser="lalr",
        import_paths=[FromPackageLoader("engine.expression")],
    )


def parse(text: str, place: Place) -> Node:
    if not 0 < len(text) <= limits.FORMULA_LENGTH:
        raise place.mistake(
            f"A formula has from 1 to {limits.FORMULA_LENGTH} characters. "
            "Parts of a long one can go under [numbers]."
        )
    text = folded(text)
    for typed, ours in _SPELLINGS.items():
        text = text.replace(typed, ours)
    text = _UNEQUAL.sub(" is not ", text)
    if advice := slips.in_formula(text):
        raise place.mistake(advice)
    if text.count("(") != text.count(")"):
        raise place.mistake(f"The brackets in {quoted(text)} do not pair up.")
    if max(accumulate((char == "(") - (char == ")") for char in text), default=0) > limits.NESTING:
        raise place.mistake(f"Brackets go at most {limits.NESTING} deep.")
    try:
        return build_grammar().parse(text)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", "") == "$END":
            raise place.mistake(f"The formula {quoted(text)} stops short. Finish it.") from None
        advice = (
            slips.in_unreadable_formula(text)
            or "Formulas look like d20 + strength, (level)d6, or roll > against and face = 20."
        )
        rest = quoted(text[error.pos_in_stream or 0 :])
        raise place.mistake(f"I cannot read the formula from {rest}. {advice}") from None
