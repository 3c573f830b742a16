"""The mistakes that show only when the parts of a rulebook are put together."""

from collections.abc import Callable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from engine.dice import SeededDice
from engine.rulebook import limits, sheets, step_model
from engine.rulebook.dice import collect
from engine.rulebook.mistakes import Mistake, RuleFailed
from engine.rulebook.model import Query, Rulebook, Trait
from engine.rulebook.scope import Formula, Person, Scope
from engine.rulebook.source import Place
from engine.rulebook.step_model import Rule, Step
from engine.rulebook.vocabulary import AGAINST_VALUES, ROLL_VALUES, Vocabulary

# The fight cannot wait for an answer at these moments.
_NO_QUESTIONS = ("turn_end", "fight_start", "fight_end", "defeat")
_TRIAL_ROLLS = 60
# Trials stop when their formulas come to this many parts, so that no file is slow to load.
_TRIAL_PARTS = 3000


def _in_order(graph: dict[str, set[str]], place_of: Callable[[str, str], Place]) -> list[str]:
    """The names, each after those that it depends on."""
    try:
        return list(TopologicalSorter({k: sorted(v) for k, v in graph.items()}).static_order())
    except CycleError as error:
        loop = error.args[1][::-1]
        raise place_of(loop[0], loop[1]).mistake(
            f"These go round in a loop, which would never end: {' needs '.join(loop)}. "
            "Take one of them out."
        ) from None


class Dependencies:
    """Which names on a sheet are worked out from which, and what reading each one takes."""

    def __init__(
        self, bases: dict[str, Formula], traits: Iterable[Trait], pools: Iterable[str]
    ) -> None:
        formulas = {name: [base] for name, base in bases.items()}
        for trait in traits:
            for name, change in (*trait.sets.items(), *trait.adds.items()):
                formulas.setdefault(name, []).append(change)
        graph = {name: {n for f in each for n in f.names} for name, each in formulas.items()}
        # A pool is cut down to its maximum, so that must not depend on the pool.
        graph |= {pool: {f"max_{pool}"} for pool in pools}

        def place_of(name: str, needed: str) -> Place:
            own = [each for each in formulas.get(name, ()) if needed in each.names]
            return (own or formulas[needed])[0].place

        self.rolled: set[str] = set()
        self.from_pools = set(pools)
        # `check` fills these in, for the rulebook's fields of the same names.
        self.efforts: dict[Formula, int] = {}
        self.maxima_effort = 0
        self._parts: dict[str, int] = {}
        depth: dict[str, int] = {}
        for name in _in_order(graph, place_of):
            if own := formulas.get(name):
                self._parts[name] = sum(map(self.parts, own))
                depth[name] = 1 + max((depth.get(each, 0) for each in graph[name]), default=0)
                if depth[name] > limits.NESTING:
                    raise own[0].place.mistake(
                        f"Numbers may build on one another {limits.NESTING} deep. Join some up."
                    )
                if any(each.has_dice for each in own) or graph[name] & self.rolled:
                    self.rolled.add(name)
                if graph[name] & self.from_pools:
                    self.from_pools.add(name)

    def parts(self, formula: Formula) -> int:
        return sum(
            1 + self._parts.get(str(node.children[-1]), 0) if node.data in ("name", "owned") else 1
            for node in formula.tree.iter_subtrees()
        )

    def check(self, words: Vocabulary, maxima: dict[str, Formula]) -> None:
        in_menus = 0
        for formula, may_roll in words.formulas:
            size = self.parts(formula)
            if size >= limits.PARTS_IN_A_STEP:
                self.efforts[formula] = size // limits.PARTS_IN_A_STEP
            in_menus += size * bool({"needs", "cost"} & set(formula.place.path[2:]))
            if in_menus > limits.NEEDS_PARTS:
                raise formula.place.mistake(
                    f"Together, the needs and costs have over {limits.NEEDS_PARTS:,} parts. "
                    "Make them simpler."
                )
            if size > limits.FORMULA_PARTS:
                raise formula.place.mistake(
                    f"With the numbers that it reads, this has over {limits.FORMULA_PARTS:,} "
                    "parts. Make it simpler."
                )
            through = sorted(formula.names & self.rolled)
            if not may_roll and (formula.has_dice or through):
                why = f", and '{through[0]}' has some" if through else ""
                raise formula.place.mistake(
                    f"Dice cannot be rolled here{why}. Roll them in a step, as in: let luck = d6"
                )
        # The maxima are worked out together, and often, so they share one limit on size.
        parts = 0
        for name, formula in maxima.items():
            parts += self._parts[name]
            if name in self.rolled:
                raise formula.place.mistake(
                    f"An option or effect puts dice in {name}. Remove them."
                )
            if parts > limits.FORMULA_PARTS:
                raise formula.place.mistake("Together, the pools' maxima are too long. Simplify.")
        self.maxima_effort = parts // limits.PARTS_IN_A_STEP


def own_steps(rule: Rule) -> Iterator[Step]:
    yield from rule.steps
    for outcome in rule.outcomes:
        yield from outcome.steps


