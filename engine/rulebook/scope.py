"""What a formula is worked out with, and a formula once it has been compiled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from lark import Token, Tree

from engine.dice import Roll
from engine.refusal import Refusal
from engine.rulebook import limits
from engine.rulebook.mistakes import RuleFailed
from engine.rulebook.source import Place
from engine.rulebook.state import BookSheet, BookTable


class Person(NamedTuple):
    id: str
    sheet: BookSheet


class Landed(NamedTuple):
    """One group of dice."""

    roll: Roll
    worth: int
    working: str


class Scope:
    """A formula of the sheet alone, such as a pool's maximum, needs no table."""

    __slots__ = ("additive", "landed", "people", "potency", "table", "values")

    def __init__(
        self,
        table: BookTable | None = None,
        people: dict[str, Person | None] | None = None,
        values: dict[str, int] | None = None,
        potency: int = 0,
    ) -> None:
        self.table = table
        # By role: actor, target, giver and chooser.
        self.people = people or {}
        self.values = {} if values is None else values
        self.potency = potency
        self.landed: list[Landed] = []
        # Whether those dice were simply added, so that the rest of the total is a bonus.
        self.additive = True


# Bare names are read from the person's sheet, and the dice are theirs.
Reader = Callable[[Scope, Person], int]


def spend(table: BookTable, effort: int) -> None:
    table.effort += effort
    if table.effort > limits.EFFORT:
        raise Refusal("too_long", f"One click may take at most {limits.EFFORT:,} steps and dice.")


@dataclass(frozen=True, eq=False)
class Formula:
    text: str
    place: Place
    # By the rules of formula.lark.
    tree: Tree[Token]
    read: Reader
    # The names on a sheet that it reads, the roles that it names, and the results that it uses.
    names: frozenset[str]
    roles: frozenset[str]
    values: frozenset[str]
    # Whether it has dice of its own. A number that it reads may have more.
    has_dice: bool

    def __str__(self) -> str:
        return self.text

    def __call__(self, scope: Scope, person: Person) -> int:
        try:
            return self.read(scope, person)
        except RuleFailed:
            raise
        except Refusal as refusal:
            raise RuleFailed(self.place.line, refusal.text) from None

    def of(self, person: Person) -> int:
        return self(Scope(), person)
