"""The dice in a formula. They are those of `roll`, but their numbers may be worked out in play."""

import re
from abc import abstractmethod
from collections import Counter
from functools import lru_cache

from lark import Token

from engine.dice import MAX_DICE, Dice, Roll
from engine.expression.grammar import Builder
from engine.expression.groups import Group
from engine.expression.tree import Throw
from engine.phrases import signed
from engine.refusal import Refusal
from engine.rulebook.scope import Landed, Person, Reader, Scope, spend
from engine.rulebook.vocabulary import ALIKE, SHOWING

# Each is the name of a terminal of the grammar, and its text.
Modifiers = tuple[tuple[str, str], ...]


class NoFaces(Exception):
    """A formula counts the faces of supposed dice, which have only totals."""


class Supposed(Dice):
    """For working out odds: it is asked what a whole group comes to, and never for a face."""

    @abstractmethod
    def worth_of(self, group: Group) -> int: ...

    def face(self, index: int, sides: int) -> int:
        raise TypeError("supposed dice have no faces")


@lru_cache(maxsize=1024)
def group_of(die: str, modifiers: Modifiers) -> Group:
    group = Builder().group(die, *(Token(*modifier) for modifier in modifiers))
    assert isinstance(group, Group)
    return group


def fixed(die: str, modifiers: Modifiers) -> Reader:
    group = group_of(die, modifiers)
    if group.target and not group.explode and not group.target.among(group.sides):
        raise Refusal(
            "bad_dice",
            f"No die of {group} would succeed. To test the total, put spaces round the sign.",
        )
    plain = not modifiers and not group.fate
    return lambda scope, person: _throw(group, plain, scope, person)


def computed(
    count: Reader, sides: Reader | str, modifiers: Modifiers, mark: tuple[str, Reader] | None
) -> Reader:
    # Whatever is wrong however many dice there are is found now.
    group_of(f"{MAX_DICE}d{sides if isinstance(sides, str) else 1000}", modifiers)

    def read(scope: Scope, person: Person) -> int:
        number = count(scope, person)
        if number < 1:
            return 0
        kind = sides if isinstance(sides, str) else max(sides(scope, person), 0)
        wanted = tuple((name, _keeping_at_most(number, text)) for name, text in modifiers)
        if mark:
            wanted += (("TARGET", f"{mark[0]}{max(mark[1](scope, person), 0)}"),)
        return _throw(group_of(f"{number}d{kind}", wanted), False, scope, person)

    return read


def _keeping_at_most(count: int, modifier: str) -> str:
    keep = re.fullmatch(r"(k[hl])([0-9]+)", modifier)
    return f"{keep[1]}{min(int(keep[2]), count)}" if keep else modifier


def _throw(group: Group, plain: bool, scope: Scope, person: Person) -> int:
    table = scope.table
    assert table is not None, "the loader allows no dice in a formula of the sheet alone"
    if isinstance(table.dice, Supposed):
        worth, working = table.dice.worth_of(group), ""
        roll = Roll(person.id, group.sides, [], 0, worth, 0)
    elif plain:
        roll = table.dice.roll(person.id, group.count, group.sides)
        worth, working = roll.total, "+".join(map(str, roll.dice))
    else:
        throw = Throw(table.dice, person.id)
        worth, working = group.evaluate(throw)
        roll = throw.groups[0].roll
        scope.additive &= worth == roll.total and not group.target
    scope.landed.append(Landed(roll, worth, working))
    spend(table, len(roll.dice))
    return worth


def showing(face: int) -> str:
    """The name under which a job keeps how many dice show `face`."""
    return f"{SHOWING} {face}"


def counted(name: str) -> Reader:
    """Reads one of the counts that `tally` has made."""

    def read(scope: Scope, person: Person) -> int:
        if scope.table and isinstance(scope.table.dice, Supposed):
            raise NoFaces
        return scope.values.get(name, 0)

    return read


def tally(rolls: list[Roll], wanted: frozenset[str]) -> dict[str, int]:
    """Dice that were dropped or rolled again do not count."""
    faces = Counter(face for roll in rolls for face in roll.dice)
    faces.subtract(face for roll in rolls for face in roll.dropped)
    found = {showing(face): number for face, number in faces.items()}
    found[ALIKE] = max(faces.values(), default=0)
    return {name: found.get(name, 0) for name in wanted}


def collect(scope: Scope, total: int) -> tuple[list[Roll], int, str]:
    """Take the dice that a formula has just thrown: their rolls, the face, and the working.

    The face is what the first group came to. If the dice were simply added, the rest of the total
    becomes the first roll's bonus.
    """
    landed, additive = scope.landed, scope.additive
    scope.landed, scope.additive = [], True
    if not landed:
        return [], 0, ""
    rolls = [each.roll for each in landed]
    working = (" +" if additive else "; ").join([each.working for each in landed])
    if additive and (bonus := total - sum([each.worth for each in landed])):
        rolls[0].bonus += bonus
        rolls[0].total += bonus
        working += f" {signed(bonus)}"
    return rolls, landed[0].worth, working
