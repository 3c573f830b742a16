"""The backup document: writing it, and checking all of it before a restore."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Raw, Struct

from engine.refusal import Refusal
from engine.rules import with_changes
from engine.state import Avatar, Fight
from service.entry import Entry, read_receipt
from service.operations import rules
from service.operations.fights import FIGHT_ID, FightHead
from service.realm import REALM_NAME, SCOPES, Realm
from service.store import layout
from service.store.backup import Contents, collections
from service.store.codec import NewerFormat, decode, encode
from service.store.directory import Region
from service.store.world import character_type, fight_type
from service.systems import SYSTEMS
from service.systems.base import AnySystem
from service.text import clean, clip, fold, is_key

FORMAT = "knucklebone-backup"
VERSION = 1
NOT_A_BACKUP = "it is empty or not a backup"
_SECRET = re.compile(r"[0-9A-Za-z]{16,200}")
_LINE_BREAK = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")
# Past these, a date cannot be shown and a count loses digits in the store's scripts.
_LAST_TIME = _LAST_COUNT = 2**37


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

    ended = contents.hashes[layout.ARCHIVE]
    backup = Backup(
        format=FORMAT,
        version=VERSION,
        taken=now,
        realm=Raw(encode(contents.realm)),
        avatars=listed(layout.AVATARS),
        regions=listed(layout.REGIONS),
        characters={name: listed(layout.characters(name)) for name in SYSTEMS},
        ledgers={
            system: {
                name: Raw(raw) for name, raw in contents.hashes[layout.ledgers(system)].items()
            }
            for system in SYSTEMS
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


def _require(sound: object, problem: str) -> None:
    if not sound:
        raise ValueError(problem)


def _one_line(*texts: str) -> None:
    _require(not _LINE_BREAK.search("".join(texts)), "its text holds a control character")


def _texts(value: Any) -> Iterator[str]:
    """Every string in a document. In a HUD's reply, a line break in one would start a directive."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.items() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _in_time(*times: int) -> None:
    _require(all(0 <= time < _LAST_TIME for time in times), "a time in it is out of range")


def _opened(data: bytes) -> tuple[str, _Heading]:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise ValueError(
            "it is not UTF-8 text. If an editor saved it as ANSI or in another Windows code page, "
            "names and receipts in it may be spoiled. Use the file as it was downloaded, or make "
            "your change again in a copy of that and save it as UTF-8"
        ) from None
    _require(text.lstrip().startswith("{"), NOT_A_BACKUP)
    try:
        return text, msgspec.json.decode(text, type=_Heading)
    except msgspec.DecodeError as error:
        problem = f"it is cut short, or an edit has broken it ({error})"
        raise ValueError(f"{problem}. Use the file as it was downloaded") from None


def read(data: bytes) -> Contents:
    """The realm in a backup. Refuses one that is not sound."""
    with _reading("The file"):
        text, heading = _opened(data)
        _require(heading.format == FORMAT, "it is not a Knucklebone backup")
        _require(type(heading.version) is int and heading.version > 0, "it has no version")
        _require(heading.version <= VERSION, "it is from a newer Knucklebone. Upgrade this one")
        backup = msgspec.json.decode(text, type=Backup)
        _in_time(backup.taken)
        _require(len(backup.log) <= layout.LOG_ENTRIES, "its log is longer than a realm keeps")
        _require(len(backup.finished_fights) <= layout.ARCHIVED_FIGHTS, "it has too many fights")
    with _reading("realm"):
        realm = _realm(backup.realm)
    hashes: dict[str, dict[str, bytes]] = {name: {} for name in collections(SYSTEMS)}
    reader = _Reader(Contents(realm, hashes, [], [], backup.taken))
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
                reader.character(_system(system), bytes(raw))
    for system, ledgers in backup.ledgers.items():
        for name, raw in ledgers.items():
            with _reading(f"ledgers of {system}, {name}"):
                reader.ledger(_system(system), name, bytes(raw))
    for fight in reader.fights.values():
        with _reading(f"fight {fight.id}"):
            reader.check_attendance(fight)
    return reader.contents


def _system(name: str) -> AnySystem:
    _require(name in SYSTEMS, f"this Knucklebone has no system called {name}")
    return SYSTEMS[name]


def _realm(raw: Raw) -> Realm:
    realm = decode(bytes(raw), Realm)
    secrets = [realm.dice_secret, *(realm.keys.get(scope, "") for scope in SCOPES)]
    secrets += [old.key for old in realm.old_keys] + [token.sha256 for token in realm.tokens]
    _require(all(map(_SECRET.fullmatch, secrets)), "a key or secret is missing or malformed")
    _require(all(map(is_key, realm.staff + realm.gms)), "staff and gms must be avatar keys")
    _require(0 <= realm.first_count < _LAST_COUNT, "first_count is out of range")
    _require(0 <= realm.withdrawals < _LAST_COUNT, "withdrawals is out of range")
    _require(REALM_NAME.fullmatch(realm.name), "its name is malformed")
    _one_line(*(token.name for token in realm.tokens))
    for section, changes in realm.rules.items():
        _require(section in rules.sections(), f"there are no rules called {section}")
        with _reading(f"rules of {section}"):
            with_changes(rules.sections()[section], changes)
    return realm


