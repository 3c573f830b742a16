"""What one use of an action does, found by playing it once for every way its dice can fall."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from engine.dice import Dice
from engine.expression.groups import Group
from engine.refusal import Refusal
from engine.rulebook import runner, step_model
from engine.rulebook.dice import NoFaces, Supposed
from engine.rulebook.mistakes import RuleFailed
from engine.rulebook.model import Action, Rulebook
from engine.rulebook.stage import Stage
from engine.rulebook.state import BookSheet, Frame, Job, Work
from service.balance.groups import Chances, Inexact, chances_of
from service.balance.sandbox import FIRST, SECOND, QuickDice, Sandbox

MOST_WAYS = 25_000
SAMPLES = 2_000


class Result(NamedTuple):
    # The number of the outcome row that was played, from 1.
    row: int | None = None
    # How the health of the target, and of an actor who is not the target, has changed.
    target: int = 0
    own: int = 0
    flees: bool = False
    # The foe is out, whatever their health.
    defeats: bool = False
    # What went wrong, if a formula failed.
    fault: str = ""


@dataclass
class Odds:
    exact: bool
    plays: int
    chances: dict[Result, float] = field(default_factory=dict)

    def mean(self, part: str) -> float:
        return sum(getattr(result, part) * chance for result, chance in self.chances.items())

    def of_row(self, row: int | None) -> float:
        return sum(
            p for result, p in self.chances.items() if result.row == row and not result.fault
        )


class _EveryWay(Supposed):
    """Counts through the totals of each group like an odometer, one way for each play."""

    def __init__(self) -> None:
        self._wheels: list[tuple[Chances, int]] = []
        self._next = 0
        self.chance = 1.0

    def worth_of(self, group: Group) -> int:
        if self._next == len(self._wheels):
            self._wheels.append((chances_of(group), 0))
        chances, at = self._wheels[self._next]
        self._next += 1
        self.chance *= chances[at][1]
        return chances[at][0]

    def turn(self) -> bool:
        """Move on to the next way. False once every way has been played."""
        self._next, self.chance = 0, 1.0
        while self._wheels:
            chances, at = self._wheels.pop()
            if at + 1 < len(chances):
                self._wheels.append((chances, at + 1))
                return True
        return False


class Setting(NamedTuple):
    """Who uses an action on whom. A friendly action is used on the actor."""

    actor: BookSheet
    target: BookSheet
    # Their fight is under way, so nothing is refilled and no rule for its start is played again.
    mid_fight: bool = False
    # The actor is at 1 HP, since healing would do nothing for someone who is unhurt.
    wounded: bool = False


class _Trial:
    def __init__(self, book: Rulebook, action: Action, setting: Setting) -> None:
        self._action, self._setting = action, setting
        self._target = SECOND if action.hostile else FIRST
        # Without initiative it is the actor's turn.
        self._sandbox = Sandbox(replace(book, fight=replace(book.fight, initiative=None)))
        self._sandbox.seat(setting.actor, setting.target)
        seated, dice = self._sandbox.save(), QuickDice(random.Random(0))
        self._prepare(dice)
        # Dice that a fight's start throws are then part of each play.
        self.starts_by_chance = dice.thrown > 0 and not setting.mid_fight
        self._start = seated if self.starts_by_chance else self._sandbox.save()

    def _prepare(self, dice: Dice) -> None:
        setting = self._setting
        if self._action.in_fights:
            self._sandbox.begin(dice)
        table = self._sandbox.table(dice)
        if setting.mid_fight:
            table.character(FIRST).sheet = deepcopy(setting.actor)
            table.character(SECOND).sheet = deepcopy(setting.target)
        if setting.wounded:
            table.sheet(FIRST).hp = 1

    def play(self, dice: Dice) -> Result:
        self._sandbox.load(self._start)
        if self.starts_by_chance:
            self._prepare(dice)
        table, action = self._sandbox.table(dice), self._action
        actor, target = table.sheet(FIRST), table.sheet(self._target)
        before = actor.hp, target.hp
        kind = "attack" if action.is_attack else "action"
        job = Job(kind, action.name, action.title, FIRST, self._target, [Frame(action.rule.block)])  # type: ignore[arg-type]
        job.values["targets"], job.begun = 1, True
        work = Work([job])
        try:
            if action.costs:
                stage = Stage(table, work, job)
                stage.pay(stage.actor, action.costs)
            runner.play(table, work, strict=True)
        except RuleFailed as failure:
            return Result(fault=f"Line {failure.line}: {failure.problem}")
        except Refusal as refusal:
            return Result(fault=refusal.text)
        own = 0 if actor is target else actor.hp - before[0]
        defeats = work.leaving.get(SECOND) == "defeated"
        return Result(job.outcome, target.hp - before[1], own, FIRST in work.leaving, defeats)


def odds_of(
    book: Rulebook, action: Action, actor: BookSheet, target: BookSheet, mid_fight: bool = False
) -> Odds:
    """Exact if the dice can fall in few enough ways, and otherwise an estimate.

    The action is taken as allowed, and each question gets its default answer.
    """
    setting = Setting(actor, target, mid_fight)
    if not action.hostile:
        odds = _odds(book, action, setting._replace(wounded=True))
        if not any(result.target < 0 for result in odds.chances) or odds.mean("target") > 0:
            return odds
    return _odds(book, action, setting)


def _odds(book: Rulebook, action: Action, setting: Setting) -> Odds:
    chances: dict[Result, float] = defaultdict(float)
    plays = 0
    try:
        for result, chance in _every_way(book, action, setting):
            chances[result] += chance
            plays += 1
    except (Inexact, NoFaces):
        trial, dice = _Trial(book, action, setting), QuickDice(random.Random(0))
        counts = Counter(trial.play(dice) for _ in range(SAMPLES))
        return Odds(False, plays + SAMPLES, {each: n / SAMPLES for each, n in counts.items()})
    # What was rolled again is left out, so the rest is scaled back up to certainty.
    whole = sum(chances.values())
    return Odds(True, plays, {result: chance / whole for result, chance in chances.items()})


def _every_way(book: Rulebook, action: Action, setting: Setting) -> Iterator[tuple[Result, float]]:
    again = fresh_starts(book, action)
    emptied = {action.rule.outcomes[row - 1].block: () for row in again}
    trial = _Trial(replace(book, blocks=book.blocks | emptied), action, setting)
    if again and trial.starts_by_chance:
        # Rolling again would not throw those dice afresh, so the rest cannot just be scaled up.
        raise Inexact
    dice, settled = _EveryWay(), False
    for _ in range(MOST_WAYS):
        result = trial.play(dice)
        if result.row not in again:
            settled = True
            yield result, dice.chance
        if not dice.turn():
            if settled:
                return
            break
    raise Inexact


def fresh_starts(book: Rulebook, action: Action) -> set[int]:
    """The outcome rows that only roll again, with nothing changed by the first attempt."""

    def is_harmless(step: step_model.Step, *also: type) -> bool:
        if step.when and book.may_roll(step.when):
            return False
        if isinstance(step, step_model.Let):
            return not book.may_roll(step.value) and step.name not in step.value.values
        return isinstance(step, (step_model.Say, *also))

    if not all(
        is_harmless(step, step_model.Throw, step_model.Choose) for step in action.rule.steps
    ):
        return set()
    return {
        row
        for row, outcome in enumerate(action.rule.outcomes, 1)
        if any(isinstance(step, step_model.RollAgain) and not step.when for step in outcome.steps)
        and all(isinstance(step, step_model.Say | step_model.RollAgain) for step in outcome.steps)
    }
