"""Documents by name in a temporary file, so that a whole realm need not fit in memory."""

import sqlite3
import tempfile
import weakref
from collections.abc import ItemsView, Iterator, MutableMapping, ValuesView
from typing import Any

# Anything smaller stays in memory. A restore's files are written to disk each time they have grown
# by this much. Left to the system they go in one lump, and Redis's next write waits behind it.
FLUSH_BYTES = 1024 * 1024
_PAGE = 100
_SET_UP = """
    PRAGMA journal_mode = OFF;
    PRAGMA cache_size = -512;
    PRAGMA locking_mode = EXCLUSIVE;
"""
_PUT = "INSERT INTO shelf VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET document = ?2"


class Shelf(MutableMapping[str, bytes]):
    """Keeps its order, as a dict does. On a full disk it raises OperationalError or OSError."""

    def __init__(self, is_brief: bool = False) -> None:
        """A brief one is gone in seconds, before the system would write it to disk at all."""
        self._is_brief = is_brief
        self._db = self._open(":memory:")
        self._db.execute("CREATE TABLE shelf (name TEXT UNIQUE, document BLOB)")
        self._is_on_disk = self._is_sorted = False
        self._unflushed = 0

    def _open(self, path: str) -> sqlite3.Connection:
        db = sqlite3.connect(path, check_same_thread=False)
        weakref.finalize(self, db.close)
        db.executescript(_SET_UP)
        db.execute(f"PRAGMA synchronous = {'OFF' if self._is_brief else 'FULL'}")
        return db

    def _flush(self) -> None:
        self._db.commit()
        self._unflushed = 0
        if not self._is_on_disk:
            # The file loses its name at once, so that a crash does not leave it behind.
            with tempfile.NamedTemporaryFile() as file:
                on_disk = self._open(file.name)
            self._db.backup(on_disk)
            self._db.close()
            self._db, self._is_on_disk = on_disk, True

    def __getitem__(self, name: str) -> bytes:
        row = self._db.execute("SELECT document FROM shelf WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise KeyError(name)
        return bytes(row[0])

    def __setitem__(self, name: str, document: bytes) -> None:
        self._db.execute(_PUT, (name, document))
        self._unflushed += len(name) + len(document)
        if self._unflushed > FLUSH_BYTES:
            self._flush()

    def __delitem__(self, name: str) -> None:
        if not self._db.execute("DELETE FROM shelf WHERE name = ?", (name,)).rowcount:
            raise KeyError(name)

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM shelf").fetchone()[0])

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self.pairs())

    def pairs(self) -> Iterator[tuple[str, bytes]]:
        """Read a page at a time, so that documents may be changed or deleted on the way."""
        order = "name" if self._is_sorted else "rowid"
        query = f"SELECT {order}, name, document FROM shelf WHERE {order} > ? ORDER BY 1 LIMIT ?"
        last = "" if self._is_sorted else 0
        while rows := self._db.execute(query, (last, _PAGE)).fetchall():
            last = rows[-1][0]
            yield from (row[1:] for row in rows)

    def sort(self) -> None:
        """From now on, give the documents in order of name."""
        self._is_sorted = True

    def items(self) -> ItemsView[str, bytes]:
        return _Items(self)

    def values(self) -> ValuesView[bytes]:
        return _Values(self)


class _Items(ItemsView[str, bytes]):
    _mapping: Any

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        yield from self._mapping.pairs()


class _Values(ValuesView[bytes]):
    _mapping: Any

    def __iter__(self) -> Iterator[bytes]:
        return (document for _, document in self._mapping.pairs())
