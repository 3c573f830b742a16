"""Every collection of documents that a realm stores, with its section in a backup and its check.

A row in `SECTIONS` is all that backup, restore, take-back and practice tables need to know of one.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from engine.state import Avatar
from service.operations.backups import checks, rulebook_checks
from service.store import directory, layout
from service.store.codec import decode
from service.store.contents import Contents


@dataclass(frozen=True)
class Section:
    # Its name in the file.
    name: str
    # Its hash in the store. If each system has one, a function that gives "<something>:<system>".
    collection: str | Callable[[str], str]
    # Gives a document's field and what to store there, or raises ValueError with the reason.
    check: Callable[[checks.Reader, checks.Found], tuple[str, Any]]
    # Whether the file holds the documents by field, and not as a list.
    by_field: bool = False
    # Only the first release's sections are in every backup.
    required: bool = False
    # Sorted sets that a restore rebuilds, and each (set, member) that a stored document has.
    indexes: tuple[str, ...] = ()
    members: Callable[[bytes], Iterable[tuple[str, str]]] | None = None
    # Runs once its documents are read, even if the file has none. It too raises ValueError.
    check_whole: Callable[[Contents], None] | None = None

    @property
    def per_system(self) -> bool:
        return callable(self.collection)

    def collection_of(self, system: str) -> str:
        return self.collection(system) if callable(self.collection) else self.collection

    def collections(self, systems: Iterable[str]) -> list[str]:
        return [self.collection_of(system) for system in (systems if self.per_system else [""])]


# Checked in this order, whatever order the file has, so a check may rely on the sections above it.
# What decides a realm's systems goes above the fights, whose check is the first to ask for them.
SECTIONS = [
    Section(
        "avatars",
        layout.AVATARS,
        checks.avatar,
        required=True,
        indexes=(layout.USERNAMES, layout.DISPLAY_NAMES),
        members=lambda raw: directory.name_entries(decode(raw, Avatar)),
    ),
    Section("regions", layout.REGIONS, checks.region, required=True),
    Section(
        "rulebooks",
        layout.RULEBOOKS,
        rulebook_checks.text,
        by_field=True,
        check_whole=rulebook_checks.require_playable,
    ),
    Section("fights", layout.FIGHTS, checks.fight, required=True),
    Section("finished_fights", layout.ARCHIVE, checks.finished_fight, required=True),
    Section("characters", layout.characters, checks.character, required=True),
    Section("ledgers", layout.ledgers, checks.ledger, by_field=True, required=True),
]


def collections(systems: Iterable[str]) -> list[str]:
    """The hashes of a realm that holds data of these systems."""
    systems = list(systems)
    return [name for section in SECTIONS for name in section.collections(systems)]


def indexes() -> list[str]:
    return list(dict.fromkeys(index for section in SECTIONS for index in section.indexes))


def members(contents: Contents) -> Iterator[tuple[str, str]]:
    """Each index, with each member that these contents give it."""
    for section in SECTIONS:
        if section.members:
            for name in section.collections(contents.characters()):
                for raw in contents.hashes[name].values():
                    yield from section.members(raw)
