"""A rulebook once it is loaded. The steps of its rules are in `step_model`.

Formulas, lines and steps keep their text, for pages to show.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from engine.rulebook.scope import Formula, Reader
from engine.rulebook.state import BookSheet
from engine.rulebook.step_model import Line, Rule, Span, Step, Who
from engine.rulebook.vocabulary import Bands

EVENTS = (
    "turn_start",
    "turn_end",
    "fight_start",
    "fight_end",
    "acting",
    "attacking",
    "hitting",
    "attacked",
    "hit",
    "missed",
    "hurt",
    "healed",
    "zero",
    "defeat",
)


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    about: str


@dataclass(frozen=True)
class Stat(Entry):
    low: int
    high: int
    start: int
    set_by: str
    # Points for each step above `low`; or for each value from `low` up, its whole price.
    cost: int | tuple[int, ...]
    was: tuple[str, ...]

    def base(self, sheet: BookSheet) -> int:
        """Before options and effects. A stored value may be outside this version's bounds."""
        return max(self.low, min(sheet.stats.get(self.name, self.start), self.high))

    def price(self, value: int) -> int:
        steps = value - self.low
        return self.cost * steps if isinstance(self.cost, int) else self.cost[steps]


@dataclass(frozen=True)
class Trait(Entry):
    """What an option and an effect can both do for whoever has it."""

    sets: dict[str, Formula]
    adds: dict[str, Formula]
    grants: tuple[str, ...]
    # Names of actions, or "all".
    forbids: tuple[str, ...]
    on: dict[str, Rule]


@dataclass(frozen=True)
class Option(Trait):
    needs: tuple[Formula, ...]
    cost: int
    was: tuple[str, ...]


@dataclass(frozen=True)
class Choice(Entry):
    options: dict[str, Option]
    # With 1, exactly one is picked. With more, up to that many.
    pick: int
    start: tuple[str, ...]
    set_by: str
    was: tuple[str, ...]

    def picked(self, sheet: BookSheet) -> tuple[str, ...]:
        """A stored option may be unknown to this version."""
        stored = sheet.choices.get(self.name)
        if stored is None:
            return self.start
        known = tuple([name for name in stored if name in self.options][: self.pick])
        return known if known or self.pick > 1 else self.start


@dataclass(frozen=True)
class Effect(Trait):
    lasts: Span
    # Whose turns count, and whether at their start or their end.
    counts: Literal["bearer", "giver"]
    at: Literal["start", "end"]
    ends_on: tuple[str, ...]
    stacks: int
    attacks_go_to_giver: bool
    must_attack_giver: bool


class Refill(NamedTuple):
    text: str
    # None puts the pool back to its start.
    amount: Formula | None
    every: Span | None = None

    @property
    def drains(self) -> bool:
        """As in "-1 every day"."""
        return self.amount is not None and self.amount.tree.data == "negation"


@dataclass(frozen=True)
class Pool(Entry):
    maximum: Formula
    # None is full.
    start: Formula | None
    each_fight: bool
    each_turn: Refill | None
    by_clock: Refill | None
    # The pool whose losses come out of this one first.
    protects: str | None
    was: tuple[str, ...]


class Cost(NamedTuple):
    pool: str
    amount: Formula


class Aim(NamedTuple):
    """Whom an action may target."""

    text: str
    foes: bool
    allies: bool
    oneself: bool
    # How many may be picked. None is all of them, with no picking.
    most: int | None

    @property
    def picks(self) -> bool:
        return self.most is not None and (self.foes or self.allies)


@dataclass(frozen=True)
class Action(Entry):
    aim: Aim
    rule: Rule
    needs: tuple[Formula, ...]
    why_not: str
    costs: tuple[Cost, ...]
    cooldown: Span | None
    in_fights: bool
    outside_fights: bool
    # The parts of a turn that it uses up. With none it is free, once a turn.
    takes: tuple[str, ...]
    # Whether it can cost someone else hp. Its events are then of the kind `attack`.
    is_attack: bool = False
    # Whether only an option or an effect gives it.
    granted: bool = False

    @property
    def hostile(self) -> bool:
        return self.is_attack or (self.aim.foes and not self.aim.allies)


@dataclass(frozen=True)
class Reply(Entry):
    """One option of a question."""

    needs: tuple[Formula, ...]
    costs: tuple[Cost, ...]
    rule: Rule


class Division(NamedTuple):
    amount: Formula
    among: Who
    # Played for each who gets a share.
    rule: Rule
    harms: bool = False


@dataclass(frozen=True)
class Query:
    """A question as the rulebook words it. It has `replies` or a `division`."""

    name: str
    line: Line
    seconds: int
    replies: dict[str, Reply]
    default: str
    division: Division | None
    secret: bool

    @property
    def rules(self) -> list[Rule]:
        return [self.division.rule] if self.division else [r.rule for r in self.replies.values()]


@dataclass(frozen=True)
class FightRules:
    ambush: bool
    initiative: Formula | None
    initiative_each_round: bool
    # How many of each kind of action a turn holds.
    slots: dict[str, Formula]
    needs: tuple[Formula, ...]
    why_not: str
    # At 0 hp a fighter stays in, to be healed, while any of their side is up.
    stays_down: bool
    defender_rolls: bool
    defence_seconds: int


@dataclass(frozen=True, eq=False)
class Rulebook:
    title: str
    about: str
    points: Formula | None
    stats: dict[str, Stat]
    choices: dict[str, Choice]
    numbers: dict[str, Formula]
    pools: dict[str, Pool]
    tables: dict[str, Bands]
    effects: dict[str, Effect]
    actions: dict[str, Action]
    rolls: dict[str, Rule]
    questions: dict[str, Query]
    on: dict[str, Rule]
    fight: FightRules
    # Ready-made NPCs: by title, the stats, choices and hp that each is given.
    npcs: dict[str, dict[str, Any]]

    # The rest is worked out from the above, for speed in play.
    # Each name on a sheet, as options and effects leave it.
    readers: dict[str, Reader]
    blocks: dict[str, tuple[Step, ...]]
    # The events that any rule or effect waits for.
    events: frozenset[str]
    # The numbers that may throw dice when they are read.
    rolled: frozenset[str]
    maxima_read_pools: bool
    # The counts of dice that any formula reads.
    tallies: frozenset[str]
    # What each long formula costs against `limits.EFFORT`, and what the pools' maxima cost.
    efforts: dict[Formula, int]
    maxima_effort: int

    def may_roll(self, formula: Formula) -> bool:
        return formula.has_dice or not self.rolled.isdisjoint(formula.names)

    def traits(self, sheet: BookSheet) -> list[Trait]:
        """The effects on a sheet, and then its options."""
        found: list[Trait] = [self.effects[b.name] for b in sheet.effects if b.name in self.effects]
        for choice in self.choices.values():
            found += [choice.options[name] for name in choice.picked(sheet)]
        return found
