"""The backup file: writing it, and reading it back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Raw, Struct

from engine.refusal import Refusal
from engine.state import FORMAT_VERSION
from service.operations.backup_checks import Reader, checked_realm, in_time, require
from service.store import layout
from service.store.backup import Contents, collections
from service.store.codec import NewerFormat, encode
from service.text import clean, clip

FORMAT = "knucklebone-backup"
VERSION = FORMAT_VERSION
NOT_A_BACKUP = "it is empty or not a backup"


class _Heading(Struct):
    format: Any = None
    version: Any = None


class Backup(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    taken: int
    realm: Raw
    avatars: list[Raw]
    regions: list[Raw]
    # Both by system. A ledger is state that characters share, such as a faction's posts.
    characters: dict[str, list[Raw]]
    ledgers: dict[str, dict[str, Raw]]
    fights: list[Raw]
    # Both oldest first.
    finished_fights: list[Raw]
    log: list[Raw]


def write(contents: Contents, now: int) -> bytes:
    def listed(collection: str) -> list[Raw]:
        return [Raw(raw) for raw in contents.hashes[collection].values()]

    ended, systems = contents.hashes[layout.ARCHIVE], contents.characters()
    backup = Backup(
        format=FORMAT,
        version=VERSION,
        taken=now,
        realm=Raw(encode(contents.realm)),
        avatars=listed(layout.AVATARS),
        regions=listed(layout.REGIONS),
        characters={name: listed(layout.characters(name)) for name in systems},
        ledgers={
            system: {
                name: Raw(raw) for name, raw in contents.hashes[layout.ledgers(system)].items()
            }
            for system in systems
        },
        fights=listed(layout.FIGHTS),
        finished_fights=[
            Raw(ended[id_]) for id_ in dict.fromkeys(contents.archived) if id_ in ended
        ],
        log=[Raw(raw) for raw in contents.entries],
    )
    return encode(backup) + b"\n"


def damaged(where: str, problem: str) -> Refusal:
    text = clip(clean(f"{where}: {problem}"), 400).rstrip(".")
    return Refusal(
        "bad_backup", f"This backup cannot be restored, and nothing was changed. {text}."
    )


@contextmanager
def _reading(where: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, msgspec.DecodeError, NewerFormat, RecursionError) as error:
        raise damaged(where, str(error).replace("`$.", "`")) from None


def _opened(data: bytes) -> tuple[str, _Heading]:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise ValueError(
            "it is not UTF-8 text. If an editor saved it as ANSI or in another Windows code page, "
            "names and receipts in it may be spoiled. Use the file as it was downloaded, or make "
            "your change again in a copy of that and save it as UTF-8"
        ) from None
    require(text.lstrip().startswith("{"), NOT_A_BACKUP)
    try:
        return text, msgspec.json.decode(text, type=_Heading)
    except msgspec.DecodeError as error:
        problem = f"it is cut short, or an edit has broken it ({error})"
        raise ValueError(f"{problem}. Use the file as it was downloaded") from None


def read(data: bytes) -> Contents:
    """The realm in a backup. Refuses one that is not sound."""
    with _reading("The file"):
        text, heading = _opened(data)
        require(heading.format == FORMAT, "it is not a Knucklebone backup")
        require(type(heading.version) is int and heading.version > 0, "it has no version")
        require(heading.version <= VERSION, "it is from a newer Knucklebone. Upgrade this one")
        backup = msgspec.json.decode(text, type=Backup)
        in_time(backup.taken)
        require(len(backup.log) <= layout.LOG_ENTRIES, "its log is longer than a realm keeps")
        require(len(backup.finished_fights) <= layout.ARCHIVED_FIGHTS, "it has too many fights")
    with _reading("realm"):
        realm = checked_realm(backup.realm)
    hashes: dict[str, dict[str, bytes]] = {name: {} for name in collections(())}
    reader = Reader(Contents(realm, hashes, [], [], backup.taken))
    sections = [
        ("avatars", backup.avatars, reader.avatar),
        ("regions", backup.regions, reader.region),
        ("fights", backup.fights, reader.fight),
        ("finished_fights", backup.finished_fights, reader.finished_fight),
        ("log", backup.log, reader.entry),
    ]
    for section, documents, add in sections:
        for number, raw in enumerate(documents, 1):
            with _reading(f"{section}, number {number}"):
                add(bytes(raw))
    for system, documents in backup.characters.items():
        for number, raw in enumerate(documents, 1):
            with _reading(f"characters of {system}, number {number}"):
                reader.character(system, bytes(raw))
    for system, ledgers in backup.ledgers.items():
        for name, raw in ledgers.items():
            with _reading(f"ledgers of {system}, {name}"):
                reader.ledger(system, name, bytes(raw))
    for fight in reader.fights.values():
        with _reading(f"fight {fight.id}"):
            reader.check_attendance(fight)
    return reader.contents
