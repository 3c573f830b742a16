"""Optimistic transactions: a commit writes only if nothing that was read has changed since."""

import secrets
import zlib
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from msgspec import Raw, Struct

from service import giving_way
from service.realm import Realm
from service.realm.entry import Entry
from service.store import layout
from service.store.codec import decode, encode
from service.store.scripts import NEVER_STORED, Client, Script

T = TypeVar("T")
# A collection and a field. An empty field means a key of its own, which expires.
Address = tuple[str, str]

_COMMIT = Script("commit")
# commit.lua knows these keys by their places. A commit's other keys follow them.
_FIRST_KEYS = (
    *("rev", NEVER_STORED, "tick", layout.LAST_ENTRY),
    *(layout.HEADS, layout.ENTRIES, layout.RECEIPTS, layout.UNDO),
    *(layout.WATCHERS, layout.CHANGED),
)
_FIRST_PLACES = {name: b"%d" % place for place, name in enumerate(_FIRST_KEYS, 1)}


class Conflict(Exception):
    """Something that was read has changed. Start again."""

    def __init__(self, queue: str = "") -> None:
        # Names what rivals are likely to be after, if that is known. See queues.py.
        self.queue = queue


class Change(Struct, array_like=True):
    """One document that an action changed, for undoing it."""

    collection: str
    field: str
    # The document before the action, or JSON null if the action created it.
    before: Raw
    after_fingerprint: int


def fingerprint(raw: bytes) -> int:
    return len(raw) << 32 | zlib.crc32(raw)


