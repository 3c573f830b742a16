"""Renaming a faction that sheets name, as those of RPCSS do. The documents are plain JSON."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

import msgspec

from service.store import erase as records
from service.store import layout, roster
from service.store.codec import encode
from service.store.transaction import Transaction

# What a sheet takes, less room for a number that keeps two factions apart.
_MAX_NAME = 36


def names(tx: Transaction, system: str) -> list[str]:
    """With those that have lost their last member, whose ledgers remain."""
    ledgers = (msgspec.json.decode(raw) for _, raw in roster.documents(tx, layout.ledgers(system)))
    found = [*(ledger.get("name", "") for ledger in ledgers), *_members(tx, system)]
    return sorted({name.casefold(): name for name in found if name}.values())


def _members(tx: Transaction, system: str) -> dict[str, set[str]]:
    """By faction, the avatars who have a character in it."""
    found: dict[str, set[str]] = {}
    for key, raw in roster.documents(tx, layout.characters(system)):
        if b'"faction":"' in raw:
            for sheet in _sheets_in_factions(msgspec.json.decode(raw)):
                found.setdefault(sheet["faction"], set()).add(key)
    return found


def rename(tx: Transaction, system: str, old: str, wanted: str) -> None:
    """The sheets and the ledger change in one commit, so that everyone keeps their post."""
    ledgers, sheets = layout.ledgers(system), layout.characters(system)
    taken, wanted = {name.casefold() for name in names(tx, system)}, wanted[:_MAX_NAME].rstrip()
    choices = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    new = next(name for name in choices if name.casefold() not in taken)
    keys = {key for name, own in _members(tx, system).items() if _is_same(name, old) for key in own}
    tx.prefetch(sheets, keys)
    for key in keys:
        records.rewrite(tx, sheets, key, partial(_moved, old=old, new=new))
    if ledger := tx.raw(ledgers, old.casefold()):
        renamed = encode(msgspec.json.decode(ledger) | {"name": new})
        tx.put(ledgers, old.casefold(), None)
        tx.put(ledgers, new.casefold(), msgspec.Raw(renamed))


def _is_same(name: str, other: str) -> bool:
    return name.casefold() == other.casefold()


def _moved(raw: bytes, old: str, new: str) -> bytes:
    character = msgspec.json.decode(raw)
    for sheet in _sheets_in_factions(character):
        if _is_same(sheet["faction"], old):
            sheet["faction"] = new
    return encode(character)


def _sheets_in_factions(character: dict[str, Any]) -> Iterator[dict[str, Any]]:
    sheets = (each["sheet"] for each in (character, *character.get("others", ())))
    return (sheet for sheet in sheets if isinstance(sheet.get("faction"), str))
