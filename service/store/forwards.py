"""Reading the whole log forwards, from a number or a time."""

from bisect import bisect_right
from collections.abc import Iterator

from service.store import layout
from service.store.log import Numbered, parse_entry
from service.store.replaced import last_entry
from service.store.roster import batches
from service.store.transaction import Conflict, Transaction

_BATCH = 100


def kept(tx: Transaction) -> range:
    """The numbers of the entries that the log holds."""
    last = last_entry(tx)
    return range(max(last - layout.LOG_ENTRIES, 0) + 1, last + 1)


def entries(tx: Transaction, numbers: range) -> Iterator[Numbered]:
    """Any that has been dropped from the log meanwhile is left out."""
    for batch in batches(numbers, _BATCH):
        stored = tx.client.hmget(tx.prefix + layout.ENTRIES, list(batch))
        for number, raw in zip(batch, stored, strict=True):
            if raw:
                yield Numbered(number, parse_entry(raw))


def first_later_than(tx: Transaction, numbers: range, time: int) -> int:
    def time_of(number: int) -> int:
        return next((found.entry.time for found in entries(tx, range(number, number + 1))), 0)

    return numbers.start + bisect_right(numbers, time, key=time_of)


def require_same_log(tx: Transaction) -> None:
    """Raises Conflict if a restore may have renumbered the log while it was being read."""
    if tx.client.get(tx.prefix + "rev") != tx.revision:
        raise Conflict
