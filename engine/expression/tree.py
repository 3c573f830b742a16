"""The syntax tree's arithmetic. A new kind of expression is a new subclass of `Node`."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from engine.dice import Dice, Roll
from engine.refusal import Refusal

MAX_VALUE = 1_000_000_000
# Explosions and re-rolls stop once they have added this many dice to one throw.
MAX_EXTRA_DICE = 200

COMPARATORS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


class Value(NamedTuple):
    number: int
    # How it came about, with faces in place of dice: `(3+4 +1)*2`.
    working: str


class Thrown(NamedTuple):
    """One group of dice once it has landed."""

    notation: str
    roll: Roll
    value: Value


@dataclass
class Throw:
    """What an expression is evaluated with, and the record of what it rolled."""

    dice: Dice
    by: str
    groups: list[Thrown] = field(default_factory=list)
    extra_dice: int = 0
    # Whether a die was due to explode or be rolled again, but the limit had been reached.
    cut_short: bool = False

    def extend(self, roll: Roll) -> int | None:
        """Add a die to the latest roll and return its face, or None at the limit."""
        if self.extra_dice == MAX_EXTRA_DICE:
            self.cut_short = True
            return None
        self.extra_dice += 1
        roll.dice += self.dice.roll(self.by, 1, roll.sides).dice
        return roll.dice[-1]


class Node(ABC):
    # A node is put in brackets inside one that binds more tightly.
    binding: ClassVar[int] = 4

    @abstractmethod
    def __str__(self) -> str:
        """Our spelling, which reads back as the same expression."""

    @abstractmethod
    def evaluate(self, throw: Throw) -> Value: ...

    def children(self) -> tuple["Node", ...]:
        return ()

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, from left to right."""
        yield self
        for child in self.children():
            yield from child.walk()

    def within(self, binding: int) -> str:
        return f"({self})" if self.binding < binding else str(self)


@dataclass(frozen=True)
class Number(Node):
    number: int

    def __str__(self) -> str:
        return str(self.number)

    def evaluate(self, throw: Throw) -> Value:
        return Value(self.number, str(self))


class Term(NamedTuple):
    sign: int
    node: Node


@dataclass(frozen=True)
class Sum(Node):
    """Added and subtracted terms. A negation is a sum of one."""

    terms: tuple[Term, ...]
    binding = 2

    def __str__(self) -> str:
        parts = [("+" if sign > 0 else "-") + node.within(3) for sign, node in self.terms]
        return "".join(parts).removeprefix("+")

    def children(self) -> tuple[Node, ...]:
        return tuple(node for _, node in self.terms)

    def evaluate(self, throw: Throw) -> Value:
        total, parts = 0, []
        for sign, node in self.terms:
            number, working = node.evaluate(throw)
            total += sign * number
            if node.binding < 3 or (sign < 0 and not isinstance(node, Number)):
                working = f"({working})"
            parts.append(("+" if sign > 0 else "-") + working)
        return Value(_bounded(total), " ".join(parts).removeprefix("+"))


@dataclass(frozen=True)
class Product(Node):
    """`*`, or `/`, which rounds down."""

    left: Node
    symbol: str
    right: Node
    binding = 3

    def __str__(self) -> str:
        return f"{self.left.within(3)}{self.symbol}{self.right.within(4)}"

    def children(self) -> tuple[Node, ...]:
        return self.left, self.right

    def evaluate(self, throw: Throw) -> Value:
        left, right = self.left.evaluate(throw), self.right.evaluate(throw)
        if self.symbol == "*":
            number = left.number * right.number
        elif right.number:
            number = left.number // right.number
        else:
            raise Refusal("bad_dice", "That divides by zero.")
        return Value(_bounded(number), f"{_factor(left)}{self.symbol}{_factor(right)}")


@dataclass(frozen=True)
class Comparison(Node):
    """1 if it holds, and 0 if not."""

    left: Node
    symbol: str
    right: Node
    binding = 1

    def __str__(self) -> str:
        # Touching dice, the comparison would be read as a modifier of theirs.
        *_, last = self.left.walk()
        touching = isinstance(last, Number) or str(last).removeprefix("d").isdigit()
        left = self.left.within(2) if touching else f"({self.left})"
        return f"{left}{self.symbol}{self.right.within(2)}"

    def children(self) -> tuple[Node, ...]:
        return self.left, self.right

    def evaluate(self, throw: Throw) -> Value:
        left, right = self.left.evaluate(throw), self.right.evaluate(throw)
        holds = COMPARATORS[self.symbol](left.number, right.number)
        return Value(int(holds), f"{left.working} {self.symbol} {right.working}")


def _factor(value: Value) -> str:
    return value.working if value.working.isdigit() else f"({value.working})"


def _bounded(number: int) -> int:
    if abs(number) > MAX_VALUE:
        raise Refusal("total_too_large", f"A total is at most {MAX_VALUE:,} either way.")
    return number
