"""How each name on a sheet is read: its base, as options and effects change it.

The stored value is never overwritten, so when an effect ends there is nothing to put back.
"""

from collections.abc import Callable

from engine.rulebook.formulas import bounded
from engine.rulebook.model import Choice, Effect, Pool, Stat
from engine.rulebook.scope import Formula, Person, Reader, Scope
from engine.rulebook.state import BookSheet, Borne


def readers(
    stats: dict[str, Stat],
    numbers: dict[str, Formula],
    pools: dict[str, Pool],
    choices: dict[str, Choice],
    effects: dict[str, Effect],
) -> dict[str, Reader]:
    bases: dict[str, Reader] = {name: _plain(stat.base) for name, stat in stats.items()}
    bases |= numbers
    bases |= {f"max_{name}": pool.maximum for name, pool in pools.items()}
    found = {name: _changed(name, base, choices, effects) for name, base in bases.items()}
    found |= {name: _left(name) for name in pools}
    found |= {name: _stacks(name) for name in effects}
    return found | {"xp": _plain(lambda sheet: sheet.xp)}


def _plain(read: Callable[[BookSheet], int]) -> Reader:
    return lambda scope, person: read(person.sheet)


def _left(pool: str) -> Reader:
    return lambda scope, person: person.sheet.left(pool)


def _stacks(effect: str) -> Reader:
    return lambda scope, person: borne.stacks if (borne := person.sheet.borne(effect)) else 0


def _changed(
    name: str, base: Reader, choices: dict[str, Choice], effects: dict[str, Effect]
) -> Reader:
    """The last `sets` replaces the base, effects coming after options. Then each `adds` counts."""
    by_choice = [
        choice
        for choice in choices.values()
        if any(name in option.sets or name in option.adds for option in choice.options.values())
    ]
    by_effect = {key: each for key, each in effects.items() if name in each.sets | each.adds}
    if not by_choice and not by_effect:
        return base

    def read(scope: Scope, person: Person) -> int:
        sheet = person.sheet
        start: tuple[Reader, Borne | None] = (base, None)
        added: list[tuple[Reader, Borne | None]] = []
        traits = [(c.options[each], None) for c in by_choice for each in c.picked(sheet)]
        borne = [(by_effect[each.name], each) for each in sheet.effects if each.name in by_effect]
        for trait, held in (*traits, *borne):
            if name in trait.sets:
                start = (trait.sets[name], held)
            if name in trait.adds:
                added.append((trait.adds[name], held))
        total = _with_potency(*start, scope, person)
        for part, held in added:
            total += _with_potency(part, held, scope, person) * (held.stacks if held else 1)
        return bounded(total)

    return read


def _with_potency(read: Reader, borne: Borne | None, scope: Scope, person: Person) -> int:
    if borne is None:
        return read(scope, person)
    outer, scope.potency = scope.potency, borne.potency
    number = read(scope, person)
    scope.potency = outer
    return number
