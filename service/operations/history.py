"""The log as staff read it: one row per event, newest first."""

from collections.abc import Iterator
from typing import Any

import msgspec

from engine.refusal import Refusal
from engine.state import Event
from service.operations.fights import find_fight_id
from service.operations.lookup import find_avatar
from service.realm.entry import Entry
from service.store import log
from service.store.transaction import Transaction

_BATCH = 250


def public_view(entry: Entry, event: Event, position: int) -> dict[str, Any]:
    """The fields that the public feed shares with the log. Staff's own go in `event_view`."""
    return {
        **event.facts,
        "receipt": entry.event_receipt(position),
        "time": event.time,
        "system": entry.system,
        "kind": event.kind,
        "actor": event.actor,
        "target": event.target,
        "text": event.text,
        "rolls": msgspec.to_builtins(event.rolls),
        "region": entry.region,
        "undone": entry.undone,
    }


def event_view(entry: Entry, position: int) -> dict[str, Any]:
    event = entry.events[position]
    return public_view(entry, event, position) | {
        "fight": entry.fight or event.facts.get("fight"),
        "staff": entry.staff,
        "secret": event.audience is not None,
    }


def subject_of(tx: Transaction, who: str | None, fight: str | None) -> str:
    """What the log files the named avatar or fight under. With neither, it is the whole log."""
    return find_avatar(tx, who).key if who else find_fight_id(tx, fight) if fight else ""


def newest_first(entry: Entry, subject: str) -> list[int]:
    """Its events' positions. Of an entry that many share, an avatar's history has their own."""
    shared = subject and entry.is_batch()
    return [
        position
        for position, event in reversed(list(enumerate(entry.events)))
        if not (shared and event.target != subject)
    ]


def events(
    tx: Transaction,
    limit: int,
    subject: str = "",
    before: str | None = None,
    character: tuple[str, int] | None = None,
) -> dict[str, Any]:
    """A page of events, of all or of one avatar or fight. `next` is `before` for the next page.

    `character` narrows an avatar's events to one character, by its system and number.
    """
    start, end = _read_cursor(before) if before else (None, None)
    rows: list[dict[str, Any]] = []
    for number, entry in _entries(tx, limit + 1, subject, start, character):
        last = min(end or 0, len(entry.events)) if number == start else len(entry.events)
        for position in newest_first(entry, subject):
            if position >= last:
                continue
            if len(rows) == limit:
                return {"events": rows, "next": f"{number}.{position + 1}"}
            rows.append(event_view(entry, position))
    return {"events": rows, "next": None}


def _entries(
    tx: Transaction, size: int, subject: str, start: int | None, character: tuple[str, int] | None
) -> Iterator[log.Numbered]:
    size = max(size, _BATCH) if character else size
    while True:
        found = log.newest(tx, size + 1, subject, start)
        for each in found[:size]:
            if character in (None, (each.entry.system, each.entry.characters.get(subject, 1))):
                yield each
        if len(found) <= size:
            return
        start = found[size].number


def _read_cursor(cursor: str) -> tuple[int, int]:
    number, _, position = cursor.partition(".")
    if not all(part.isascii() and part.isdigit() and len(part) < 13 for part in (number, position)):
        problem = "There is no such page. Its `before` must be the `next` of an earlier page."
        raise Refusal("bad_value", problem)
    return int(number), int(position)
