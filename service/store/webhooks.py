"""A realm's Discord webhook, and how far the relay has got with it.

It is in no backup, and a restore leaves it alone: a copy of a realm must not post to its channel.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from redis.exceptions import LockError

from engine.state import Document
from service.store.transaction import Transaction

_COLLECTION, _FIELD = "discord", "webhook"
# Several times the longest that one post may take. After a crash, posting waits this long.
LEASE_SECONDS = 30


class Webhook(Document):
    url: str
    topics: list[str]
    set_by: str
    # The feed's cursor, past all that has been posted.
    cursor: str
    # Why it has been given up for good, or why the last post failed. Empty if all is well.
    stopped: str = ""
    problem: str = ""
    # How many posts in a row have failed, and when the next may be made.
    failures: int = 0
    not_before: float = 0
    last_posted: int | None = None
    test: Literal["", "waiting", "posted", "failed"] = ""
    test_time: int = 0


def get(tx: Transaction) -> Webhook | None:
    """To read or change."""
    return tx.get(_COLLECTION, _FIELD, Webhook)


def put(tx: Transaction, webhook: Webhook | None) -> None:
    tx.put(_COLLECTION, _FIELD, webhook)


@contextmanager
def lease(tx: Transaction) -> Iterator[bool]:
    """Whether this machine may post for the realm now. No other may until the block ends."""
    lock = tx.client.lock(f"{tx.prefix}discord-lease", LEASE_SECONDS)
    if not lock.acquire(blocking=False):
        yield False
        return
    try:
        yield True
    finally:
        with suppress(LockError):
            lock.release()
