"""When a realm last erased someone, by day, so that every machine deletes its older backups.

A restore leaves this as it is. It names nobody.
"""

from engine.rules import DAY
from service.store.transaction import Transaction

_ERASURES = "erasures"
# More days than daily backups can be kept for.
_DAYS = 100


def note(tx: Transaction) -> None:
    """Record an erasure, with the commit."""
    tx.write("ZADD", _ERASURES, tx.now, tx.now // DAY)
    tx.write("ZREMRANGEBYRANK", _ERASURES, 0, -_DAYS - 1)


def last_before(tx: Transaction, time: int) -> int:
    """The time of the last erasure on a day that had ended by then, or 0."""
    end = time // DAY * DAY - 1
    found = tx.client.zrevrangebyscore(tx.prefix + _ERASURES, end, 0, 0, 1, withscores=True)
    return int(found[0][1]) if found else 0
