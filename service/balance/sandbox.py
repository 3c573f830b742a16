"""A duel between two sheets, held in memory."""

import random
from typing import Any

import msgspec

from engine import entering, order
from engine.dice import Dice
from engine.rulebook.model import Rulebook
from engine.rulebook.ruleset import BookRuleset
from engine.rulebook.state import BookSheet, BookState, BookTable
from engine.state import Avatar, Character, Fight
from engine.table import LedgerT, Table

FIRST, SECOND = "first", "second"

_State = tuple[dict[str, Character[BookSheet]], Fight[BookState] | None]
_DECODER = msgspec.json.Decoder(_State)


class QuickDice(Dice):
    def __init__(self, source: random.Random) -> None:
        self._source, self.thrown = source, 0

    def face(self, index: int, sides: int) -> int:
        self.thrown += 1
        return self._source.randint(1, sides)


class Sandbox:
    """The engine's `World`, with two characters and at most one fight."""

    def __init__(self, book: Rulebook) -> None:
        self._ruleset = BookRuleset("sandbox", book.title, lambda version: book)
        self._characters: dict[str, Character[BookSheet]] = {}
        self._fight: Fight[BookState] | None = None

    def seat(self, first: BookSheet, second: BookSheet) -> None:
        sheets = {FIRST: first, SECOND: second}
        self._characters = {key: Character(key, sheet) for key, sheet in sheets.items()}
        self._fight = None
        # A copy, so that the same sheets can fight again.
        self.load(self.save())

    def begin(self, dice: Dice) -> None:
        """FIRST is the challenger. Whatever the rulebook asks of a fighter is taken as met."""
        table = self.table(dice)
        fight = table.open_fight("")
        fight.fighters = [entering.enlist(table, key, key) for key in self._characters]
        order.start(table)

    def table(self, dice: Dice) -> BookTable:
        table = Table(self._ruleset, self, dice, now=0)
        if self._fight:
            table.sit(self._fight)
        return table

    def save(self) -> bytes:
        return msgspec.json.encode((self._characters, self._fight))

    def load(self, saved: bytes) -> None:
        self._characters, self._fight = _DECODER.decode(saved)

    def avatar(self, key: str) -> Avatar:
        return Avatar(key=key, username=key)

    def character(self, key: str) -> Character[BookSheet] | None:
        return self._characters.get(key)

    def fight(self, fight_id: str) -> Fight[BookState] | None:
        return self._fight

    def ledger(self, name: str, ledger_type: type[LedgerT]) -> LedgerT:
        return ledger_type()

    def ledger_names(self) -> list[str]:
        return []

    def new_fight_id(self) -> str:
        return "duel"

    def add_fight(self, fight: Fight[Any]) -> None:
        self._fight = fight
