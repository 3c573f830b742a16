"""Checking each document of a backup. What is unsound raises ValueError, with the reason."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw

from engine.state import Avatar, Character, Document, Fight
from service import catalogue
from service.operations.fights import FIGHT_ID, FightHead
from service.realm import REALM_NAME, SCOPES, Realm
from service.realm.entry import Entry, read_receipt
from service.store import layout
from service.store.backup import Contents, reading
from service.store.codec import decode, encode
from service.store.directory import Region
from service.store.world import AnyRuleset, character_type, fight_type
from service.text import clean, fold, is_key

_SECRET = re.compile(r"[0-9A-Za-z]{16,200}")
_SYSTEM_NAME = re.compile(r"[\w-]{1,64}")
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


def _require_system_name(name: str) -> None:
    require(_SYSTEM_NAME.fullmatch(name), f"'{name}' cannot be the name of a system")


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
    for section in realm.rules:
        _require_system_name(section)
    return realm


class Reader:
    """Gathers documents as the store keeps them, raising ValueError for one that is unsound.

    Of a system that is not loaded, only what all systems share is checked. Its documents are kept
    as they are, in their own version, for the system to migrate when it is back.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.fights: dict[str, Fight[Any]] = {}
        self._seats: set[tuple[str, str]] = set()
        self._receipts: set[str] = set()
        self._systems = catalogue.systems(reading(contents, contents.taken))
        contents.include(self._systems)

    def _ruleset(self, system: str) -> AnyRuleset | None:
        if system in self._systems:
            return self._systems[system].ruleset
        _require_system_name(system)
        self.contents.include([system])
        return None

    def _to_keep(self, system: str, document: Any, raw: bytes) -> Any:
        return document if system in self._systems else msgspec.json.decode(raw)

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
        ruleset = self._ruleset(decode(raw, FightHead).system)
        fight = decode(raw, fight_type(ruleset) if ruleset else Fight[Any])
        require(FIGHT_ID.fullmatch(fight.id), "id must be 20 hexadecimal digits")
        require((fight.phase == "over") == over, f"its phase cannot be {fight.phase} here")
        require(fight.turn is None or fight.fighter(fight.turn), "turn must be a fighter's id")
        in_time(fight.opened, fight.last_active, fight.turn_started, fight.paused_at)
        in_time(fight.resume_asked, *(request.asked for request in fight.requests))
        in_time(*(fighter.away_since or 0 for fighter in fight.fighters))
        msgspec.json.decode(fight.rules, type=dict[str, dict[str, Any]])
        return fight

    def fight(self, raw: bytes) -> None:
        fight = self._fight(raw, over=False)
        self._add(layout.FIGHTS, fight.id, self._to_keep(fight.system, fight, raw))
        self.fights[fight.id] = fight

    def finished_fight(self, raw: bytes) -> None:
        fight = self._fight(raw, over=True)
        require(fight.id not in self.fights, f"{fight.id} is also under way")
        self._add(layout.ARCHIVE, fight.id, self._to_keep(fight.system, fight, raw))
        self.contents.archived.append(fight.id)

    def character(self, system: str, raw: bytes) -> None:
        ruleset = self._ruleset(system)
        character = decode(raw, character_type(ruleset) if ruleset else Character[Any])
        key, sheet = character.avatar, character.sheet
        require(key in self.contents.hashes[layout.AVATARS], f"{key} is not among the avatars")
        require(not ruleset or 0 <= sheet.hp <= sheet.max_hp, "hp must be from 0 to max_hp")
        in_time(character.afk_until)
        if character.fight is not None:
            fight = self.fights.get(character.fight)
            require(fight and fight.system == system, "its fight is not among the fights")
            self._seats.add((character.fight, key))
        self._add(layout.characters(system), key, self._to_keep(system, character, raw))

    def check_attendance(self, fight: Fight[Any]) -> None:
        for key in fight.attending():
            require((fight.id, key) in self._seats, f"{key} has no character that is in it")

    def ledger(self, system: str, name: str, raw: bytes) -> None:
        ruleset = self._ruleset(system)
        ledger_type: Any = (ruleset.ledger_type or dict[str, Any]) if ruleset else Document
        ledger = self._to_keep(system, decode(raw, ledger_type), raw)
        self._add(layout.ledgers(system), name, ledger)

    def entry(self, raw: bytes) -> None:
        entry = decode(raw, Entry)
        require(read_receipt(entry.receipt) == entry.receipt, "its receipt is malformed")
        require(entry.receipt not in self._receipts, f"{entry.receipt} is listed twice")
        require(entry.events, "it has no events")
        require(entry.fight is None or FIGHT_ID.fullmatch(entry.fight), "its fight is malformed")
        in_time(entry.time, *(event.time for event in entry.events))
        _one_line(entry.line, *(event.text for event in entry.events))
        if entry.system is not None:
            _require_system_name(entry.system)
        for event in entry.events:
            msgspec.convert(event.facts.get("affected", []), list[str])
        self._receipts.add(entry.receipt)
        self.contents.entries.append(encode(entry))
