"""Listing and searching characters."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from engine import cast
from engine.names import look
from engine.refusal import Refusal
from engine.state import Avatar
from service import catalogue
from service.operations import characters, preview
from service.operations.lookup import find_region, find_system
from service.play.system import AnySystem
from service.store import layout
from service.store.roster import avatar_batches
from service.store.transaction import Transaction
from service.text import clean, fold, mentions_as_keys, username_of


@dataclass(frozen=True)
class Filter:
    # Any part of a username, display name or character's name, or a key.
    q: str = ""
    system: str = ""
    # Where the avatar was last heard from.
    region: str = ""
    banned: bool | None = None
    # Whether a forfeit waits for staff.
    forfeit: bool | None = None

    def admits(self, avatar: Avatar) -> bool:
        if self.banned not in (None, avatar.banned):
            return False
        if self.region and fold(clean(self.region)) != fold(avatar.region):
            return False
        names = avatar.character_names()
        return self.admits_player(avatar) or any(map(self.admits_character, names))

    def admits_character(self, name: str) -> bool:
        wanted = fold(clean(self.q))
        return wanted in fold(name) or look(wanted) in look(name)

    def admits_player(self, avatar: Avatar) -> bool:
        wanted = fold(mentions_as_keys(clean(self.q)))
        return (
            wanted == avatar.key
            or wanted in fold(avatar.name)
            or (username_of(wanted) or wanted) in avatar.username
            or any(look(wanted) in look(name) for name in (avatar.name, avatar.username))
        )


def members(
    tx: Transaction, wanted: Filter, start: tuple[str, str] = ("", "")
) -> Iterator[tuple[Avatar, AnySystem]]:
    """Each character that the filter's names admit, by username and then system."""
    systems = (
        [find_system(wanted.system, tx)] if wanted.system else list(catalogue.systems(tx).values())
    )
    systems.sort(key=lambda system: system.name)
    if wanted.region:
        wanted = replace(wanted, region=find_region(tx, wanted.region).name)
    for batch in avatar_batches(tx, start[0]):
        avatars = [avatar for avatar in batch if wanted.admits(avatar)]
        for collection in (layout.AVATARS, *(layout.characters(s.name) for s in systems)):
            tx.prefetch(collection, [avatar.key for avatar in avatars])
        for avatar in avatars:
            for system in systems:
                reached = _position(avatar.username, avatar.key, system.name) >= start
                if reached and tx.raw(layout.characters(system.name), avatar.key):
                    yield avatar, system


def sheets(
    tx: Transaction, wanted: Filter, start: tuple[str, str] = ("", ""), first_number: int = 0
) -> Iterator[dict[str, Any]]:
    """Benched characters too. At `start` itself, from the one numbered `first_number` on."""
    for avatar, system in members(tx, wanted, start):
        resumed = _position(avatar.username, avatar.key, system.name) == start
        for member in cast.everyone(preview.table(tx.again(), system).character(avatar.key)):
            named = wanted.admits_player(avatar) or wanted.admits_character(member.name)
            if not named or (resumed and member.number < first_number):
                continue
            with preview.of_member(tx, system, avatar.key, member.number) as table:
                sheet = characters.view(table, system, avatar)
            if wanted.forfeit in (None, sheet["forfeit_to"] is not None):
                yield sheet


def search(
    tx: Transaction, wanted: Filter, limit: int = 100, after: str | None = None
) -> dict[str, Any]:
    """A page of sheets. `next` is `after` for the next page."""
    found = list(islice(sheets(tx, wanted, *_read_cursor(after or "")), limit + 1))
    cursor = None
    if len(found) > limit:
        first = found.pop()
        position = _position(first["username"], first["key"], first["system"])
        cursor = "\n".join([*position, str(first["number"])]).encode().hex()
    return {"characters": found, "next": cursor}


def _position(username: str, key: str, system: str) -> tuple[str, str]:
    return layout.name_entry(username, key), system


def _read_cursor(cursor: str) -> tuple[tuple[str, str], int]:
    try:
        entry, system, *number = bytes.fromhex(cursor).decode().split("\n") if cursor else ("", "")
        return (entry, system), int("".join(number) or 0)
    except ValueError:
        problem = "There is no such page. Its `after` must be the `next` of an earlier page."
        raise Refusal("bad_value", problem) from None
