"""Reading all of a realm at one moment, and replacing all of it in one step."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

from redis import RedisError

from engine.rules import MINUTE
from service.realm import Realm
from service.realm.entry import Entry
from service.store import held, layout, log, replaced
from service.store.codec import decode, encode
from service.store.contents import Contents, Documents
from service.store.realms import Store
from service.store.roster import batches
from service.store.scripts import NEVER_STORED, Script
from service.store.shelf import Shelf
from service.store.transaction import Conflict, Transaction, new_revision

_SNAPSHOT = Script("snapshot")
_STAGE = Script("stage")
_SWITCH = Script("switch")
_BATCH = 250
_STAGED_SECONDS = 10 * MINUTE
_LOCK = "kb:restoring"
# Enough to stage a very large realm. A crash blocks restores for no longer.
_LOCK_SECONDS = 2 * MINUTE
_SIZE_COMMANDS = {"HSET": "HLEN", "ZADD": "ZCARD", "RPUSH": "LLEN"}
# In the order that snapshot.lua and switch.lua expect.
_STRINGS = ("rev", "realm", layout.LAST_ENTRY)
# The keys that a restore builds besides the collections and their indexes, and what fills each.
_BOOKKEEPING = {
    **dict.fromkeys([layout.ENTRIES, layout.RECEIPTS, layout.HEADS, layout.UNDO], "HSET"),
    layout.HELD_SYSTEMS: "HSET",
    layout.ARCHIVED: "RPUSH",
}


def read(tx: Transaction, collections: Sequence[str]) -> Contents:
    """Raises Conflict if a restore or an erasure got in the way.

    It writes nothing to the store, so a backup can still be taken when the store is full.
    """
    keys = [tx.prefix + name for name in (*_STRINGS, layout.ARCHIVED, *collections)]
    revision, realm, last, archived, *flat = _SNAPSHOT(tx.client, keys, [])
    if revision != tx.revision:
        raise Conflict
    hashes = {name: _shelved(flat.pop(0)) for name in collections}
    # The log only grows, so it can be read in pieces that do not hold up play.
    entries = Shelf()
    entries.update(_entries(tx, max(last - layout.LOG_ENTRIES, 0) + 1, last))
    _forget_later_undos(tx, entries, last)
    if tx.client.get(tx.prefix + "rev") != revision:
        raise Conflict
    order = [fight_id.decode() for fight_id in archived]
    return Contents(decode(realm, Realm), hashes, order, entries.values(), tx.now)


def _shelved(flat: list[bytes]) -> Documents:
    shelf = Shelf()
    # No other thread runs during a sort, and sorting the fields alone is several times quicker.
    places = sorted(range(0, len(flat), 2), key=flat.__getitem__)
    shelf.update((flat[at].decode(), flat[at + 1]) for at in places)
    return shelf


def _entries(tx: Transaction, first: int, last: int) -> Iterator[tuple[str, bytes]]:
    for numbers in batches(range(first, last + 1), _BATCH):
        stored = tx.client.hmget(tx.prefix + layout.ENTRIES, list(numbers))
        for number, raw in zip(numbers, stored, strict=True):
            if raw:
                yield str(number), raw.partition(b"\n")[2]


def _forget_later_undos(tx: Transaction, entries: Documents, last: int) -> None:
    """Clear the marks of undos made after the sheets were read, so that log and sheets agree."""
    for _, raw in _entries(tx, last + 1, replaced.last_entry(tx)):
        receipt = decode(raw, Entry).events[0].facts.get("undoes")
        found = log.by_receipt(tx, receipt) if receipt else None
        if found and str(found.number) in entries:
            found.entry.undone = False
            entries[str(found.number)] = encode(found.entry)


def one_at_a_time(store: Store) -> AbstractContextManager[object]:
    """Held while restoring, so that two realms cannot both take up one backup's secrets."""
    lock: AbstractContextManager[object] = store.client.lock(
        _LOCK, _LOCK_SECONDS, blocking_timeout=_LOCK_SECONDS / 2, raise_on_release_error=False
    )
    return lock


def lasting_keys(collections: Iterable[str], indexes: Iterable[str]) -> dict[str, str]:
    """The name of each key that a restore replaces, and the command that fills it."""
    return dict.fromkeys(collections, "HSET") | dict.fromkeys(indexes, "ZADD") | _BOOKKEEPING


