"""The feed: public events, oldest first, behind a cursor that survives a restore."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from engine.refusal import Refusal
from service.operations.history import public_view
from service.operations.publicity import Events, Publicity
from service.realm.entry import Entry
from service.store import forwards, log
from service.store.transaction import Transaction

# The most entries that one page looks at, public or not.
MAX_LOOKED_AT = 5000
_CURSOR = re.compile(r"(\w{1,40})\.(\d{1,12})\.(\d{1,6})\.(\d{1,12})\.([0-9A-Z]{10}|-)", re.ASCII)


class Cursor(NamedTuple):
    """The next event to read is at `position` in the entry `number`.

    A restore renumbers the log and changes the realm's epoch. The place is then found again by the
    `receipt` and `time` of the last entry that the reader was given.
    """

    epoch: str = "0"
    number: int = 0
    position: int = 0
    time: int = 0
    receipt: str = "-"

    def __str__(self) -> str:
        return ".".join(map(str, self))

    @classmethod
    def read(cls, text: str) -> "Cursor":
        if text.strip() in ("", "0"):
            return cls()
        if not (parts := _CURSOR.fullmatch(text.strip())):
            problem = "after: must be the `next` of an earlier page. Leave it out for the first."
            raise Refusal("bad_value", problem)
        return cls(parts[1], int(parts[2]), int(parts[3]), int(parts[4]), parts[5])

    @classmethod
    def at_end(cls, tx: Transaction) -> "Cursor":
        """It may name a secret entry's receipt, so it is not for giving out."""
        for number, entry in log.newest(tx, 1):
            return cls(tx.realm.epoch, number + 1, 0, tx.now, entry.receipt)
        return cls(tx.realm.epoch, 1, 0, tx.now - 1)


class Reader:
    """Yields each public entry after a cursor. `cursor` passes one when the next is asked for."""

    def __init__(self, tx: Transaction, after: Cursor) -> None:
        self.publicity = Publicity(tx)
        self._tx = tx
        self._kept = forwards.kept(tx)
        self.cursor = self._found_again(after)

    def __iter__(self) -> Iterator[tuple[Entry, Events]]:
        numbers = range(self.cursor.number, self._kept.stop)[:MAX_LOOKED_AT]
        for number, entry in forwards.entries(self._tx, numbers):
            start = self.cursor.position if number == self.cursor.number else 0
            self.cursor = self.cursor._replace(number=number, position=start)
            public = self.publicity.events(entry)
            if unread := {at: event for at, event in public.items() if at >= start}:
                yield entry, unread
                self.cursor = self.cursor._replace(time=entry.time, receipt=entry.receipt)
        self.cursor = self.cursor._replace(number=max(numbers.stop, numbers.start), position=0)

    def stop_before(self, entry: Entry, position: int) -> None:
        """End the page within an entry, of which some events have been given."""
        self.cursor = self.cursor._replace(
            position=position, time=entry.time, receipt=entry.receipt
        )

    def finish(self) -> bool:
        """Whether the log goes on past the cursor. Raises Conflict if a restore got in the way."""
        forwards.require_same_log(self._tx)
        return self.cursor.number < self._kept.stop

    def _found_again(self, cursor: Cursor) -> Cursor:
        number, position, epoch = cursor.number, cursor.position, self._tx.realm.epoch
        if cursor.epoch != epoch or number > self._kept.stop:
            if found := log.by_receipt(self._tx, cursor.receipt):
                number = found.number + (position == 0)
            else:
                number, position = self._first_since(cursor.time), 0
        if number < self._kept.start:
            number, position = self._kept.start, 0
        return cursor._replace(epoch=epoch, number=number, position=position)

    def _first_since(self, time: int) -> int:
        """Of the entries in that very second, only those after a restore are new to the reader."""
        later = forwards.first_later_than(self._tx, self._kept, time)
        second = range(forwards.first_later_than(self._tx, self._kept, time - 1), later)
        entries = forwards.entries(self._tx, second[-MAX_LOOKED_AT:])
        return max((n for n, entry in entries if entry.events[0].kind == "restore"), default=later)


def page(tx: Transaction, after: str = "", limit: int = 100) -> dict[str, Any]:
    """`next` is always given, for the reader to keep and to ask with later."""
    reader = Reader(tx, Cursor.read(after))
    rows: list[dict[str, Any]] = []
    for entry, events in reader:
        positions, room = list(events), limit - len(rows)
        rows += [_view(entry, events, position) for position in positions[:room]]
        if len(positions) > room:
            if room:
                reader.stop_before(entry, positions[room])
            break
    return {"events": rows, "next": str(reader.cursor), "more": reader.finish()}


def latest(tx: Transaction, count: int) -> list[tuple[Entry, str]]:
    """The public entries among the last `count`, newest first, each with its line."""
    publicity = Publicity(tx)
    found = ((entry, publicity.events(entry)) for _, entry in log.newest(tx, count))
    return [(entry, publicity.line(entry, events)) for entry, events in found if events]


def _view(entry: Entry, events: Events, position: int) -> dict[str, Any]:
    view = public_view(entry, events[position], position)
    # A fight's id opens its page, which would show the rest of a scene that turns quiet later.
    view.pop("fight", None)
    tag = hashlib.sha256(entry.fight.encode()).hexdigest()[:12] if entry.fight else None
    return view | {"fight_tag": tag}