class _Reader:
    """Gathers documents as the store keeps them, raising ValueError for one that is unsound."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.fights: dict[str, Fight[Any]] = {}
        self._seats: set[tuple[str, str]] = set()
        self._receipts: set[str] = set()

    def _add(self, collection: str, field: str, document: Any) -> None:
        documents = self.contents.hashes[collection]
        _require(field, "it has no name")
        _require(field not in documents, f"{field} is listed twice")
        _one_line(*_texts(msgspec.to_builtins(document)))
        documents[field] = encode(document)

    def avatar(self, raw: bytes) -> None:
        avatar = decode(raw, Avatar)
        _require(is_key(avatar.key), "key must be an avatar's key, in lower case")
        _require(0 <= avatar.actions < _LAST_COUNT, "actions is out of range")
        avatar.username, avatar.name = clean(avatar.username), clean(avatar.name)
        avatar.region = clean(avatar.region)
        self._add(layout.AVATARS, avatar.key, avatar)

    def region(self, raw: bytes) -> None:
        region = decode(raw, Region)
        _require(is_key(region.announcer or "") or not region.announcer, "announcer must be a key")
        region.name = clean(region.name)
        self._add(layout.REGIONS, fold(region.name), region)

    def _fight(self, raw: bytes, over: bool) -> Fight[Any]:
        ruleset = _system(decode(raw, FightHead).system).ruleset
        fight = decode(raw, fight_type(ruleset))
        _require(FIGHT_ID.fullmatch(fight.id), "id must be 20 hexadecimal digits")
        _require((fight.phase == "over") == over, f"its phase cannot be {fight.phase} here")
        _require(fight.turn is None or fight.fighter(fight.turn), "turn must be a fighter's id")
        _in_time(fight.opened, fight.last_active, fight.turn_started, fight.paused_at)
        _in_time(fight.resume_asked, *(request.asked for request in fight.requests))
        _in_time(*(fighter.away_since or 0 for fighter in fight.fighters))
        if not over:
            msgspec.json.decode(fight.rules, type=dict[str, dict[str, Any]])
            ruleset.rules_under(fight.rules)
        return fight

    def fight(self, raw: bytes) -> None:
        fight = self._fight(raw, over=False)
        self._add(layout.FIGHTS, fight.id, fight)
        self.fights[fight.id] = fight

    def finished_fight(self, raw: bytes) -> None:
        fight = self._fight(raw, over=True)
        _require(fight.id not in self.fights, f"{fight.id} is also under way")
        self._add(layout.ARCHIVE, fight.id, fight)
        self.contents.archived.append(fight.id)

    def character(self, system: AnySystem, raw: bytes) -> None:
        character = decode(raw, character_type(system.ruleset))
        key, sheet = character.avatar, character.sheet
        _require(key in self.contents.hashes[layout.AVATARS], f"{key} is not among the avatars")
        _require(0 <= sheet.hp <= sheet.max_hp, "hp must be from 0 to max_hp")
        _in_time(character.afk_until)
        if character.fight is not None:
            fight = self.fights.get(character.fight)
            _require(fight and fight.system == system.name, "its fight is not among the fights")
            self._seats.add((character.fight, key))
        self._add(layout.characters(system.name), key, character)

    def check_attendance(self, fight: Fight[Any]) -> None:
        for key in fight.attending():
            _require((fight.id, key) in self._seats, f"{key} has no character that is in it")

    def ledger(self, system: AnySystem, name: str, raw: bytes) -> None:
        ledger_type: Any = system.ruleset.ledger_type or dict[str, Any]
        self._add(layout.ledgers(system.name), name, decode(raw, ledger_type))

    def entry(self, raw: bytes) -> None:
        entry = decode(raw, Entry)
        _require(read_receipt(entry.receipt) == entry.receipt, "its receipt is malformed")
        _require(entry.receipt not in self._receipts, f"{entry.receipt} is listed twice")
        _require(entry.events, "it has no events")
        _require(entry.fight is None or FIGHT_ID.fullmatch(entry.fight), "its fight is malformed")
        _in_time(entry.time, *(event.time for event in entry.events))
        _one_line(entry.line, *(event.text for event in entry.events))
        if entry.system is not None:
            _system(entry.system)
        for event in entry.events:
            msgspec.convert(event.facts.get("affected", []), list[str])
        self._receipts.add(entry.receipt)
        self.contents.entries.append(encode(entry))
