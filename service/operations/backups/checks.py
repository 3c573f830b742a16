"""Checking each document of a backup. What is unsound raises ValueError, with the reason."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from engine import cast
from engine.state import Avatar, Character, Document, Fight
from service import catalogue
from service.operations.fights import FIGHT_ID, FightHead
from service.realm import REALM_NAME, SCOPES, Realm
from service.realm.entry import Entry, read_receipt
from service.store import layout
from service.store.codec import decode, encode
from service.store.contents import Contents, reading
from service.store.directory import Region
from service.store.world import AnyRuleset, character_type, fight_type
from service.text import clean, clean_name, fold, is_key

_SECRET = re.compile(r"[0-9A-Za-z]{16,200}")
_SYSTEM_NAME = re.compile(r"[\w-]{1,64}")
_LINE_BREAK = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")
# Past these, a date cannot be shown and a count loses digits in the store's scripts.
_LAST_TIME = _LAST_COUNT = 2**37


def require(sound: object, problem: str) -> None:
    if not sound:
        raise ValueError(problem)


def one_line(*texts: str) -> None:
    require(not _LINE_BREAK.search("".join(texts)), "its text holds a control character")


def _texts(value: Any) -> Iterator[str]:
    """Every string in a document. In a HUD's reply, a line break in one would start a directive."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.items() if isinstance(value, dict) else value:
            yield from _texts(inner)


def in_time(*times: int) -> None:
    require(all(0 <= time < _LAST_TIME for time in times), "a time in it is out of range")


def require_system_name(name: str) -> None:
    require(_SYSTEM_NAME.fullmatch(name), f"'{name}' cannot be the name of a system")


def checked_realm(raw: Raw) -> Realm:
    realm = decode(bytes(raw), Realm)
    secrets = [realm.dice_secret, *(realm.keys.get(scope, "") for scope in SCOPES)]
    secrets += [old.key for old in realm.old_keys] + [token.sha256 for token in realm.tokens]
    require(all(map(_SECRET.fullmatch, secrets)), "a key or secret is missing or malformed")
    require(all(map(is_key, realm.staff + realm.gms)), "staff and gms must be avatar keys")
    require(0 <= realm.first_count < _LAST_COUNT, "first_count is out of range")
    require(0 <= realm.withdrawals < _LAST_COUNT, "withdrawals is out of range")
    limits = [realm.max_characters, *realm.max_characters_in.values()]
    require(all(1 <= most <= cast.MAX_CHARACTERS for most in limits), "a limit is out of range")
    require(REALM_NAME.fullmatch(realm.name), "its name is malformed")
    one_line(*(token.name for token in realm.tokens))
    for section in realm.rules:
        require_system_name(section)
    return realm


class Found(NamedTuple):
    """A document in the file."""

    raw: bytes
    # Empty unless its section is by system, or by field.
    system: str = ""
    field: str = ""


