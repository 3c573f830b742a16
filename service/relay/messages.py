"""Turning the feed into messages in which nothing pings, links or formats."""

import re
from collections.abc import Collection

from service.operations.feed import Cursor, Reader
from service.operations.publicity import Publicity
from service.realm.entry import Entry
from service.store.transaction import Transaction
from service.text import clip

# Discord's limit. It is in characters, which are never more than our count of bytes.
MAX_MESSAGE_BYTES = 2000
# So that a line still fits with its receipt when every character needs a backslash.
_SAFE_LINE_BYTES = 980

# Formatting, what starts an emoji or a link, and what makes a list or heading of a whole line.
_LIVE = re.compile(r"[\\*_~`|<>\[\]]|:(?=\S)|(?<=\D)/|^[#+-]")
_NUMBERED = re.compile(r"^(\d+)\.")


def plain(text: str) -> str:
    """One line that Discord shows as it is, but for a look-alike in place of each `@`."""
    text = " ".join(text.replace("@", "＠").split())
    return _NUMBERED.sub(r"\1\\.", _LIVE.sub(r"\\\g<0>", text))


def test(realm: str) -> str:
    return plain(f"This is a test from Knucklebone. The realm {realm} can post here.")


def next_after(tx: Transaction, after: Cursor, topics: Collection[str]) -> tuple[str, Cursor]:
    """As many lines as fit in one message, one for each action, and the cursor past them."""
    reader, message = Reader(tx, after), ""
    for entry, events in reader:
        text = reader.publicity.line(entry, events)
        if text and not _topics_of(reader.publicity, entry).isdisjoint(topics):
            # News of staff's work is not the line that its receipt vouches for.
            ending = f" #{entry.receipt}" if text == entry.line else ""
            longer = f"{message}\n{_line(text, ending)}".lstrip()
            if len(longer.encode()) > MAX_MESSAGE_BYTES:
                break
            message = longer
    reader.finish()
    return message, reader.cursor


def _line(text: str, ending: str) -> str:
    whole = plain(text) + ending
    if len(whole.encode()) <= MAX_MESSAGE_BYTES:
        return whole
    # Changed before the cut, because the look-alike is longer.
    return plain(clip(text.replace("@", "＠"), _SAFE_LINE_BYTES)) + ending


def _topics_of(publicity: Publicity, entry: Entry) -> set[str]:
    """An undo goes wherever its action went."""
    if entry.system is None:
        return {event.kind for event in publicity.events(entry).values()}
    entry = publicity.undone_by(entry) or entry
    topics = {kind for kind, _ in publicity.news(entry).values()}
    if any(event.kind == "roll" for event in entry.events):
        return topics | {"rolls"}
    return topics | {"moves"} if entry.fight or not topics else topics
