"""Checking each document of a backup. What is unsound raises ValueError, with the reason."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw

from engine.rules import with_changes
from engine.state import Avatar, Fight
from service.entry import Entry, read_receipt
from service.operations import rules
from service.operations.fights import FIGHT_ID, FightHead
from service.realm import REALM_NAME, SCOPES, Realm
from service.store import layout
from service.store.backup import Contents
from service.store.codec import decode, encode
from service.store.directory import Region
from service.store.world import character_type, fight_type
from service.systems import SYSTEMS
from service.systems.base import AnySystem
from service.text import clean, fold, is_key

_SECRET = re.compile(r"[0-9A-Za-z]{16,200}")
_LINE_BREAK = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")
# Past these, a date cannot be shown and a count loses digits in the store's scripts.
_LAST_TIME = _LAST_COUNT = 2**37


def require(sound: object, problem: str) -> None:
    if not sound:
        raise ValueError(problem)


def _one_line(*texts: str) -> None:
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


def system_named(name: str) -> AnySystem:
    require(name in SYSTEMS, f"this Knucklebone has no system called {name}")
    return SYSTEMS[name]


def checked_realm(raw: Raw) -> Realm:
    realm = decode(bytes(raw), Realm)
    secrets = [realm.dice_secret, *(realm.keys.get(scope, "") for scope in SCOPES)]
    secrets += [old.key for old in realm.old_keys] + [token.sha256 for token in realm.tokens]
    require(all(map(_SECRET.fullmatch, secrets)), "a key or secret is missing or malformed")
    require(all(map(is_key, realm.staff + realm.gms)), "staff and gms must be avatar keys")
    require(0 <= realm.first_count < _LAST_COUNT, "first_count is out of range")
    require(0 <= realm.withdrawals < _LAST_COUNT, "withdrawals is out of range")
    require(REALM_NAME.fullmatch(realm.name), "its name is malformed")
    _one_line(*(token.name for token in realm.tokens))
    for section, changes in realm.rules.items():
        require(section in rules.sections(), f"there are no rules called {section}")
        try:
            with_changes(rules.sections()[section], changes)
        except msgspec.ValidationError as error:
            raise ValueError(f"rules of {section}: {error}") from None
    return realm


class Reader:
    """Gathers documents as the store keeps them, raising ValueError for one that is unsound."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.fights: dict[str, Fight[Any]] = {}
        self._seats: set[tuple[str, str]] = set()
        self._receipts: set[str] = set()

    def _add(self, collection: str, field: str, document: Any) -> None:
        documents = self.contents.hashes[collection]
        require(field, "it has no name")
        require(field not in documents, f"{field} is listed twice")
        _one_line(*_texts(msgspec.to_builtins(document)))
        documents[field] = encode(document)

    def avatar(self, raw: bytes) -> None:
        avatar = decode(raw, Avatar)
        require(is_key(avatar.key), "key must be an avatar's key, in lower case")
        require(0 <= avatar.actions < _LAST_COUNT, "actions is out of range")
        avatar.username, avatar.name = clean(avatar.username), clean(avatar.name)
        avatar.region = clean(avatar.region)
        self._add(layout.AVATARS, avatar.key, avatar)

    def region(self, raw: bytes) -> None:
        region = decode(raw, Region)
        require(is_key(region.announcer or "") or not region.announcer, "announcer must be a key")
        region.name = clean(region.name)
        self._add(layout.REGIONS, fold(region.name), region)

    def _fight(self, raw: bytes, over: bool) -> Fight[Any]:
        ruleset = system_named(decode(raw, FightHead).system).ruleset
        fight = decode(raw, fight_type(ruleset))
        require(FIGHT_ID.fullmatch(fight.id), "id must be 20 hexadecimal digits")
        require((fight.phase == "over") == over, f"its phase cannot be {fight.phase} here")
        require(fight.turn is None or fight.fighter(fight.turn), "turn must be a fighter's id")
        in_time(fight.opened, fight.last_active, fight.turn_started, fight.paused_at)
        in_time(fight.resume_asked, *(request.asked for request in fight.requests))
        in_time(*(fighter.away_since or 0 for fighter in fight.fighters))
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
        require(fight.id not in self.fights, f"{fight.id} is also under way")
        self._add(layout.ARCHIVE, fight.id, fight)
        self.contents.archived.append(fight.id)

    def character(self, system: AnySystem, raw: bytes) -> None:
        character = decode(raw, character_type(system.ruleset))
        key, sheet = character.avatar, character.sheet
        require(key in self.contents.hashes[layout.AVATARS], f"{key} is not among the avatars")
        require(0 <= sheet.hp <= sheet.max_hp, "hp must be from 0 to max_hp")
        in_time(character.afk_until)
        if character.fight is not None:
            fight = self.fights.get(character.fight)
            require(fight and fight.system == system.name, "its fight is not among the fights")
            self._seats.add((character.fight, key))
        self._add(layout.characters(system.name), key, character)

    def check_attendance(self, fight: Fight[Any]) -> None:
        for key in fight.attending():
            require((fight.id, key) in self._seats, f"{key} has no character that is in it")

    def ledger(self, system: AnySystem, name: str, raw: bytes) -> None:
        ledger_type: Any = system.ruleset.ledger_type or dict[str, Any]
        self._add(layout.ledgers(system.name), name, decode(raw, ledger_type))

    def entry(self, raw: bytes) -> None:
        entry = decode(raw, Entry)
        require(read_receipt(entry.receipt) == entry.receipt, "its receipt is malformed")
        require(entry.receipt not in self._receipts, f"{entry.receipt} is listed twice")
        require(entry.events, "it has no events")
        require(entry.fight is None or FIGHT_ID.fullmatch(entry.fight), "its fight is malformed")
        in_time(entry.time, *(event.time for event in entry.events))
        _one_line(entry.line, *(event.text for event in entry.events))
        if entry.system is not None:
            system_named(entry.system)
        for event in entry.events:
            msgspec.convert(event.facts.get("affected", []), list[str])
        self._receipts.add(entry.receipt)
        self.contents.entries.append(encode(entry))