class Reader:
    """Gathers documents as the store keeps them, and what later checks need to know of them.

    Of a system that is not loaded, only what all systems share is checked. Its documents are kept
    as they are, in their own version, for the system to migrate when it is back.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        # Each fight under way: its system, and who attends it but has no character in it so far.
        self.fights: dict[str, tuple[str, set[str]]] = {}
        self.unloaded: set[str] = set()

    @cached_property
    def systems(self) -> catalogue.Systems:
        """Those that the backup plays. They are worked out when a check first asks."""
        return catalogue.systems(reading(self.contents, self.contents.taken))

    def ruleset(self, system: str) -> AnyRuleset | None:
        if system in self.systems:
            return self.systems[system].ruleset
        require_system_name(system)
        self.unloaded.add(system)
        return None

    def to_keep(self, system: str, document: Any, raw: bytes) -> Any:
        return document if system in self.systems else msgspec.json.decode(raw)

    def require_avatar(self, key: str) -> None:
        require(key in self.contents.hashes[layout.AVATARS], f"{key} is not among the avatars")

    def add(self, collection: str, field: str, document: Any) -> None:
        """A document given as bytes is stored as it is, and may have line breaks in its text."""
        self.contents.include([collection])
        documents = self.contents.hashes[collection]
        require(field, "it has no name")
        require(field not in documents, f"{field} is listed twice")
        if not isinstance(document, bytes):
            one_line(*_texts(msgspec.to_builtins(document)))
            document = encode(document)
        documents[field] = document


def avatar(reader: Reader, found: Found) -> tuple[str, Avatar]:
    avatar = decode(found.raw, Avatar)
    require(is_key(avatar.key), "key must be an avatar's key, in lower case")
    require(0 <= avatar.actions < _LAST_COUNT, "actions is out of range")
    avatar.username, avatar.name = clean(avatar.username), clean(avatar.name)
    avatar.region = clean(avatar.region)
    names = avatar.character_names()
    require(names == list(map(clean_name, names)), "a character cannot have that name")
    require(is_key(avatar.waited_as) or not avatar.waited_as, "waited_as must be a key")
    return avatar.key, avatar


def region(reader: Reader, found: Found) -> tuple[str, Region]:
    region = decode(found.raw, Region)
    require(is_key(region.announcer or "") or not region.announcer, "announcer must be a key")
    region.name = clean(region.name)
    return fold(region.name), region


def _any_fight(reader: Reader, raw: bytes, over: bool) -> Fight[Any]:
    ruleset = reader.ruleset(decode(raw, FightHead).system)
    fight = decode(raw, fight_type(ruleset) if ruleset else Fight[Any])
    require(FIGHT_ID.fullmatch(fight.id), "id must be 20 hexadecimal digits")
    require((fight.phase == "over") == over, f"its phase cannot be {fight.phase} here")
    require(fight.turn is None or fight.fighter(fight.turn), "turn must be a fighter's id")
    in_time(fight.opened, fight.last_active, fight.turn_started, fight.paused_at)
    in_time(fight.resume_asked, *(request.asked for request in fight.requests))
    in_time(*(fighter.away_since or 0 for fighter in fight.fighters))
    msgspec.json.decode(fight.rules, type=dict[str, dict[str, Any]])
    return fight


def fight(reader: Reader, found: Found) -> tuple[str, Any]:
    fight = _any_fight(reader, found.raw, over=False)
    reader.fights[fight.id] = fight.system, set(fight.attending())
    return fight.id, reader.to_keep(fight.system, fight, found.raw)


def finished_fight(reader: Reader, found: Found) -> tuple[str, Any]:
    fight = _any_fight(reader, found.raw, over=True)
    require(fight.id not in reader.fights, f"{fight.id} is also under way")
    reader.contents.archived.append(fight.id)
    return fight.id, reader.to_keep(fight.system, fight, found.raw)


def character(reader: Reader, found: Found) -> tuple[str, Any]:
    ruleset = reader.ruleset(found.system)
    character = decode(found.raw, character_type(ruleset) if ruleset else Character[Any])
    key, sheet = character.avatar, character.sheet
    reader.require_avatar(key)
    require(not ruleset or 0 <= sheet.hp <= sheet.max_hp, "hp must be from 0 to max_hp")
    in_time(character.afk_until)
    everyone = cast.everyone(character)
    numbers = [each.number for each in everyone]
    require(len(set(numbers)) == len(numbers), "two of its characters have the same number")
    require(numbers[0] >= 1 and numbers[-1] <= character.made, "a number is out of range")
    for each in everyone:
        require(0 <= each.xp <= cast.MAX_XP, "xp is out of range")
        require(each.name == clean_name(each.name), "a character cannot have that name")
        require(not ruleset or 0 <= each.sheet.hp <= each.sheet.max_hp, "hp is out of range")
    if character.fight is not None:
        system, absent = reader.fights.get(character.fight, ("", set()))
        require(system == found.system, "its fight is not among the fights")
        absent.discard(key)
    return key, reader.to_keep(found.system, character, found.raw)


def attendance(reader: Reader, fight_id: str) -> None:
    _, absent = reader.fights[fight_id]
    require(not absent, f"{min(absent, default='')} has no character that is in it")


def ledger(reader: Reader, found: Found) -> tuple[str, Any]:
    ruleset = reader.ruleset(found.system)
    ledger_type: Any = (ruleset.ledger_type or dict[str, Any]) if ruleset else Document
    return found.field, reader.to_keep(found.system, decode(found.raw, ledger_type), found.raw)


def entry(raw: bytes) -> Entry:
    entry = decode(raw, Entry)
    require(read_receipt(entry.receipt) == entry.receipt, "its receipt is malformed")
    require(entry.events, "it has no events")
    require(entry.fight is None or FIGHT_ID.fullmatch(entry.fight), "its fight is malformed")
    in_time(entry.time, *(event.time for event in entry.events))
    one_line(entry.line, *(event.text for event in entry.events))
    if entry.system is not None:
        require_system_name(entry.system)
    for event in entry.events:
        msgspec.convert(event.facts.get("affected", []), list[str])
    return entry
