"""Documents by name in a temporary file, so that a whole realm need not fit in memory."""

import sqlite3
import weakref
from collections.abc import ItemsView, Iterator, MutableMapping, ValuesView
from typing import Any

_PAGE = 100
_SET_UP = """
    PRAGMA journal_mode = OFF;
    PRAGMA cache_size = -512;
    CREATE TABLE shelf (name TEXT UNIQUE, document BLOB);
"""
_SORT = """
    ALTER TABLE shelf RENAME TO unsorted;
    CREATE TABLE shelf (name TEXT UNIQUE, document BLOB);
    INSERT INTO shelf SELECT name, document FROM unsorted ORDER BY name;
    DROP TABLE unsorted;
"""
_PUT = "INSERT INTO shelf VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET document = ?2"


class Shelf(MutableMapping[str, bytes]):
    """Keeps its order, as a dict does. Raises sqlite3.OperationalError if the disk is full."""

    def __init__(self) -> None:
        # With no name, SQLite makes a private file once its cache is full. No crash leaves it.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SET_UP)
        weakref.finalize(self, self._db.close)

    def __getitem__(self, name: str) -> bytes:
        row = self._db.execute("SELECT document FROM shelf WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise KeyError(name)
        return bytes(row[0])

    def __setitem__(self, name: str, document: bytes) -> None:
        self._db.execute(_PUT, (name, document))

    def __delitem__(self, name: str) -> None:
        if not self._db.execute("DELETE FROM shelf WHERE name = ?", (name,)).rowcount:
            raise KeyError(name)

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM shelf").fetchone()[0])

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self.pairs())

    def pairs(self) -> Iterator[tuple[str, bytes]]:
        """Read a page at a time, so that documents may be changed or deleted on the way."""
        query = "SELECT rowid, name, document FROM shelf WHERE rowid > ? ORDER BY rowid LIMIT ?"
        last = 0
        while rows := self._db.execute(query, (last, _PAGE)).fetchall():
            last = rows[-1][0]
            yield from (row[1:] for row in rows)

    def sort(self) -> None:
        """Put the documents in order of name. Other threads run meanwhile."""
        self._db.executescript(_SORT)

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
