"""What a realm keeps around a restore: the state that it replaced, and a file awaiting a yes.

The replaced state is the realm's own keys, renamed by switch.lua, so the code that reads or
changes a realm works on it too. There is one copy per realm, no larger than the realm was.
"""

import secrets
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from msgspec import Struct, structs

from engine.rules import DAY, MINUTE
from service.realm import Realm
from service.store import layout
from service.store.codec import decode, encode
from service.store.realms import Revision, Store, UnknownRealm
from service.store.scripts import Client, Script
from service.store.transaction import Transaction

KEPT_SECONDS = 7 * DAY
# The copy outlives its record by this much, so that it cannot expire while a request reads it.
SPARE_SECONDS = 2 * MINUTE
UPLOAD_SECONDS = 30 * MINUTE
COPY = "replaced:"
RECORD = COPY + "record"
_UPLOAD = "upload"
_UPLOAD_PIECE_BYTES = 1024 * 1024
_STAGE = Script("stage")


class LastRestore(Struct):
    """The restore that made the copy."""

    time: int
    staff: str
    # The SHA-256 of its file. Empty if it took a restore back.
    file: str
    # The code of its preview, by which a second click on the same button is known.
    code: str
    # How things stood just after it, by which later play and key changes are noticed.
    last_entry: int
    withdrawals: int
    # The hashes of the admin tokens that it added.
    tokens: list[str]

    @property
    def until(self) -> int:
        return self.time + KEPT_SECONDS


def last_restore(tx: Transaction) -> LastRestore | None:
    """None if no copy is kept."""
    raw = tx.client.get(tx.prefix + RECORD)
    record = decode(raw, LastRestore) if raw else None
    return record if record and tx.now < record.until else None


def last_entry(tx: Transaction) -> int:
    return int(tx.client.get(tx.prefix + layout.LAST_ENTRY) or 0)


def systems_in_copy(tx: Transaction) -> list[str]:
    """The systems on the copy's own list of those that it holds data of."""
    return tx.fields(COPY + layout.HELD_SYSTEMS)


def discard(tx: Transaction, names: Iterable[str]) -> None:
    """Delete the copy with the commit. `names` are the realm's lasting keys."""
    for name in (*names, layout.LAST_ENTRY, "realm", "rev"):
        tx.write("UNLINK", COPY + name)
    tx.write("UNLINK", RECORD)


class CopyStore(Store):
    """A store in which a realm's name leads to its replaced state, which has `seconds` left."""

    def __init__(self, store: Store, seconds: int) -> None:
        super().__init__(store.client)
        self._seconds = seconds

    def realm(self, name: str) -> Revision:
        prefix = layout.prefix(name) + COPY
        tag, raw = self.client.mget(prefix + "rev", prefix + "realm")
        if tag is None:
            raise UnknownRealm(name)
        return Revision(decode(raw, Realm), tag)

    def open(self, revision: Revision, now: int) -> Transaction:
        tx = _CopyTransaction(self.client, revision.realm, revision.tag, now)
        tx.seconds = self._seconds + SPARE_SECONDS
        return tx


class _CopyTransaction(Transaction):
    seconds = KEPT_SECONDS

    def __init__(self, client: Client, realm: Realm, revision: bytes, now: int) -> None:
        super().__init__(client, realm, revision, now)
        self.prefix += COPY

    def post(self, box: str, time: int, text: str, size: int, seconds: int) -> None:
        """No HUD reads the copy, so it gets no mail or news."""

    def write(self, command: str, name: str, *args: object) -> None:
        if not name.startswith(layout.unread("")):
            super().write(command, name, *args)

    def commit(self) -> None:
        # A commit puts a lifetime on all that it writes only in a realm that expires.
        self.realm = structs.replace(self.realm, expires=self.now + self.seconds)
        super().commit()


def hold_upload(tx: Transaction, file: IO[bytes]) -> None:
    """Keep a file between its preview and its restore, in place of any earlier one.

    It is kept in the store, as a list of compressed pieces, since another machine may get the yes.
    """
    draft = f"{tx.prefix}staged:{secrets.token_hex(6)}:{_UPLOAD}"
    file.seek(0)
    try:
        for piece in iter(partial(file.read, _UPLOAD_PIECE_BYTES), b""):
            _STAGE(tx.client, [draft], [UPLOAD_SECONDS, "RPUSH", zlib.compress(piece, 1)])
        tx.client.rename(draft, tx.prefix + _UPLOAD)
    finally:
        tx.client.unlink(draft)


def upload(tx: Transaction) -> Iterator[bytes]:
    """The held file's pieces, if any. Check their digest: it may be replaced on the way."""
    key = tx.prefix + _UPLOAD
    for at in range(tx.client.llen(key)):
        if piece := tx.client.lindex(key, at):
            yield zlib.decompress(piece)


def drop_upload(tx: Transaction) -> None:
    tx.client.unlink(tx.prefix + _UPLOAD)


def switch_arguments(record: LastRestore, now: int, log_ends_at: int | None) -> list[object]:
    """What switch.lua needs to keep the copy. With `log_ends_at`, the earlier copy stays."""
    seconds = record.until - now
    earlier = "" if log_ends_at is None else log_ends_at
    return [encode(record), seconds, seconds + SPARE_SECONDS, earlier]
