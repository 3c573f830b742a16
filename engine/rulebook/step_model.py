"""A rule once it is loaded: its steps, and the lines, lengths of time and people that they name."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.rulebook.scope import Formula
from engine.rulebook.source import Place
from engine.rulebook.vocabulary import Bands


class Blank(NamedTuple):
    """What fills a pair of braces: a person's name, a number, or a table's word for a number."""

    role: str = ""
    formula: Formula | None = None
    table: Bands | None = None


class Line(NamedTuple):
    text: str
    parts: tuple[str | Blank, ...]


class Span(NamedTuple):
    """How long something lasts."""

    text: str
    unit: Literal["turns", "seconds", "fight", "ever"]
    number: Formula | None = None
    # Seconds in each of `number`.
    scale: int = 1


class Who(NamedTuple):
    """The person in a role or, with `group`, those on or against their side."""

    role: str
    group: Literal["", "allies", "side", "foes", "everyone"] = ""


@dataclass(frozen=True)
class Step:
    text: str
    place: Place
    when: Formula | None


@dataclass(frozen=True)
class ChangePool(Step):
    who: Who
    verb: Literal["gains", "loses", "becomes"]
    pool: str
    amount: Formula


@dataclass(frozen=True)
class GiveEffect(Step):
    who: Who
    effect: str
    lasts: Span | None
    potency: Formula | None


@dataclass(frozen=True)
class EndEffect(Step):
    who: Who
    effect: str


@dataclass(frozen=True)
class Let(Step):
    name: str
    value: Formula


@dataclass(frozen=True)
class Say(Step):
    line: Line


@dataclass(frozen=True)
class Call(Step):
    roll: str


@dataclass(frozen=True)
class Ask(Step):
    who: Who
    question: str


@dataclass(frozen=True)
class Leave(Step):
    who: Who
    how: Literal["fled", "defeated"]


@dataclass(frozen=True)
class Retarget(Step):
    who: Who


@dataclass(frozen=True)
class RollAgain(Step):
    pass


@dataclass(frozen=True)
class ActAgain(Step):
    pass


@dataclass(frozen=True)
class Stop(Step):
    pass


@dataclass(frozen=True)
class Throw(Step):
    """A rule's `roll` and `against`."""

    roll: Formula
    against: Formula | None
    # The role whose dice `roll` is.
    by: str
    once: bool


@dataclass(frozen=True)
class Outcome:
    block: str
    when: Formula | None
    steps: tuple[Step, ...]
    hit: bool | None


@dataclass(frozen=True)
class Choose(Step):
    """A rule's outcome rows, of which the first that fits is played."""

    outcomes: tuple[Outcome, ...]


@dataclass(frozen=True)
class Rule:
    """Steps, a roll and outcomes: the body of an action, a named roll, an answer or an `on`."""

    # Its key in `Rulebook.blocks`.
    block: str
    # In the order played: `before`, the throw, `do`, `say`, and the choice of an outcome.
    steps: tuple[Step, ...]
    throw: Throw | None
    outcomes: tuple[Outcome, ...]