class Calls:
    """Which rules lead to which, by `roll NAME` and `ask`."""

    def __init__(self, rules: list[Rule], rolls: dict[str, Rule], asks: dict[str, Query]) -> None:
        by_block = {rule.block: rule for rule in rules}
        places: dict[tuple[str, str], Place] = {}
        graph: dict[str, set[str]] = {block: set() for block in by_block}
        for rule in rules:
            for step in own_steps(rule):
                called = [rolls[step.roll]] if isinstance(step, step_model.Call) else []
                for each in (
                    asks[step.question].rules if isinstance(step, step_model.Ask) else called
                ):
                    graph[rule.block].add(each.block)
                    places[rule.block, each.block] = step.place
        self._harms: dict[str, bool] = {}
        self._asks: dict[str, Step | None] = {}
        for block in _in_order(graph, lambda *pair: places[pair]):
            steps, called_blocks = list(own_steps(by_block[block])), sorted(graph[block])
            self._harms[block] = any(map(_harms_target, steps)) or any(
                self._harms[each] for each in called_blocks
            )
            asking = [step for step in steps if isinstance(step, step_model.Ask)]
            self._asks[block] = next(
                filter(None, [*asking, *map(self._asks.get, called_blocks)]), None
            )

    def harms_target(self, rule: Rule) -> bool:
        return self._harms[rule.block]

    def check_questions(self, book: Rulebook, traits: list[Trait]) -> None:
        for action in book.actions.values():
            if action.outside_fights and (step := self._asks[action.rule.block]):
                raise step.place.mistake(
                    f"Questions are asked only in fights, and '{action.name}' is usable outside "
                    "them. Make it two actions, or let the target agree beforehand with an action "
                    "that gives them an effect."
                )
        for rules in (book.on, *(trait.on for trait in traits)):
            for event in _NO_QUESTIONS:
                if event in rules and (step := self._asks[rules[event].block]):
                    raise step.place.mistake(
                        f"Nobody can be asked at {event}. Ask at turn_start or at zero instead."
                    )


def _harms_target(step: Step) -> bool:
    if not isinstance(step, step_model.ChangePool | step_model.Leave) or step.who != step_model.Who(
        "target"
    ):
        return False
    if isinstance(step, step_model.Leave):
        return step.how == "defeated"
    return step.verb == "loses" or (step.verb, step.pool) == ("becomes", "hp")


def check_new_sheet(book: Rulebook) -> Person:
    """A new character must be able to play. Gives one."""
    try:
        person = Person("", sheets.blank(book))
        for pool in book.pools.values():
            book.readers[f"max_{pool.name}"](Scope(), person)
            sheets.starting_value(pool, person)
        budget = book.points.of(person) if book.points else None
    except RuleFailed as failure:
        raise Mistake(failure.line, f"For a new character this fails. {failure.problem}") from None
    health = book.pools["hp"]
    if book.readers["max_hp"](Scope(), person) < 1 or person.sheet.hp < 1:
        what = "hp" if health.title == "HP" else health.title
        raise health.maximum.place.mistake(
            f"A new character would have no {what}. Give at least 1."
        )
    spent = sheets.points_spent(book, person.sheet)
    if book.points and budget is not None and spent > budget:
        raise book.points.place.mistake(
            f"A new character's sheet already costs {spent} points. Raise this, or lower a start."
        )
    return person


class _Trial:
    """As much of a table as dice need."""

    fight = None

    def __init__(self) -> None:
        self.dice = SeededDice(b"trial", "", "", 0)
        self.effort = 0


def check_rerolls(book: Rulebook, rules: list[Rule], person: Person, sizes: Dependencies) -> None:
    """Refuse a `roll again` that has nothing to roll, or that new characters could not get past."""
    parts = 0
    for rule in rules:
        again = [step for step in own_steps(rule) if isinstance(step, step_model.RollAgain)]
        if not again:
            continue
        throw, place = rule.throw, again[0].place
        if throw is None or "before" in place.path[-2:]:
            raise place.mistake("There is no roll yet to make again. Put this after a rule's roll.")
        if not any(each and book.may_roll(each) for each in (throw.roll, throw.against)):
            raise place.mistake("This roll has no dice, so it would come out the same for ever.")
        formulas = [f for f in (throw.roll, throw.against, *(r.when for r in rule.outcomes)) if f]
        parts += sum(map(sizes.parts, formulas))
        # Trial rolls can find an endless reroll only if the formulas are small and read no results
        # but the roll's own. For any other, `limits.REROLLS` stops it in play.
        can_try = parts <= _TRIAL_PARTS and all(
            each.values <= ROLL_VALUES | AGAINST_VALUES for each in formulas
        )
        always = any(step.when is None and step in rule.steps for step in again)
        if always or (can_try and _mostly_repeats(rule, throw, person)):
            raise place.mistake(
                "This would roll again nearly every time, and might never end. "
                "Let fewer results do so."
            )


def _mostly_repeats(rule: Rule, throw: step_model.Throw, person: Person) -> bool:
    trial: Any = _Trial()
    scope = Scope(trial, {"actor": person, "target": person._replace(id="other")})
    repeats = 0
    try:
        for _ in range(_TRIAL_ROLLS):
            for name, face, each in (
                ("roll", "face", throw.roll),
                ("against", "against_face", throw.against),
            ):
                if each:
                    scope.values[name] = total = each(scope, person)
                    scope.values[face] = collect(scope, total)[1]
            row = next((r for r in rule.outcomes if not r.when or r.when(scope, person)), None)
            steps = row.steps if row else ()
            repeats += any(isinstance(s, step_model.RollAgain) and not s.when for s in steps)
    except RuleFailed:
        return False
    return repeats > _TRIAL_ROLLS * 0.8
