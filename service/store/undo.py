"""Undo records: what each action changed, and whether that can still be put back.

An action can be undone only while its documents are as it left them. Harmless rewrites, such as
a click that ends a player's AFK, would break that test. So each leaves a "stand-in" note, which
says that the new bytes count as the old ones.
"""

from typing import Any

from engine.rules import DAY
from service.store import layout, log
from service.store.codec import encode
from service.store.transaction import Change, Transaction, fingerprint

# How long a stand-in note lasts. After that, the rewrite blocks the undo like any other change.
_STAND_IN_SECONDS = 7 * DAY


def changes_of(tx: Transaction, number: int) -> list[Change]:
    """What a log entry changed. Empty if nothing, or if that is no longer kept."""
    return tx.get(layout.UNDO, str(number), list[Change]) or []


def before_image(change: Change) -> bytes:
    before = bytes(change.before)
    return b"" if before == b"null" else before


def is_untouched(tx: Transaction, change: Change) -> bool:
    """Whether the document is as the action left it, apart from harmless rewrites."""
    found = fingerprint(tx.raw(change.collection, change.field))
    return found == change.after_fingerprint or _original(tx, found) == change.after_fingerprint


def note_stand_in(tx: Transaction, stored: bytes, document: Any) -> None:
    """Record that `document` is a harmless rewrite of `stored`, so that it blocks no undo."""
    written, before = fingerprint(encode(document)), fingerprint(stored)
    if written != before:
        tx.put_expiring(f"stand-in:{written}", _original(tx, before), _STAND_IN_SECONDS)


def _original(tx: Transaction, found: int) -> int:
    return tx.peek(f"stand-in:{found}", "", int) or found


def mark_undone(tx: Transaction, number: int) -> None:
    header, _, body = tx.raw(layout.ENTRIES, str(number)).partition(b"\n")
    entry = log.parse_entry(b"\n" + body)
    entry.undone = True
    tx.write("HSET", layout.ENTRIES, number, header + b"\n" + encode(entry))
    tx.put(layout.UNDO, str(number), None)
