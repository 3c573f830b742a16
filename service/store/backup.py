"""Reading all of a realm at one moment, and replacing all of it in one step."""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator, MutableMapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from msgspec import structs
from redis import RedisError, ResponseError

from engine.rules import MINUTE
from service.realm import Realm
from service.realm.entry import Entry
from service.store import held, layout, log, replaced, roster
from service.store.codec import decode, encode
from service.store.contents import Contents, Documents
from service.store.roster import batches
from service.store.scripts import NEVER_STORED, Script
from service.store.shelf import Shelf
from service.store.transaction import Conflict, Transaction, new_revision
from service.store.watching import Watch

T = TypeVar("T")

_SNAPSHOT = Script("snapshot")
_STAGE = Script("stage")
_SWITCH = Script("switch")
_BATCH = 250
# Redis reads this many documents in about 5 ms, for which every click waits.
_MOST_IN_ONE_STEP = 2000
_ACTIONS = re.compile(rb'"actions":(\d+)')
_STAGED_SECONDS = 10 * MINUTE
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
    """Raises Conflict if a restore, an erasure or a change of server got in the way."""
    (revision, realm, last, archived), hashes = _at_one_moment(tx, collections)
    if revision != tx.revision:
        raise Conflict
    # The log only grows, so it can be read in pieces that do not hold up play.
    entries = Shelf(is_brief=True)
    entries.update(_entries(tx, max(last - layout.LOG_ENTRIES, 0) + 1, last))
    _forget_later_undos(tx, entries, last)
    if tx.client.get(tx.prefix + "rev") != revision:
        raise Conflict
    order = [fight_id.decode() for fight_id in archived]
    return Contents(decode(realm, Realm), hashes, order, entries.values(), tx.now)


def _at_one_moment(
    tx: Transaction, collections: Sequence[str]
) -> tuple[list[Any], dict[str, Documents]]:
    """The first four values of snapshot.lua, and the collections as they were at that moment.

    A large realm is read in pieces, and the script then gives only what play changed meanwhile.
    """
    shelves = {name: Shelf(is_brief=True) for name in collections}
    found = None
    with Watch(tx) as watch:
        if sum(roster.size(tx, name) for name in collections) > _MOST_IN_ONE_STEP:
            # A full store refuses the watch, but must still give a backup.
            with suppress(ResponseError):
                watch.begin(collections)
                for name, shelf in shelves.items():
                    shelf.update(roster.documents(tx, name))
                found = _snapshot(tx, watch, collections, watch.token)
    if found is None:
        shelves = {name: Shelf(is_brief=True) for name in collections}
        found = _snapshot(tx, watch, collections, "")
    for shelf, (size, flat) in zip(shelves.values(), found[4:], strict=True):
        _bring_up_to_date(shelf, size, flat, bytes)
        shelf.sort()
    return found[:4], dict(shelves)


def _snapshot(tx: Transaction, watch: Watch, collections: Sequence[str], token: str) -> Any:
    names = (*_STRINGS, layout.ARCHIVED, *collections)
    return _SNAPSHOT(tx.client, watch.keys + [tx.prefix + name for name in names], [token])


def _bring_up_to_date(
    scanned: MutableMapping[str, T], size: int, flat: list[bytes], keep: Callable[[bytes], T]
) -> None:
    """Add what snapshot.lua gave for one hash. Raises Conflict if documents are still missing.

    A scan skips some when another server takes the realm over midway, as in a reshard or failover.
    """
    for field, raw in zip(flat[::2], flat[1::2], strict=True):
        if raw:
            scanned[field.decode()] = keep(raw)
        else:
            scanned.pop(field.decode(), None)
    if len(scanned) != size:
        raise Conflict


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
    must_be_empty = [] if over_characters else map(layout.characters, contents.characters())
    guarded = set(must_be_empty)
    try:
        _stage_documents(staging, contents)
        _stage_log(staging, contents)
        for index, member in members:
            staging.add(index, 0, member)
        with Watch(tx) as watch:
            watch.begin([layout.AVATARS])
            first_count = _stage_avatars(tx, staging, contents, _present_counts(tx, watch))
            # switch.lua puts the count in the token's place, once it has seen who acted last.
            realm = encode(structs.replace(contents.realm, first_count=watch.token))
            keys += (live + replaced.RECORD, *watch.keys)
            args: list[Any] = [tx.revision, new_revision(), realm, len(contents.entries)]
            args += replaced.switch_arguments(record, tx.now, log_ends_at)
            args += (watch.token, first_count)
            for name in sorted(commands, key=lambda name: name != layout.AVATARS):
                staging.send(name)
                keys += (staging.prefix + name, live + name, kept + name)
                args += (_SIZE_COMMANDS[commands[name]], staging.sizes[name], int(name in guarded))
            if not _SWITCH(tx.client, [*keys, live + NEVER_STORED], args):
                raise Conflict
    finally:
        with suppress(RedisError):
            tx.client.unlink(*(staging.prefix + name for name in commands))


def _present_counts(tx: Transaction, watch: Watch) -> dict[str, int]:
    """Each avatar's count of actions."""
    counts = {key: _actions_in(raw) for key, raw in roster.documents(tx, layout.AVATARS)}
    found = _snapshot(tx, watch, [layout.AVATARS], watch.token)
    if found is None:
        raise Conflict
    size, flat = found[4]
    _bring_up_to_date(counts, size, flat, _actions_in)
    return counts


def _stage_avatars(
    tx: Transaction, staging: _Staging, contents: Contents, counts: dict[str, int]
) -> int:
    """Stage them with no count of actions lowered, and return the realm's new `first_count`.

    The count helps to seed an avatar's dice, so lowering it would repeat rolls that the player has
    seen. The realm's `first_count` is at least the count of every avatar that has been removed.
    """
    for key, raw in contents.hashes[layout.AVATARS].items():
        least = max(_actions_in(raw), counts.pop(key, tx.realm.first_count))
        staging.add(layout.AVATARS, key, _ACTIONS.sub(b'"actions":%d' % least, raw, count=1))
    return max(contents.realm.first_count, tx.realm.first_count, *counts.values())


def _actions_in(avatar: bytes) -> int:
    """Found without decoding, so that a restore can replace a damaged document."""
    found = _ACTIONS.search(avatar)
    return int(found[1]) if found else 0


def _stage_documents(staging: _Staging, contents: Contents) -> None:
    for name, documents in contents.hashes.items():
        if name != layout.AVATARS:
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
        for key in {*avatars, *tx.realm.staff, *tx.realm.gms}
    ]


def drop_mailboxes(tx: Transaction, boxes: Sequence[str]) -> None:
    for batch in batches(boxes, _BATCH):
        tx.client.unlink(*(tx.prefix + box for box in batch))
