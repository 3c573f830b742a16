"""What each name in a formula reads: something on a sheet, a result of the roll, or the fight."""

from engine.rulebook import slips
from engine.rulebook.dice import counted
from engine.rulebook.mistakes import unknown
from engine.rulebook.scope import Person, Reader, Scope
from engine.rulebook.source import Place
from engine.rulebook.vocabulary import (
    AGAINST_VALUES,
    ALIKE,
    ROLES,
    ROLL_VALUES,
    VALUES,
    Context,
    Vocabulary,
    role_of,
)

_ON_A_SHEET = ("stat", "number", "pool", "maximum", "effect", "count")


def _is_foe(scope: Scope, one: Person, other: str) -> bool:
    fight = scope.table.fight if scope.table else None
    pair = [fight.fighter(who) for who in (one.id, other)] if fight else []
    return len({fighter.side for fighter in pair if fighter}) == 2


def _of_the_fight(name: str) -> Reader:
    def read(scope: Scope, person: Person) -> int:
        fight = scope.table.fight if scope.table else None
        if fight is None or name == "round":
            return fight.round if fight else 0
        me = scope.people["actor"] or person
        others = [fighter.id for fighter in fight.standing() if fighter.id != me.id]
        return sum(_is_foe(scope, me, other) == (name == "foes") for other in others)

    return read


_VALUE_READERS: dict[str, Reader] = {
    "margin": lambda scope, _: scope.values.get("roll", 0) - scope.values.get("against", 0),
    "potency": lambda scope, _: scope.potency,
    **{name: _of_the_fight(name) for name in ("round", "allies", "foes")},
}


class Names:
    """Gives the reader of each name in one formula, and notes what the formula has used."""

    def __init__(self, place: Place, words: Vocabulary, context: Context) -> None:
        self.place, self.words, self.context = place, words, context
        self.on_sheets: set[str] = set()
        self.roles: set[str] = set()
        self.values: set[str] = set()

    def bare(self, name: str) -> Reader:
        if name == ALIKE:
            return self.tally(name)
        is_let = self.words.kinds.get(name) == "value"
        if name in self.context.values or (is_let and "amount" in self.context.values):
            self.values.add(name)
            return _VALUE_READERS.get(name) or (lambda scope, _: scope.values.get(name, 0))
        if name in VALUES or is_let:
            needed = "against" if name in AGAINST_VALUES else "roll" if name in ROLL_VALUES else ""
            advice = f"It comes after the rule's own '{needed}'." if needed else "Take it out."
            raise self.place.mistake(f"'{name}' has no value here. {advice}")
        if name in ROLES:
            raise self.place.mistake(f"'{name}' is a person. Say what of theirs: {name}'s hp")
        return self.from_sheet(None, name)

    def owned(self, owner: str, name: str) -> Reader:
        if name in VALUES:
            raise self.place.mistake(
                f"'{name}' is on nobody's sheet. The actor's result is roll, with its face, and "
                "the target's is against, with its against_face."
            )
        return self.from_sheet(owner, name)

    def from_sheet(self, owner: str | None, name: str) -> Reader:
        kind, readers = self.words.kinds.get(name), self.words.readers
        if kind == "choice":
            example = next(iter(self.words.options[name]))
            raise self.place.mistake(f"'{name}' is a choice. Test it, as in: {name} is {example}")
        if kind == "table":
            raise self.place.mistake(f"'{name}' is a table. Look something up: {name}(roll)")
        if kind not in _ON_A_SHEET:
            for choice, options in self.words.options.items():
                if name in options:
                    raise self.place.mistake(f"'{name}' is an option. Write: {choice} is {name}")
            if advice := slips.for_name(name):
                raise self.place.mistake(f"There is no stat or number '{name}'. {advice}")
            known = [*self.words.all(*_ON_A_SHEET, "value"), *sorted(self.context.values)]
            raise self.place.mistake(unknown("stat or number", name, known))
        return self.whose(owner, name, lambda scope, person: readers[name](scope, person))

    def whose(self, owner: str | None, name: str, read: Reader) -> Reader:
        self.on_sheets.add(str(name))
        if owner is None and not self.context.bare_names:
            ways = " or ".join(f"{word}'s {name}" for word in self.context.people[:2])
            raise self.place.mistake(f"Whose {name} is meant here? Write {ways}.")
        role = self._role(owner) if owner else ""
        if not role or not self.context.people:
            return read
        return lambda scope, _: read(scope, who) if (who := scope.people.get(role)) else 0

    def tally(self, name: str) -> Reader:
        if "roll" not in self.context.values:
            raise self.place.mistake("No dice have fallen here. Put this after the rule's 'roll'.")
        self.values.add(name)
        self.words.tallies.add(name)
        return counted(name)

    def same_person(self, first: str, second: str) -> Reader:
        role = self._role(first)
        if self.words.kinds.get(second) == "effect":
            raise self.place.mistake(f"For an effect, write: {first} has {second}")
        for choice, options in self.words.options.items():
            if second in options:
                raise self.place.mistake(f"For an option, write: {first}'s {choice} is {second}")
        by_side = second in ("ally", "foe")
        other_role = "actor" if by_side else self._role(second)

        def read(scope: Scope, person: Person) -> int:
            one, other = scope.people.get(role), scope.people.get(other_role)
            if one is None or other is None:
                return 0
            if by_side and one.id != other.id:
                return int(_is_foe(scope, one, other.id) == (second == "foe"))
            return int(not by_side and one.id == other.id)

        return read

    def _role(self, word: str) -> str:
        role = role_of(word, self.context, self.place)
        self.roles.add(role)
        return role
