"""What each row of a roster asks for: whose character, in which system, with which values."""

from collections import defaultdict
from typing import Any, NamedTuple

from engine.cast import MAX_XP
from engine.refusal import Refusal
from engine.state import Avatar
from service import catalogue
from service.operations import expected, sheet_edits
from service.operations.rosters.spreadsheet import Roster, Row, column_key, value_of
from service.play import character_names
from service.play.system import AnySystem
from service.store.transaction import Transaction
from service.text import STAND_IN_START, clean, clip, is_key, mentions_as_keys, username_of
from service.text.validation import Whole

# The columns that say which character a row is about, and `xp`, which every character has.
OWN_COLUMNS = frozenset({"key", "username", "system", "character", "xp"})
_XP = Whole(0, MAX_XP)
_FOOTERS = ("total", "totals", "sum", "average")


class Wanted(NamedTuple):
    row: int
    key: str
    username: str
    system: AnySystem
    character: str
    values: dict[str, Any]
    xp: int | None
    # From an export. It tells whether the row's `hp` goes with the sheet as it is now.
    max_hp: str


class RowReader:
    def __init__(self, tx: Transaction, roster: Roster, avatars: list[Avatar], system: str) -> None:
        self._roster = roster
        self._systems = catalogue.systems(tx)
        self._usual = self._system(system) if system.strip() else None
        if self._usual is None and "system" not in roster.headings:
            raise Refusal(
                "bad_roster",
                "Nothing was loaded. The file has no system column, so say which system it is "
                f"for: {', '.join(self._systems)}.",
            )
        self._known = {avatar.key for avatar in avatars}
        self._keys: dict[str, list[str]] = defaultdict(list)
        for avatar in avatars:
            self._keys[avatar.username].append(avatar.key)
        for row in roster.rows:
            # A row that gives both tells the key of the rows that give only the username.
            key, username = self._given(row)
            if key and username and key not in self._known and not self._real_keys(username):
                self._keys[username] = [key]
        # For each system met, its sheet's fields by `column_key`.
        self.fields: dict[AnySystem, dict[str, tuple[str, Any]]] = {}

    def _system(self, text: str) -> AnySystem:
        return catalogue.named(self._systems, text)

    def _real_keys(self, username: str) -> list[str]:
        return [key for key in self._keys.get(username, ()) if not key.startswith(STAND_IN_START)]

    @staticmethod
    def _given(row: Row) -> tuple[str, str]:
        key = mentions_as_keys(row.cells.get("key", "")).lower()
        username = username_of(row.cells.get("username", "").replace("’", "'"))
        if is_key(username) and not key:
            return username, ""
        # An export has stand-in keys for those who are expected. They may have come since.
        return "" if key.startswith(STAND_IN_START) else key, username

    def _who(self, row: Row) -> tuple[str, str]:
        key, username = self._given(row)
        keys = self._real_keys(username) if username else []
        if key and not is_key(key):
            problem = f"'{clip(clean(key), 60)}' is not an avatar key."
        elif key and keys and key not in keys:
            problem = f"The username {username} goes with another key, {keys[0]}. Keep one of them."
        elif key in self._known:
            return key, username
        elif not (key or username):
            problem = "It has no username or key."
        elif len(keys) > 1 and not key:
            problem = f"Several avatars have been called {username}. Give a key."
        elif key or keys:
            return key or keys[0], username
        elif not expected.USERNAME.fullmatch(username) or username in _FOOTERS:
            typed = clip(clean(row.cells["username"]), 60)
            problem = f"'{typed}' is not a username, such as bob.smith. A display name will not do."
        else:
            return expected.stand_in_key(username), username
        raise Refusal("bad_value", problem)

    def _fields_of(self, system: AnySystem) -> dict[str, tuple[str, Any]]:
        if system not in self.fields:
            known = system.sheet_schema().load_fields
            labels = {column_key(sheet_edits.label(system, name)): name for name in known}
            names = labels | {column_key(name): name for name in known}
            self.fields[system] = {
                key: (name, known[name]) for key, name in names.items() if key not in OWN_COLUMNS
            }
        return self.fields[system]

    def read(self, row: Row) -> Wanted:
        if row.problem:
            raise Refusal("bad_value", row.problem)
        cells, separator = row.cells, self._roster.separator
        key, username = self._who(row)
        system = self._system(cells["system"]) if "system" in cells else self._usual
        if system is None:
            raise Refusal("bad_value", "It names no system.")
        typed = {
            name: value_of(field, cells[column], separator)
            for column, (name, field) in self._fields_of(system).items()
            if column in cells
        }
        name = character_names.read_name(cells["character"]) if "character" in cells else ""
        xp = self._xp(cells["xp"]) if "xp" in cells else None
        values = sheet_edits.load(system, typed)
        return Wanted(row.number, key, username, system, name, values, xp, cells.get("maxhp", ""))

    def _xp(self, cell: str) -> int:
        text = value_of(_XP, cell, self._roster.separator).removeprefix("+")
        if not (text.isdecimal() and len(text) <= len(str(MAX_XP))):
            raise Refusal("bad_value", f"XP must be a whole number from 0 to {MAX_XP:,}.")
        return int(text)
