"""Finding a result in the log for someone who asks, with only what they may see of it."""

from engine.state import Avatar
from service import catalogue
from service.realm import pasted
from service.realm.entry import MAX_LINE_BYTES, Entry
from service.store import layout, log
from service.store.transaction import Transaction

# How many of the latest actions are searched when there is no code to go by.
LOOK_BACK = 200


def texts(entry: Entry, reader: str | None = None) -> list[str]:
    """The line that chat showed, and the secrets that were told to `reader`."""
    secrets = [event.text for event in entry.events if reader in (event.audience or ())]
    return [text for text in (entry.line, *secrets) if text]


def find(tx: Transaction, receipt: str, reader: str | None = None) -> Entry | None:
    """Another's secret is answered exactly like a result that does not exist."""
    found = log.by_receipt(tx, receipt)
    return found.entry if found and texts(found.entry, reader) else None


def check(tx: Transaction, text: str, reader: str | None = None) -> list[pasted.Finding]:
    def lookup(receipt: str) -> list[str] | None:
        entry = find(tx, receipt, reader)
        return texts(entry, reader) if entry else None

    return pasted.findings(text, lookup)


def last_of(tx: Transaction, who: str, reader: str) -> Entry | None:
    """The latest result from someone's HUD. Others get only what was said aloud."""
    for _, entry in log.newest(tx, LOOK_BACK, who):
        if entry.avatar == who and (
            texts(entry, reader) if who == reader else _was_aloud(tx, entry)
        ):
            return entry
    return None


def with_words(tx: Transaction, text: str) -> Entry | None:
    """The latest result that was said aloud in just these words."""
    if len(text) > 2 * MAX_LINE_BYTES:
        return None
    # Comparing lines is slow, so first skip any that has a number which the text lacks.
    numbers = pasted.numbers_in(text)
    for _, entry in log.newest(tx, LOOK_BACK):
        likely = _was_aloud(tx, entry) and pasted.numbers_in(entry.line) <= numbers
        if likely and pasted.holds_line(text, entry.line):
            return entry
    return None


def _was_aloud(tx: Transaction, entry: Entry) -> bool:
    system = catalogue.systems(tx).get(entry.system or "")
    personal = system.personal_kinds if system else frozenset()
    kinds = {event.kind for event in entry.events if event.audience is None}
    return bool(entry.line) and not entry.staff and not kinds <= personal


def username(tx: Transaction, key: str | None) -> str:
    """A display name can be anyone's, so a friend could otherwise roll under it."""
    avatar = tx.peek(layout.AVATARS, key, Avatar) if key else None
    return avatar.username if avatar else ""
