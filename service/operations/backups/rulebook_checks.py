"""Checking the rulebooks in a backup. What is unsound raises ValueError, with the reason."""

from engine.rulebook.loader import load
from engine.rulebook.mistakes import Mistake
from service import catalogue
from service.operations.backups.checks import Found, Reader, in_time, one_line, require
from service.realm import REALM_NAME
from service.realm.shelf import MOST_RULEBOOKS, Shelved, digest_of
from service.store import layout
from service.store.codec import decode, encode
from service.store.contents import Contents
from service.store.rulebooks import RulebookText

# Far more than MOST_RULEBOOKS can use up.
_LAST_CHANNEL = 10_000


def text(reader: Reader, found: Found) -> tuple[str, bytes]:
    """Workers trust a digest to name one text for ever, so a backup must not give it another."""
    stored = decode(found.raw, RulebookText)
    require(digest_of(stored.text) == found.field, "its text has been changed since the backup")
    return found.field, encode(stored)


def require_playable(contents: Contents) -> None:
    """Every version that the realm lists has its text, and loads."""
    shelf = contents.realm.rulebooks
    require(len(shelf) <= MOST_RULEBOOKS, "there are more than a realm holds")
    channels = [shelved.channel for shelved in shelf.values()]
    channels += [system.channel for system in catalogue.built_in().values()]
    require(len(set(channels)) == len(channels), "two systems share a chat channel")
    for name, shelved in shelf.items():
        require(REALM_NAME.fullmatch(name), f"'{name}' cannot be the name of a rulebook")
        require(0 < shelved.channel < _LAST_CHANNEL, f"the channel of {name} is out of range")
        _require_versions(contents, name, shelved)


def _require_versions(contents: Contents, name: str, shelved: Shelved) -> None:
    numbers = [version.number for version in shelved.versions]
    is_ordered = numbers and numbers == sorted(set(numbers)) and 0 < numbers[0] <= numbers[-1] < 1e6
    require(is_ordered, f"the versions of {name} are missing or out of order")
    for version in shelved.versions:
        which = f"version {version.number} of {name}"
        raw = contents.hashes[layout.RULEBOOKS].get(version.digest)
        require(raw, f"{which} has no text")
        try:
            book = load(decode(raw or b"", RulebookText).text)
        except Mistake as mistake:
            raise ValueError(f"{which} does not load. {mistake.text}") from None
        require(book.title == version.title, f"{which} is listed under another title")
        one_line(version.by)
        in_time(version.published)
