"""Who and where a realm knows: avatars by name, and regions."""

import secrets
from collections.abc import Iterable

from engine.names import guises, look, plain
from engine.state import Avatar, Document
from service.store import layout, name_index
from service.store.codec import decode, encode
from service.store.transaction import Transaction
from service.text import fold, username_of

# An announcer calls every 15 s, and is replaced after four missed calls. If that were sooner, one
# slow reply could make two announcers say the same news.
DUTY_SECONDS = 60
# Longer than any request that might be giving out a name too.
_HOLD_SECONDS = 120
_LONGEST_NAME = 64


class Region(Document):
    name: str
    # The object on duty there, when it last called, and the news that it has confirmed.
    announcer: str | None = None
    announcer_heard: int | None = None
    confirmed: str = ""
    # Whether it has fetched news that it has not confirmed, and when another announcer first
    # noticed that it had stopped calling.
    holds_news: bool = False
    missed_at: int | None = None
    # The announcer there that can pair HUDs, when it last called, where it stands, and whether it
    # has HUDs to hand out.
    witness: str | None = None
    witness_heard: int | None = None
    place: str = ""
    gives: bool = False

    def has_witness(self, now: int) -> bool:
        return self.witness_heard is not None and now - self.witness_heard < DUTY_SECONDS

    def on_duty(self, now: int) -> bool:
        return self.announcer_heard is not None and now - self.announcer_heard < DUTY_SECONDS


def name_entries(avatar: Avatar) -> set[tuple[str, str]]:
    """Each index that holds this avatar, with the member. Every avatar is in USERNAMES."""
    entries = {(layout.USERNAMES, layout.name_entry(avatar.username, avatar.key))}
    if not avatar.username.startswith(username_of(avatar.name)):
        entries.add((layout.DISPLAY_NAMES, layout.name_entry(avatar.name, avatar.key)))
    spellings = {each for entry in entries for each in name_index.plain_entries(*entry)}
    if not avatar.name.isascii() and plain(avatar.name) != plain(fold(avatar.name)):
        # Entries are in lower case, where a Greek letter may have another shape: Ν is ν.
        spellings.add(layout.name_entry(plain(avatar.name), avatar.key))
    for name in avatar.character_names():
        spelt = {name, plain(name), *guises(name)}
        spellings |= {layout.name_entry(each, avatar.key) for each in spelt}
    return entries | {(layout.DISPLAY_NAMES, each) for each in spellings}


def reindex(tx: Transaction, before: Avatar | None, after: Avatar | None) -> None:
    old = name_entries(before) if before else set()
    new = name_entries(after) if after else set()
    for index, member in old - new:
        tx.write("ZREM", index, member)
    for index, member in new - old:
        tx.write("ZADD", index, 0, member)


def avatars(tx: Transaction, keys: list[str]) -> list[Avatar]:
    """Those of `keys` that the realm knows, to look at only."""
    tx.prefetch(layout.AVATARS, keys)
    return [avatar for key in keys if (avatar := tx.peek(layout.AVATARS, key, Avatar))]


def with_username(tx: Transaction, username: str) -> list[Avatar]:
    return with_usernames(tx, [username])


def with_usernames(tx: Transaction, usernames: Iterable[str]) -> list[Avatar]:
    searches = [(layout.USERNAMES, username + "\0") for username in usernames]
    return avatars(tx, name_index.keys_starting(tx, searches))


def _parted(joined: str, mark: str) -> list[str]:
    """A first and a last name are filed with a mark between, which could be anywhere in them."""
    places = range(1, min(len(joined), _LONGEST_NAME)) if joined.isalnum() else ()
    return [f"{joined[:at]}{mark}{joined[at:]}" for at in places]


def with_name_starting(tx: Transaction, start: str) -> list[Avatar]:
    """The first avatars whose username or display name starts so, however it is decorated."""
    spellings = dict.fromkeys((start, plain(start) or start, look(start)))
    searches = [(layout.USERNAMES, username_of(each)) for each in spellings]
    searches += [(layout.DISPLAY_NAMES, each) for each in spellings]
    searches += [(layout.USERNAMES, each) for each in _parted(look(start), ".")]
    return avatars(tx, name_index.keys_named(tx, dict.fromkeys(searches)))


def with_character_like(tx: Transaction, names: Iterable[str]) -> list[Avatar]:
    """Everyone who has a character that one of the names could pass for, and perhaps others."""
    searches = [(layout.DISPLAY_NAMES, guise + "\0") for name in names for guise in guises(name)]
    return avatars(tx, name_index.keys_starting(tx, searches))


def displayed_as(tx: Transaction, names: Iterable[str]) -> list[Avatar]:
    """Everyone whose display name is one of these, however decorated, and perhaps others."""
    spellings = {each for name in names for each in (name, plain(name), *guises(name)) if each}
    searches = [(layout.DISPLAY_NAMES, each + "\0") for each in spellings]
    # A display name that is the start of the username has no entry of its own.
    searches += [(layout.USERNAMES, username_of(each)) for each in spellings if username_of(each)]
    parted = {each for spelling in spellings for each in _parted(spelling, ".")}
    searches += [(layout.USERNAMES, each + "\0") for each in parted]
    return avatars(tx, name_index.keys_starting(tx, searches))


def possible_namesakes(tx: Transaction, name: str) -> list[Avatar]:
    """As `with_character_like`, but by usernames and display names too."""
    searches = [(layout.USERNAMES, username_of(name)), (layout.DISPLAY_NAMES, name)]
    for guise in guises(name):
        for index, mark in ((layout.USERNAMES, "."), (layout.DISPLAY_NAMES, " ")):
            searches += [(index, each + "\0") for each in (guise, *_parted(guise, mark))]
    return avatars(tx, name_index.keys_named(tx, searches))


def hold_names(tx: Transaction) -> None:
    """Make the commit fail if another gives out a name first. Call it before any search."""
    tx.put_expiring("naming", secrets.token_hex(4), _HOLD_SECONDS)


def note_region(tx: Transaction, name: str) -> None:
    if not tx.raw(layout.REGIONS, fold(name)):
        tx.write("HSETNX", layout.REGIONS, fold(name), encode(Region(name=name)))


def region(tx: Transaction, name: str) -> Region | None:
    return tx.peek(layout.REGIONS, fold(name), Region) if name else None


def regions(tx: Transaction) -> list[Region]:
    stored = tx.client.hvals(tx.prefix + layout.REGIONS)
    return sorted((decode(raw, Region) for raw in stored), key=lambda found: fold(found.name))
