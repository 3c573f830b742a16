"""From an expression in our own spelling to its tree, by the grammar in dice.lark."""

import re
from functools import cache
from itertools import accumulate
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from engine.expression.groups import Again, Faces, Group
from engine.expression.tree import Comparison, Node, Number, Product, Sum, Term
from engine.refusal import Refusal

MAX_NESTING = 10

_MARK_AND_FACES = re.compile(r"([^<>=0-9]*)([<>=]*)([0-9]*)")


@v_args(inline=True)
class Builder(Transformer[Token, Node]):
    """One method for each rule. A grammar that adds rules comes with a subclass."""

    def number(self, digits: str) -> Node:
        return Number(whole(digits))

    def negation(self, node: Node) -> Node:
        return Sum((Term(-1, node),))

    def addition(self, first: Node, *rest: Any) -> Node:
        signs = [1 if sign == "+" else -1 for sign in rest[::2]]
        return Sum((Term(1, first), *map(Term, signs, rest[1::2])))

    def multiplication(self, left: Node, symbol: str, right: Node) -> Node:
        return Product(left, str(symbol), right)

    def comparison(self, left: Node, symbol: str, right: Node) -> Node:
        return Comparison(left, str(symbol), right)

    def group(self, die: str, *modifiers: Token) -> Node:
        digits, _, kind = die.partition("d")
        count = whole(digits or "1")
        sides = {"%": 100, "f": 3}.get(kind) or whole(kind)
        fields: dict[str, Any] = {}
        for modifier in modifiers:
            found = _fields(modifier, count, sides)
            if found.keys() & fields.keys():
                raise Refusal(
                    "bad_dice", f"Give those dice just one rule of the kind '{modifier[:20]}'."
                )
            fields |= found
        return Group(count, sides, fate=kind == "f", **fields).checked()


def _fields(modifier: Token, count: int, sides: int) -> dict[str, Any]:
    """The fields of `Group` that a modifier sets."""
    mark, symbol, digits = _MARK_AND_FACES.findall(modifier)[0]
    faces = Faces(symbol or "=", whole(digits) if digits else sides)
    match mark:
        case "kh" | "kl" | "dh" | "dl":
            number = whole(digits or "1")
            keep = number if mark[0] == "k" else count - number
            return {"keep": keep, "highest": mark in ("kh", "dl")}
        case "r" | "ro":
            return {"reroll": Again(mark, faces)}
        case "min" | "max":
            return {f"{mark}imum": faces.number}
        case "f":
            return {"failure": faces}
        case "":
            return {"target": faces}
    return {"explode": Again(mark, faces)}


def whole(digits: str) -> int:
    """Twelve digits are past every limit already, and spare `int` a huge string."""
    return int(digits.lstrip("0")[:12] or "0")


@cache
def _parser() -> Lark:
    return Lark.open(
        "dice.lark", rel_to=__file__, start="expression", parser="lalr", transformer=Builder()
    )


def parse_expression(text: str) -> Node:
    if max(accumulate((char == "(") - (char == ")") for char in text), default=0) > MAX_NESTING:
        raise Refusal("too_many_terms", f"Brackets go at most {MAX_NESTING} deep.")
    if text.count("(") != text.count(")"):
        raise Refusal("bad_dice", "Those brackets do not pair up. Try (2d6+1)*2.")
    try:
        tree: Any = _parser().parse(text)
    except UnexpectedInput as error:
        raise unreadable(text[error.pos_in_stream or 0 :]) from None
    assert isinstance(tree, Node)
    return tree


def unreadable(rest: str) -> Refusal:
    return Refusal(
        "bad_dice",
        f"I cannot read '{rest.strip()[:20]}' as dice. Try d20, 3d6+2 or 4d6kh3. "
        "For more, say: roll help",
    )
