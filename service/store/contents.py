"""A whole realm outside the store: read from it for a backup, or from a file for a restore."""

from collections.abc import Collection, Iterable, MutableMapping
from dataclasses import dataclass

from service.realm import Realm
from service.store import layout
from service.store.shelf import Shelf
from service.store.transaction import Transaction

Documents = MutableMapping[str, bytes]


@dataclass
class Contents:
    """All that a realm keeps, less what can be rebuilt and what expires."""

    realm: Realm
    # Stored documents, by collection and field.
    hashes: dict[str, Documents]
    # Finished fights' ids and the log's entries, both oldest first.
    archived: list[str]
    entries: Collection[bytes]
    taken: int = 0

    def characters(self) -> dict[str, Documents]:
        """The stored characters, by system."""
        start = layout.characters("")
        return {
            name.removeprefix(start): documents
            for name, documents in self.hashes.items()
            if name.startswith(start)
        }

    def include(self, collections: Iterable[str]) -> None:
        """Add these collections, empty, where they are missing."""
        for name in collections:
            if name not in self.hashes:
                self.hashes[name] = Shelf()

    def systems_with_data(self) -> list[str]:
        """A collection that belongs to a system has the system's name after a colon."""
        owners = {name.partition(":")[2] for name, documents in self.hashes.items() if documents}
        return [system for system in self.characters() if system in owners]


class _ContentsClient:
    """Stands in for Redis, with the commands by which a transaction reads documents."""

    def __init__(self, contents: Contents) -> None:
        self._hashes = contents.hashes
        self._prefix = layout.prefix(contents.realm.name)

    def _hash(self, key: str) -> Documents:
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
