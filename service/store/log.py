"""Reading the log."""

from typing import NamedTuple

from service.realm.entry import Entry
from service.store import layout
from service.store.codec import decode
from service.store.scripts import Script
from service.store.transaction import Transaction
from service.text import is_key

_WALK = Script("walk")
# Clicks wait while Redis runs a script, so a long walk is made in several.
_WALK_BATCH = 200


class Numbered(NamedTuple):
    number: int
    entry: Entry


def subjects_of(entry: Entry) -> list[str]:
    """The avatars and the fight under which an entry can be found."""
    named = {entry.avatar, *(who for e in entry.events for who in (e.actor, e.target) if who)}
    named.update(who for event in entry.events for who in event.facts.get("affected", ()))
    avatars = [who for who in named if is_key(who)]
    return [*avatars, entry.fight] if entry.fight else avatars


def filed_under(stored: bytes) -> list[str]:
    """The avatars and fight that a stored entry is filed under, read from its header alone."""
    return [link.partition("=")[0] for link in stored.partition(b"\n")[0].decode().split()[1:]]


def parse_entry(stored: bytes) -> Entry:
    return decode(stored.partition(b"\n")[2], Entry)


def newest(
    tx: Transaction, count: int, subject: str = "", start: int | None = None
) -> list[Numbered]:
    """Entries from `start` backwards: all, or those of one avatar or fight."""
    keys = [tx.prefix + name for name in (layout.ENTRIES, layout.HEADS, layout.LAST_ENTRY)]
    entries: list[Numbered] = []
    while len(entries) < count:
        # Each batch after the first begins with the last entry of the one before.
        repeated = min(len(entries), 1)
        first = entries[-1].number if entries else "" if start is None else start
        wanted = min(count - len(entries), _WALK_BATCH) + repeated
        found = _WALK(tx.client, keys, [subject, first, wanted])
        places = range(2 * repeated, len(found), 2)
        entries += [Numbered(found[at], parse_entry(found[at + 1])) for at in places]
        if len(found) < 2 * wanted:
            break
    return entries


def by_receipt(tx: Transaction, receipt: str) -> Numbered | None:
    number = tx.raw(layout.RECEIPTS, receipt).decode()
    stored = tx.raw(layout.ENTRIES, number) if number else b""
    return Numbered(int(number), parse_entry(stored)) if stored else None
