"""Dice as people type them: `3d6+2`, `d20 adv`, `5d10>7 to find the door`.

What is typed is read whole or refused. docs/rolling.md lists the spellings.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from engine.dice import MAX_DICE, Dice, RecordedDice, Roll
from engine.expression.draft import MAX_TERMS
from engine.expression.grammar import parse_expression
from engine.expression.groups import Group
from engine.expression.scanning import scan
from engine.expression.tokens import tokens
from engine.expression.tree import (
    COMPARATORS,
    MAX_EXTRA_DICE,
    MAX_VALUE,
    Comparison,
    Node,
    Number,
    Product,
    Sum,
    Term,
    Throw,
    Thrown,
)
from engine.refusal import Refusal

__all__ = [
    "MAX_BONUS",
    "MAX_REPEATS",
    "MAX_TERMS",
    "Group",
    "Notation",
    "Outcome",
    "Result",
    "parse",
    "replay",
    "starts_with_dice",
]

MAX_BONUS = 1_000_000
MAX_REPEATS = 20
# With the longest name and label, the totals still fit in a line of chat.
MAX_NOTATION = 220
MAX_TEXT = 1024

_LAST_TARGET = re.compile(r"(?<![ <>])(?=[<>=]+[0-9][^<>=]*$)")


class Result(NamedTuple):
    total: int
    working: str
    # Whether the total met its mark, if the roll named one.
    success: bool | None = None


class Outcome(NamedTuple):
    # One for each repeat.
    results: list[Result]
    groups: list[Thrown]
    cut_short: bool

    @property
    def rolls(self) -> list[Roll]:
        return [group.roll for group in self.groups]

    @property
    def total(self) -> int:
        return sum(result.total for result in self.results)


@dataclass(frozen=True)
class Notation:
    groups: tuple[Group, ...]
    bonus: int = 0
    label: str = ""
    # Set if the roll is more than its groups and bonus added up.
    expression: Node | None = None
    repeats: int = 1

    def __str__(self) -> str:
        return f"{self.repeats}x {self.tree}" if self.repeats > 1 else str(self.tree)

    @property
    def tree(self) -> Node:
        if self.expression:
            return self.expression
        terms = [Term(group.sign, group) for group in self.groups]
        if self.bonus:
            terms.append(Term(1 if self.bonus > 0 else -1, Number(abs(self.bonus))))
        return Sum(tuple(terms))

    @property
    def counts_successes(self) -> bool:
        return any(group.target for group in self.groups)

    def throw(self, dice: Dice, by: str) -> tuple[list[Roll], int]:
        """One roll per group, and the grand total. The first added group carries the bonus."""
        outcome = self.outcome(dice, by)
        return outcome.rolls, outcome.total

    def outcome(self, dice: Dice, by: str) -> Outcome:
        throw = Throw(dice, by)
        return Outcome(
            [self._once(throw) for _ in range(self.repeats)], throw.groups, throw.cut_short
        )

    def _once(self, throw: Throw) -> Result:
        tree, first = self.tree, len(throw.groups)
        if isinstance(tree, Comparison):
            total, working = tree.left.evaluate(throw)
            mark = tree.right.evaluate(throw).number
            return Result(total, working, COMPARATORS[tree.symbol](total, mark))
        total, working = tree.evaluate(throw)
        for group, (_, roll, _) in zip(self.groups, throw.groups[first:], strict=True):
            if group.sign > 0:
                roll.bonus, roll.total = roll.bonus + self.bonus, roll.total + self.bonus
                break
        return Result(total, working)


def parse(text: str, default: str = "d20") -> Notation:
    """Read dice, and the label around them. A label or a bonus alone rolls `default`."""
    if len(text) > MAX_TEXT:
        raise Refusal("text_too_long", f"A roll is at most {MAX_TEXT:,} characters.")
    expression, label, repeats = scan(text.strip(), default)
    if not 1 <= repeats <= MAX_REPEATS:
        raise Refusal("too_many_repeats", f"A roll is repeated from 1 to {MAX_REPEATS} times.")
    wanted = replace(_read(expression), label=label, repeats=repeats)
    if repeats * sum(group.count for group in wanted.groups) > MAX_DICE:
        raise Refusal("too_many_dice", f"A roll has at most {MAX_DICE} dice.")
    if repeats * sum(group.usual_extra_dice() for group in wanted.groups) > MAX_EXTRA_DICE / 2:
        raise Refusal(
            "too_many_dice",
            f"Those explosions and re-rolls would add over {MAX_EXTRA_DICE // 2} dice on average. "
            "Use fewer dice, or fewer faces.",
        )
    if len(str(wanted)) > MAX_NOTATION:
        raise Refusal("too_many_terms", f"Written out, dice take at most {MAX_NOTATION} letters.")
    return wanted


def starts_with_dice(text: str) -> bool:
    """Whether a command is a roll with no `roll` before it, such as `2d6+1` or `[[d20]]`."""
    for token in tokens(text[:80]):
        if token.kind not in ("open", "times", "number", "operator"):
            return token.kind == "dice" or re.match("[0-9]*d[0-9%]", token.text) is not None
    return False


def replay(notation: str, rolls: Sequence[Roll]) -> Outcome:
    """What a logged roll comes to, worked out again from its notation and its faces."""
    return parse(notation).outcome(RecordedDice(rolls), rolls[0].by if rolls else "")


@lru_cache(maxsize=256)
def _read(expression: str) -> Notation:
    tree = parse_expression(expression)
    if any(map(_compares_total, _groups(tree))):
        tree = parse_expression(_LAST_TARGET.sub(" ", expression, count=1))
    _check(tree)
    terms = list(_terms(tree))
    if not all(isinstance(node, Group | Number) for _, node in terms):
        return Notation(tuple(_groups(tree)), expression=tree)
    bonus = sum(sign * node.number for sign, node in terms if isinstance(node, Number))
    if abs(bonus) > MAX_BONUS:
        raise Refusal("bonus_too_large", f"A bonus is at most {MAX_BONUS:,} either way.")
    signed = [replace(node, sign=sign) for sign, node in terms if isinstance(node, Group)]
    return Notation(tuple(signed), bonus)


def _groups(tree: Node) -> list[Group]:
    return [node for node in tree.walk() if isinstance(node, Group)]


def _terms(node: Node, sign: int = 1) -> Iterator[Term]:
    """What is added up, once brackets around sums are taken away."""
    if isinstance(node, Sum):
        for term in node.terms:
            yield from _terms(term.node, sign * term.sign)
    else:
        yield Term(sign, node)


def _compares_total(group: Group) -> bool:
    """`d20>=15` has no dice to count, and in `2d6>=7` no single die could succeed."""
    if group.target is None or group.failure or group.explode:
        return False
    return (group.keep or group.count) == 1 or group.target.number > group.sides


def _check(tree: Node) -> None:
    """Refuse what the grammar allows but a player is unlikely to have meant."""
    groups = _groups(tree)
    counted = [group for group in groups if group.target]
    inner = [node for node in tree.walk() if isinstance(node, Comparison) and node is not tree]
    if inner or any(map(_compares_total, groups)) or 0 < len(counted) < len(groups):
        raise Refusal(
            "bad_dice", "Either count dice, as in 5d10>7, or test one total, as in (2d6+d4)>7."
        )
    for group in counted:
        compounds = group.explode and group.explode.mark == "!!"
        if group.target and not compounds and group.target.among(group.sides) in (0, group.sides):
            which = "Every" if group.target.include(1) else "No"
            raise Refusal(
                "bad_dice",
                f"{which} die of {group} would succeed. >5 leaves out 5 itself, >=5 takes it in, "
                "and (3d6)>=5 tests the total.",
            )
    for node in tree.walk():
        divides = isinstance(node, Product) and node.symbol == "/"
        if (divides or isinstance(node, Comparison)) and _groups(node.children()[1]):
            raise Refusal("bad_dice", "Those would be separate rolls. Roll one at a time.")
        if divides:
            divisor = node.children()[1].evaluate(Throw(RecordedDice([]), ""))
            if not divisor.number:
                raise Refusal("bad_dice", "That divides by zero.")
        if isinstance(node, Product | Comparison) and _largest(node) > MAX_VALUE:
            raise Refusal("total_too_large", f"A total is at most {MAX_VALUE:,} either way.")


def _largest(node: Node) -> int:
    """A bound on the size of its value, so that a refusal does not depend on the faces."""
    if isinstance(node, Number):
        return node.number
    if isinstance(node, Group):
        return (node.count + (MAX_EXTRA_DICE if node.explode else 0)) * node.sides
    if isinstance(node, Product):
        return _largest(node.left) * (_largest(node.right) if node.symbol == "*" else 1)
    return sum(map(_largest, node.children()))
