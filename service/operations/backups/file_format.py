"""The backup file: writing it, and reading it back."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import msgspec
from msgspec import Raw, Struct

from engine.refusal import Refusal
from engine.state import FORMAT_VERSION
from service.operations.backups import checks, sections
from service.operations.backups.checks import Found, Reader, in_time, require
from service.operations.backups.parser import Parsed, Shape
from service.operations.backups.sections import SECTIONS, Section
from service.store import layout
from service.store.codec import NewerFormat, encode
from service.store.contents import Contents
from service.store.shelf import Shelf
from service.text import clean, clip

FORMAT = "knucklebone-backup"
VERSION = FORMAT_VERSION
_VALUES = ["format", "version", "taken", "realm"]
_LOG = "log"


class Backup(Struct):
    """What every backup holds, for a program that reads one whole. `SECTIONS` may add more."""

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
    return b"".join(pieces(contents, now))


def pieces(contents: Contents, now: int) -> Iterator[bytes]:
    """The file, a document at a time."""
    heading = {"format": FORMAT, "version": VERSION, "taken": now, "realm": contents.realm}
    parts: dict[str, Iterable[bytes]] = {name: [encode(value)] for name, value in heading.items()}
    for section in SECTIONS:
        if section.per_system:
            parts[section.name] = _object(
                [(name, _documents(contents, section, name)) for name in contents.characters()]
            )
        else:
            parts[section.name] = _documents(contents, section, "")
    parts[_LOG] = _list(contents.entries)
    yield from _object(parts.items())
    yield b"\n"


def _documents(contents: Contents, section: Section, system: str) -> Iterator[bytes]:
    documents = contents.hashes.get(section.collection_of(system), {})
    if section.by_field:
        return _object((field, [raw]) for field, raw in documents.items())
    if section.collection == layout.ARCHIVE:
        return _list(filter(None, map(documents.get, dict.fromkeys(contents.archived))))
    return _list(documents.values())


def _list(documents: Iterable[bytes]) -> Iterator[bytes]:
    yield b"["
    for at, raw in enumerate(documents):
        yield b"," + raw if at else raw
    yield b"]"


def _object(fields: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    yield b"{"
    for at, (name, value) in enumerate(fields):
        yield (b"," if at else b"") + encode(name) + b":"
        yield from value
    yield b"}"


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


def read(data: bytes) -> Contents:
    return read_file(io.BytesIO(data))


def read_file(file: IO[bytes]) -> Contents:
    """The realm in a backup, which may be compressed with gzip. Refuses one that is not sound."""
    with _reading("The file"):
        parsed = _parsed(file)
    with _reading("taken"):
        in_time(taken := msgspec.json.decode(parsed.values["taken"], type=int))
    with _reading("realm"):
        realm = checks.checked_realm(Raw(parsed.values["realm"]))
    contents = Contents(realm, {}, [], [], taken)
    contents.include(sections.collections(()))
    reader = Reader(contents)
    for section in SECTIONS:
        for system, documents in parsed.sections.pop(section.name, {}).items():
            _check_section(reader, section, system, documents)
        if section.check_whole:
            with _reading(section.name):
                section.check_whole(contents)
    for fight_id in reader.fights:
        with _reading(f"fight {fight_id}"):
            checks.attendance(reader, fight_id)
    contents.entries = _checked_log(parsed.sections[_LOG][""]).values()
    contents.include(sections.collections([*reader.systems, *sorted(reader.unloaded)]))
    return contents


def _parsed(file: IO[bytes]) -> Parsed:
    shapes = {section.name: Shape(section.per_system, section.by_field) for section in SECTIONS}
    parsed = Parsed(file, _VALUES, shapes | {_LOG: Shape()})
    require(parsed.values.get("format") == encode(FORMAT), "it is not a Knucklebone backup")
    version = msgspec.json.decode(parsed.values.get("version", b"0"))
    require(type(version) is int and version > 0, "it has no version")
    require(version <= VERSION, "it is from a newer Knucklebone. Upgrade this one")
    require(not parsed.fault, parsed.fault)
    for name in (*_VALUES, *(section.name for section in SECTIONS if section.required), _LOG):
        require(name in parsed.values or name in parsed.sections, f"it has no `{name}`")
    log, ended = parsed.sections[_LOG][""], parsed.sections["finished_fights"][""]
    require(len(log) <= layout.LOG_ENTRIES, "its log is longer than a realm keeps")
    require(len(ended) <= layout.ARCHIVED_FIGHTS, "it has too many fights")
    return parsed


def _check_section(reader: Reader, section: Section, system: str, documents: Shelf) -> None:
    where = f"{section.name} of {system}" if section.per_system else section.name
    for place, raw in documents.items():
        with _reading(f"{where}, {place}" if section.by_field else f"{where}, number {place}"):
            if section.per_system:
                # This checks the system's name, and notes it if it is not loaded.
                reader.ruleset(system)
            found = Found(raw, system, place if section.by_field else "")
            reader.add(section.collection_of(system), *section.check(reader, found))


def _checked_log(documents: Shelf) -> Shelf:
    entries = Shelf()
    for number, raw in documents.items():
        with _reading(f"log, number {number}"):
            entry = checks.entry(raw)
            require(entry.receipt not in entries, f"{entry.receipt} is listed twice")
            entries[entry.receipt] = encode(entry)
    return entries
