"""Reading all of a realm at one moment, and replacing all of it in one step."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any

from redis import RedisError

from engine.rules import MINUTE
from engine.state import Avatar
from service.realm import Realm
from service.realm.entry import Entry
from service.store import directory, held, layout, log, replaced
from service.store.codec import decode, encode
from service.store.realms import Store
from service.store.roster import batches
from service.store.scripts import Script
from service.store.transaction import Conflict, Transaction, new_revision

_SNAPSHOT = Script("snapshot")
_STAGE = Script("stage")
_SWITCH = Script("switch")
_BATCH = 500
_STAGED_SECONDS = 10 * MINUTE
_LOCK = "kb:restoring"
# As long as a request may last, so that a crash blocks restores for no longer.
_LOCK_SECONDS = 2 * MINUTE
_SIZE_COMMANDS = {"HSET": "HLEN", "ZADD": "ZCARD", "RPUSH": "LLEN"}


@dataclass
class Contents:
    """All that a realm keeps, less what can be rebuilt and what expires."""

    realm: Realm
    # Stored documents, by collection and field.
    hashes: dict[str, dict[str, bytes]]
    # Finished fights' ids and the log's entries, both oldest first.
    archived: list[str]
    entries: list[bytes]
    taken: int = 0

    def characters(self) -> dict[str, dict[str, bytes]]:
        """The stored characters, by system."""
        start = layout.characters("")
        return {
            name.removeprefix(start): documents
            for name, documents in self.hashes.items()
            if name.startswith(start)
        }

    def include(self, systems: Iterable[str]) -> None:
        """Give these systems their collections, where they have none."""
        for name in collections(systems):
            self.hashes.setdefault(name, {})

    def systems_with_data(self) -> list[str]:
        found = self.characters().items()
        return [name for name, sheets in found if sheets or self.hashes[layout.ledgers(name)]]


class _ContentsClient:
    """Stands in for Redis, with the commands by which a transaction reads documents."""

    def __init__(self, contents: Contents) -> None:
        self._hashes = contents.hashes
        self._prefix = layout.prefix(contents.realm.name)

    def _hash(self, key: str) -> dict[str, bytes]:
        return self._hashes.get(key.removeprefix(self._prefix), {})

    def get(self, key: str) -> None:
        return None

    def hget(self, key: str, field: str) -> bytes | None:
        return self._hash(key).get(field)

    def hmget(self, key: str, fields: list[str]) -> list[bytes | None]:
        return [self.hget(key, field) for field in fields]

    def hkeys(self, key: str) -> list[bytes]:
        return [field.encode() for field in self._hash(key)]


def reading(contents: Contents, now: int) -> Transaction:
    """A transaction that sees these contents alone, and cannot be committed."""
    return Transaction(_ContentsClient(contents), contents.realm, b"", now)


def collections(systems: Iterable[str]) -> list[str]:
    own = [name(system) for system in systems for name in (layout.characters, layout.ledgers)]
    return [layout.AVATARS, layout.REGIONS, layout.FIGHTS, layout.ARCHIVE, *own]


def read(tx: Transaction, systems: Iterable[str]) -> Contents:
    """With the data of the loaded `systems`, and of any other that the realm holds.

    Raises Conflict if a restore or an erasure got in the way.
    """
    names = collections(held.systems(tx, systems))
    revision, realm, last, archived, *flat = _SNAPSHOT(tx.client, [tx.prefix + "rev"], names)
    hashes = {
        name: dict(sorted(zip(map(bytes.decode, pairs[::2]), pairs[1::2], strict=True)))
        for name, pairs in zip(names, flat, strict=True)
    }
    # The log only grows, so it can be read in pieces that do not hold up play.
    entries = dict(_entries(tx, max(last - layout.LOG_ENTRIES, 0) + 1, last))
    _forget_later_undos(tx, entries, last)
    if tx.client.get(tx.prefix + "rev") != revision:
        raise Conflict
    order = [fight_id.decode() for fight_id in archived]
    return Contents(decode(realm, Realm), hashes, order, list(entries.values()), tx.now)


def _entries(tx: Transaction, first: int, last: int) -> Iterator[tuple[int, bytes]]:
    for numbers in batches(range(first, last + 1), _BATCH):
        stored = tx.client.hmget(tx.prefix + layout.ENTRIES, list(numbers))
        for number, raw in zip(numbers, stored, strict=True):
            if raw:
                yield number, raw.partition(b"\n")[2]


def _forget_later_undos(tx: Transaction, entries: dict[int, bytes], last: int) -> None:
    """Clear the marks of undos made after the sheets were read, so that log and sheets agree."""
    newest = int(tx.client.get(tx.prefix + layout.LAST_ENTRY) or 0)
    for _, raw in _entries(tx, last + 1, newest):
        receipt = decode(raw, Entry).events[0].facts.get("undoes")
        if (found := log.by_receipt(tx, receipt) if receipt else None) and found.number in entries:
            found.entry.undone = False
            entries[found.number] = encode(found.entry)


def one_at_a_time(store: Store) -> AbstractContextManager[object]:
    """Held while restoring, so that two realms cannot both take up one backup's secrets."""
    lock: AbstractContextManager[object] = store.client.lock(
        _LOCK, _LOCK_SECONDS, blocking_timeout=_LOCK_SECONDS / 2, raise_on_release_error=False
    )
    return lock


