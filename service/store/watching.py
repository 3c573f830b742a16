"""Learning which documents play changes while a long job reads them a piece at a time.

While anyone watches, commit.lua notes each field that it writes in a watched hash. The job ends
with one short script, which deals with just those fields.

The notes are a hash whose fields are each watcher's token, each watched key, and "<key> <field>"
for each change. A watch has held only if its token is there and the count of watchers exists.
"""

import secrets
from collections.abc import Iterable
from contextlib import suppress

from redis import RedisError

from engine.rules import MINUTE
from service.store import layout
from service.store.scripts import NEVER_STORED, Script
from service.store.transaction import Transaction

_WATCH = Script("watch")
_MOST_SECONDS = 2 * MINUTE


class Watch:
    """Use it in a `with` block, which ends it."""

    def __init__(self, tx: Transaction) -> None:
        self.token = secrets.token_hex(8)
        self.keys = [tx.prefix + layout.WATCHERS, tx.prefix + layout.CHANGED]
        self._tx = tx
        self._begun = False

    def begin(self, collections: Iterable[str]) -> None:
        self._send(collections, _MOST_SECONDS)
        self._begun = True

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *_: object) -> None:
        if self._begun:
            # If this fails, the watch ends when its time is up.
            with suppress(RedisError):
                self._send((), 0)

    def _send(self, collections: Iterable[str], seconds: int) -> None:
        others = [self._tx.prefix + name for name in (NEVER_STORED, *collections)]
        _WATCH(self._tx.client, [*self.keys, *others], [self.token, seconds])
