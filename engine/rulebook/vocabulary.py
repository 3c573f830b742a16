"""The names that a rulebook has declared, and which of them make sense where."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.rulebook.mistakes import quoted, unknown
from engine.rulebook.scope import Formula, Reader
from engine.rulebook.source import Place

# An `on` rule has its own words for the two main roles, as nobody there need be acting or aiming.
ROLES = {
    "actor": "actor",
    "target": "target",
    "bearer": "actor",
    "other": "target",
    "giver": "giver",
    "chooser": "chooser",
}
ROLL_VALUES = frozenset({"roll", "face"})
AGAINST_VALUES = frozenset({"against", "against_face", "margin"})
FIGHT_VALUES = frozenset({"round", "allies", "foes"})
STEP_VALUES = frozenset({"amount", "dealt", "excess", "targets"})
VALUES = ROLL_VALUES | AGAINST_VALUES | FIGHT_VALUES | STEP_VALUES | {"share", "potency"}
# These two count the dice of a roll by their faces.
ALIKE, SHOWING = "alike", "showing"
FUNCTIONS = ("min", "max", "abs", SHOWING)
_GRAMMAR = "and or not no if then else is has between for with each every ally foe self everyone"
RESERVED = frozenset({*ROLES, *VALUES, *FUNCTIONS, *_GRAMMAR.split(), ALIKE, "xp"})
# Sheets are shown flat in the API and the roster, beside fields with these names.
_BESIDE_A_SHEET = frozenset(
    {"character", "name", "key", "username", "system", "active", "number", "avatar", "fight"}
    | {"afk", "banned", "region", "effects", "points", "forfeit_to"}
)


class Context(NamedTuple):
    """What a formula may use where it stands."""

    # Words of `ROLES`. With none, it is about one sheet.
    people: tuple[str, ...] = ()
    values: frozenset[str] = frozenset()
    dice: bool = False
    # False where a name alone could be either person's.
    bare_names: bool = True


class Bands(NamedTuple):
    """A table. A number past either end falls in the nearest band."""

    # Each band's lowest and highest number, rising, and what it gives: all numbers or all words.
    rows: tuple[tuple[int, int, int | str], ...]

    def look_up(self, number: int) -> int | str:
        for _, high, value in self.rows:
            if number <= high:
                return value
        return self.rows[-1][2]

    @property
    def gives_words(self) -> bool:
        return isinstance(self.rows[0][2], str)


@dataclass
class Vocabulary:
    # Everything that a formula can name: stat, number, pool, maximum, choice, table and so on.
    kinds: dict[str, str] = field(default_factory=lambda: {"xp": "count"})
    # Filled in once the whole file has been read, since effects and options change numbers.
    readers: dict[str, Reader] = field(default_factory=dict)
    # By choice, a reader for each option: 1 if it is picked.
    options: dict[str, dict[str, Reader]] = field(default_factory=dict)
    tables: dict[str, Bands] = field(default_factory=dict)
    actions: list[str] = field(default_factory=list)
    rolls: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    # The counts of dice that any formula reads, such as "alike".
    tallies: set[str] = field(default_factory=set)
    # Every formula so far, and whether it may throw dice.
    formulas: list[tuple[Formula, bool]] = field(default_factory=list)

    def declare(self, name: str, kind: str, place: Place) -> None:
        shown = kind in ("stat", "pool", "choice") and name in _BESIDE_A_SHEET
        if shown or name in RESERVED or re.match(r"d([0-9f]|$)", name):
            raise place.mistake(
                f"'{name}' already means something in every rulebook. Choose another name, such as "
                f"'my_{name}'. Its title can be what you like."
            )
        if name in self.kinds:
            raise place.mistake(
                f"'{name}' is already the name of the {self.kinds[name]} {name}. Rename one."
            )
        self.kinds[name] = kind

    def all(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def require(self, name: str, kind: str, place: Place) -> str:
        if self.kinds.get(name) != kind:
            raise place.mistake(unknown(kind, name, self.all(kind)))
        return name


def role_of(word: str, context: Context, place: Place) -> str:
    people = context.people or ("actor", "bearer")
    if word not in people:
        if word in ROLES:
            raise place.mistake(f"There is no '{word}' here. Name {' or '.join(people)}.")
        raise place.mistake(f"{quoted(word)} is nobody. Name {' or '.join(people)}.")
    return ROLES[word]