class Transaction:
    """Hands out documents to change in place, and writes back those that differ."""

    def __init__(self, client: Client, realm: Realm, revision: bytes, now: int) -> None:
        self.client = client
        self.realm = realm
        self.revision = revision
        self.now = now
        self.prefix = layout.prefix(realm.name)
        # The bytes of each document read so far. They are empty if it does not exist.
        self.stored: dict[Address, bytes] = {}
        self._documents: dict[Address, Any] = {}
        self._unchanged: dict[Address, bytes] = {}
        self._lifetimes: dict[Address, int] = {}
        self._steps: list[Any] = []
        self._key_places = _FIRST_PLACES.copy()
        self._edited_realm: Realm | None = None

    def again(self) -> "Transaction":
        """A transaction over the same reads, without this one's changes."""
        fresh = type(self)(self.client, self.realm, self.revision, self.now)
        fresh.stored = self.stored
        return fresh

    def forget_reads(self) -> None:
        """Free what has been read. For a long walk that changes nothing, such as an export."""
        giving_way.free(self.stored)

    def raw(self, collection: str, field: str) -> bytes:
        address = collection, field
        if address not in self.stored:
            key = self.prefix + collection
            value = self.client.hget(key, field) if field else self.client.get(key)
            self.stored[address] = value or b""
        return self.stored[address]

    def prefetch(self, collection: str, fields: Iterable[str]) -> None:
        """Read many documents in one round trip."""
        if missing := [field for field in fields if (collection, field) not in self.stored]:
            values = self.client.hmget(self.prefix + collection, missing)
            for field, value in zip(missing, values, strict=True):
                self.stored[collection, field] = value or b""

    def fields(self, collection: str) -> list[str]:
        """The names of all the documents in a collection. For small ones only."""
        return [name.decode() for name in self.client.hkeys(self.prefix + collection)]

    def get(
        self,
        collection: str,
        field: str,
        document_type: type[T],
        refresh: Callable[[T], None] | None = None,
    ) -> T | None:
        """A document to read or change. The commit fails if someone else changes it first.

        `refresh` brings it up to date on loading. That alone does not cause it to be written.
        """
        address = collection, field
        if address not in self._documents:
            raw = self.raw(collection, field)
            document = decode(raw, document_type) if raw else None
            if document is not None and refresh:
                refresh(document)
            self._documents[address] = document
            self._unchanged[address] = b"" if document is None else encode(document)
        found: T | None = self._documents[address]
        return found

    def get_or_blank(self, collection: str, field: str, document_type: type[T]) -> T:
        """Like `get`, with a default document that is stored only if it is changed."""
        document = self.get(collection, field, document_type)
        if document is None:
            document = self._documents[collection, field] = document_type()
            self._unchanged[collection, field] = encode(document)
        return document

    def peek(self, collection: str, field: str, document_type: type[T]) -> T | None:
        """A document to look at only: the commit goes ahead even if it changes meanwhile."""
        if (collection, field) in self._documents:
            return self.get(collection, field, document_type)
        raw = self.raw(collection, field)
        return decode(raw, document_type) if raw else None

    def put(self, collection: str, field: str, document: Any, *, new: bool = False) -> None:
        """Replace a document, or with None delete it. `new` skips reading the old value."""
        address = collection, field
        if new:
            self.stored.setdefault(address, b"")
        self._unchanged.setdefault(address, self.raw(collection, field))
        self._documents[address] = document

    def put_expiring(self, name: str, document: Any, seconds: int) -> None:
        """Store a document under a key of its own; read it with an empty field."""
        self.put(name, "", document)
        self._lifetimes[name, ""] = seconds

    def edit_realm(self) -> Realm:
        """A copy of the realm to change. Never change `self.realm`: other requests share it."""
        if self._edited_realm is None:
            self._edited_realm = decode(encode(self.realm), Realm)
        return self._edited_realm

    def write(self, command: str, name: str, *args: Any) -> None:
        """Queue a Redis command on just one of the realm's keys, to run in the commit.

        It must be unable to fail, because Redis does not roll back the writes before it.
        """
        self._steps += (len(args) + 2, command, self._place(name), *args)

    def _place(self, name: str) -> bytes:
        """Declare a key to the commit, and return its place among the script's KEYS."""
        places = self._key_places
        return places.get(name) or places.setdefault(name, b"%d" % (len(places) + 1))

    def post(self, box: str, time: int, text: str, size: int, seconds: int) -> None:
        self._steps += ("post", self._place(box), f"{time} {text}", size, seconds)

    def archive(self, fight_id: str) -> None:
        """Move a finished fight out of the list of those under way."""
        self.put(layout.ARCHIVE, fight_id, self._documents[layout.FIGHTS, fight_id], new=True)
        self.put(layout.FIGHTS, fight_id, None)
        size = layout.THROWAWAY_ARCHIVED_FIGHTS if self.realm.expires else layout.ARCHIVED_FIGHTS
        self._steps += ("archive", self._place(layout.ARCHIVED), self._place(layout.ARCHIVE))
        self._steps += (fight_id, size)

    def log(self, entry: Entry, subjects: Iterable[str], undoable: bool) -> None:
        """Add an entry, to be found under each avatar or fight in `subjects`. Call this last."""
        changes = [
            Change(*address, Raw(self.stored[address] or b"null"), fingerprint(after))
            for address, after in (self._changed() if undoable else ())
            if layout.is_play(address[0])
        ]
        size = layout.THROWAWAY_LOG_ENTRIES if self.realm.expires else layout.LOG_ENTRIES
        undo = encode(changes) if changes else b""
        self._steps += ("log", entry.receipt, encode(entry), undo, " ".join(subjects), size)
        self._steps.append(min(size, layout.UNDO_ENTRIES))

    def _changed(self) -> list[tuple[Address, bytes]]:
        return [
            (address, after)
            for address, document in self._documents.items()
            if (after := b"" if document is None else encode(document)) != self._unchanged[address]
        ]

    def has_changes(self) -> bool:
        return bool(self._steps or self._edited_realm or self._changed())

    def commit(self) -> None:
        """Write everything, or write nothing and raise Conflict if what was read has changed."""
        changed = self._changed()
        if not (changed or self._steps or self._edited_realm):
            return
        lifetime = max(self.realm.expires - self.now, 1) if self.realm.expires else 0
        args: list[Any] = []
        for address in self._documents:
            args += (b"same", self._place(address[0]), address[1], self.stored[address])
        for address, after in changed:
            command = self._storing(address, after)
            args += (len(command), *command)
        if self._edited_realm:
            self.write("SET", "realm", encode(self._edited_realm))
            self.write("SET", "rev", new_revision())
        keys = [self.prefix + name for name in self._key_places]
        if not _COMMIT(self.client, keys, [self.revision, lifetime, *args, *self._steps]):
            raise Conflict(self.queue())

    def queue(self) -> str:
        """Names the first fight that has been read, or else a ledger. Empty if there is neither."""
        for shared in (layout.FIGHTS, layout.ledgers("")):
            for collection, field in self.stored:
                if collection.startswith(shared):
                    return f"{self.prefix}{collection} {field}"
        return ""

    def _storing(self, address: Address, after: bytes) -> tuple[Any, ...]:
        collection, field = address
        key = self._place(collection)
        if field:
            return (b"HSET", key, field, after) if after else (b"HDEL", key, field)
        if after:
            return b"SETEX", key, self._lifetimes[address], after
        return b"DEL", key


def new_revision() -> str:
    return secrets.token_hex(8)
