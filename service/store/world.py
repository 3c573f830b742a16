"""The engine's view of one system in one realm, backed by a transaction."""

import secrets
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from engine import pacing
from engine.state import Avatar, Character, Fight
from engine.table import LedgerT, Ruleset
from service.store import held, layout, roster
from service.store.codec import is_current
from service.store.transaction import Transaction

AnyRuleset = Ruleset[Any, Any, Any]

_CACHED_SYSTEMS = 256


class Overdue(Exception):
    """A fight was read that time has changed. That is committed on its own before going on."""

    def __init__(self, system: str, fight_id: str) -> None:
        self.system = system
        self.fight_id = fight_id


@lru_cache(maxsize=_CACHED_SYSTEMS)
def character_type(ruleset: AnyRuleset) -> type[Character[Any]]:
    return Character[ruleset.sheet_type]  # type: ignore[name-defined]


@lru_cache(maxsize=_CACHED_SYSTEMS)
def fight_type(ruleset: AnyRuleset) -> type[Fight[Any]]:
    return Fight[ruleset.state_type]  # type: ignore[name-defined]


def stored_fights(tx: Transaction) -> Iterator[tuple[str, bytes]]:
    """Each fight under way, as stored. The transaction will not need to read it again."""
    for fight_id, raw in dict(roster.documents(tx, layout.FIGHTS)).items():
        tx.stored[layout.FIGHTS, fight_id] = raw
        yield fight_id, raw


def unlist_finished(tx: Transaction, fight_id: str) -> None:
    """Take a fight that is under way again off the list of finished ones."""
    tx.write("LREM", layout.ARCHIVED, -1, fight_id)


def unlink_from_log(tx: Transaction, fight_id: str) -> None:
    """Forget where the log entries of a deleted fight begin."""
    tx.write("HDEL", layout.HEADS, fight_id)


class StoredWorld:
    def __init__(self, tx: Transaction, ruleset: AnyRuleset, catching_up: bool = False) -> None:
        self._tx = tx
        self._ruleset = ruleset
        self._catching_up = catching_up
        self._characters = layout.characters(ruleset.name)
        self.rule_changes = tx.realm.rule_changes(ruleset.name)
        self.common, self.rules = ruleset.rules_under(self.rule_changes)

    def avatar(self, key: str) -> Avatar | None:
        # An empty field would mean the whole hash. News of a vacant post has no target.
        return self._tx.peek(layout.AVATARS, key, Avatar) if key else None

    def character(self, key: str) -> Character[Any] | None:
        return self._tx.get(self._characters, key, character_type(self._ruleset), self._refresh)

    def _refresh(self, character: Character[Any]) -> None:
        self._ruleset.refresh(character, self.rules, self._tx.now)

    def ensure_character(self, key: str) -> Character[Any]:
        character = self.character(key)
        if self._ruleset.name not in held.UNLISTED:
            self._list_system(key)
        if character is None:
            character = Character(avatar=key, sheet=self._ruleset.new_sheet(self.rules))
            self._tx.put(self._characters, key, character)
        return character

    def _list_system(self, key: str) -> None:
        """A character that is new, or older than the list, may be its system's first."""
        stored = self._tx.raw(self._characters, key)
        if not (stored and is_current(stored)):
            held.note(self._tx, self._ruleset.name)

    def fight(self, fight_id: str) -> Fight[Any] | None:
        ruleset = self._ruleset
        fight = self._tx.get(layout.FIGHTS, fight_id, fight_type(ruleset))
        if fight and not self._catching_up:
            lapse = pacing.lapse_under(ruleset, fight)
            if lapse and lapse[0] <= self._tx.now:
                raise Overdue(ruleset.name, fight_id)
        return fight

    def ledger(self, name: str, ledger_type: type[LedgerT]) -> LedgerT:
        return self._tx.get_or_blank(layout.ledgers(self._ruleset.name), name, ledger_type)

    def ledger_names(self) -> list[str]:
        return self._tx.fields(layout.ledgers(self._ruleset.name))

    def new_fight_id(self) -> str:
        return secrets.token_hex(10)

    def add_fight(self, fight: Fight[Any]) -> None:
        self._tx.put(layout.FIGHTS, fight.id, fight, new=True)
