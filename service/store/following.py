"""Reading the log forwards, for one avatar."""

from service.store import layout
from service.store.log import Numbered, parse_entry
from service.store.scripts import Script
from service.store.transaction import Transaction

_FOLLOWING = Script("following")
# Redis serves nobody else while a script runs, and anyone may open the page that asks for this.
MAX_STEPS = 5000


def entries_after(tx: Transaction, avatar: str, number: int, count: int) -> list[Numbered]:
    """The avatar's next entries, oldest first. Empty if they have had over MAX_STEPS since."""
    args = [avatar, number, count, MAX_STEPS]
    keys = [tx.prefix + layout.ENTRIES, tx.prefix + layout.HEADS]
    numbers = [str(found) for found in _FOLLOWING(tx.client, keys, args)]
    tx.prefetch(layout.ENTRIES, numbers)
    stored = [(found, tx.raw(layout.ENTRIES, found)) for found in numbers]
    return [Numbered(int(found), parse_entry(raw)) for found, raw in stored if raw]