class _Staging:
    """The keys that a restore builds beside the live ones, a batch of rows at a time."""

    def __init__(self, tx: Transaction, commands: dict[str, str]) -> None:
        self.prefix = f"{tx.prefix}staged:{secrets.token_hex(6)}:"
        self.sizes = dict.fromkeys(commands, 0)
        self._client = tx.client
        self._commands = commands
        self._waiting: dict[str, list[tuple[Any, ...]]] = {name: [] for name in commands}

    def add(self, name: str, *row: Any) -> None:
        self._waiting[name].append(row)
        if len(self._waiting[name]) == _BATCH:
            self.send(name)

    def send(self, name: str) -> None:
        rows, command = self._waiting[name], self._commands[name]
        if rows:
            words = [word for row in rows for word in row]
            added = _STAGE(self._client, [self.prefix + name], [_STAGED_SECONDS, command, *words])
            self.sizes[name] += len(rows) if command == "RPUSH" else added
            rows.clear()


def replace(
    tx: Transaction,
    contents: Contents,
    indexes: Iterable[str],
    members: Iterable[tuple[str, str]],
    over_characters: bool,
    record: replaced.LastRestore,
    log_ends_at: int | None = None,
) -> None:
    """All or nothing. Raises Conflict, with nothing changed, if the realm is not as `tx` saw it.

    `members` fill the sorted sets in `indexes`. What is replaced is kept, under `record`. With
    `log_ends_at`, the copy that is kept already stays instead, provided that the realm's log still
    ends at that number.
    """
    commands = lasting_keys(contents.hashes, indexes)
    staging = _Staging(tx, commands)
    live, kept = tx.prefix, tx.prefix + replaced.COPY
    keys = [place + name for place in (live, kept) for name in _STRINGS]
    keys.append(live + replaced.RECORD)
    args: list[Any] = [tx.revision, new_revision(), encode(contents.realm), len(contents.entries)]
    args += replaced.switch_arguments(record, tx.now, log_ends_at)
    must_be_empty = [] if over_characters else map(layout.characters, contents.characters())
    guarded = set(must_be_empty)
    try:
        _stage_documents(staging, contents)
        _stage_log(staging, contents)
        for index, member in members:
            staging.add(index, 0, member)
        for name in sorted(commands, key=lambda name: name != layout.AVATARS):
            staging.send(name)
            keys += (staging.prefix + name, live + name, kept + name)
            args += (_SIZE_COMMANDS[commands[name]], staging.sizes[name], int(name in guarded))
        if not _SWITCH(tx.client, [*keys, live + NEVER_STORED], args):
            raise Conflict
    finally:
        with suppress(RedisError):
            tx.client.unlink(*(staging.prefix + name for name in commands))


def _stage_documents(staging: _Staging, contents: Contents) -> None:
    for name, documents in contents.hashes.items():
        for field, raw in documents.items():
            staging.add(name, field, raw)
    for system in contents.systems_with_data():
        if system not in held.UNLISTED:
            staging.add(layout.HELD_SYSTEMS, system, "")
    for fight_id in contents.archived:
        staging.add(layout.ARCHIVED, fight_id)


def _stage_log(staging: _Staging, contents: Contents) -> None:
    heads: dict[str, int] = {}
    for number, raw in enumerate(contents.entries, 1):
        entry = decode(raw, Entry)
        subjects = log.subjects_of(entry)
        header = " ".join([entry.receipt, *(f"{who}={heads.get(who, 0)}" for who in subjects)])
        heads |= dict.fromkeys(subjects, number)
        staging.add(layout.ENTRIES, number, header.encode() + b"\n" + raw)
        staging.add(layout.RECEIPTS, entry.receipt, number)
    for collection in (layout.AVATARS, layout.FIGHTS, layout.ARCHIVE):
        for who in contents.hashes[collection]:
            if who in heads:
                staging.add(layout.HEADS, who, heads[who])


def mailboxes(tx: Transaction, systems: Iterable[str]) -> list[str]:
    """Someone can have mail where they have no character, as staff do when a player pages them."""
    avatars = [key.decode() for key in tx.client.hkeys(tx.prefix + layout.AVATARS)]
    return [
        layout.mailbox(tx.realm.epoch, system, key)
        for system in held.systems(tx, systems)
        for key in {*avatars, *tx.realm.staff}
    ]


def drop_mailboxes(tx: Transaction, boxes: Sequence[str]) -> None:
    for batch in batches(boxes, _BATCH):
        tx.client.unlink(*(tx.prefix + box for box in batch))