def replace(
    tx: Transaction,
    contents: Contents,
    over_characters: bool,
    record: replaced.LastRestore,
    log_ends_at: int | None = None,
) -> None:
    """All or nothing. Raises Conflict, with nothing changed, if the realm is not as `tx` saw it.

    What is replaced is kept, under `record`. With `log_ends_at`, the copy that is kept already
    stays instead, provided that the realm's log still ends at that number.
    """
    # A system that the new contents lack must not linger, in the realm or in the earlier copy.
    contents.include(held.systems(tx, replaced.systems_in_copy(tx)))
    keys = _keys(contents)
    staged = f"staged:{secrets.token_hex(6)}:"
    try:
        for name, (command, rows) in keys.items():
            for batch in batches(rows, _BATCH):
                words = [word for row in batch for word in row]
                _STAGE(tx.client, [tx.prefix + staged + name], [_STAGED_SECONDS, command, *words])
        args: list[Any] = [tx.revision, new_revision(), encode(contents.realm), staged]
        args += (len(contents.entries), int(over_characters))
        args += replaced.switch_arguments(record, tx.now, log_ends_at)
        for name, (command, rows) in keys.items():
            args += (name, _SIZE_COMMANDS[command], len(rows))
        if not _SWITCH(tx.client, [tx.prefix + "rev"], args):
            raise Conflict
    finally:
        with suppress(RedisError):
            tx.client.unlink(*(tx.prefix + staged + name for name in keys))


def lasting_keys(systems: Iterable[str]) -> list[str]:
    """The names of the keys that a restore replaces."""
    blank = Realm(name="", epoch="", keys={}, dice_secret="")
    return list(_keys(Contents(blank, {name: {} for name in collections(systems)}, [], [])))


def _keys(contents: Contents) -> dict[str, tuple[str, list[tuple[Any, ...]]]]:
    """Each of the realm's lasting keys, with the command and the rows that fill it."""
    hashes: dict[str, dict[Any, Any]] = {**contents.hashes, **_log(contents), layout.UNDO: {}}
    keys: dict[str, tuple[str, list[tuple[Any, ...]]]] = {
        name: ("HSET", list(documents.items())) for name, documents in hashes.items()
    }
    listed = [name for name in contents.systems_with_data() if name not in held.UNLISTED]
    keys[layout.HELD_SYSTEMS] = "HSET", [(name, "") for name in listed]
    keys[layout.ARCHIVED] = "RPUSH", [(fight_id,) for fight_id in contents.archived]
    keys[layout.USERNAMES], keys[layout.DISPLAY_NAMES] = ("ZADD", []), ("ZADD", [])
    for raw in contents.hashes[layout.AVATARS].values():
        for index, member in directory.name_entries(decode(raw, Avatar)):
            keys[index][1].append((0, member))
    return keys


def _log(contents: Contents) -> dict[str, dict[Any, Any]]:
    entries, receipts = {}, {}
    heads: dict[str, int] = {}
    for number, raw in enumerate(contents.entries, 1):
        entry = decode(raw, Entry)
        subjects = log.subjects_of(entry)
        header = " ".join([entry.receipt, *(f"{who}={heads.get(who, 0)}" for who in subjects)])
        heads |= dict.fromkeys(subjects, number)
        entries[number], receipts[entry.receipt] = header.encode() + b"\n" + raw, number
    kept = [contents.hashes[name] for name in (layout.AVATARS, layout.FIGHTS, layout.ARCHIVE)]
    heads = {who: number for who, number in heads.items() if any(who in each for each in kept)}
    return {layout.ENTRIES: entries, layout.RECEIPTS: receipts, layout.HEADS: heads}


def mailboxes(tx: Transaction, systems: Iterable[str]) -> list[str]:
    return [
        layout.mailbox(tx.realm.epoch, system, key.decode())
        for system in held.systems(tx, systems)
        for key in tx.client.hkeys(tx.prefix + layout.characters(system))
    ]


def drop_mailboxes(tx: Transaction, boxes: Sequence[str]) -> None:
    for batch in batches(boxes, _BATCH):
        tx.client.unlink(*(tx.prefix + box for box in batch))
