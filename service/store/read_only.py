"""A view of the store in which commits are remembered in memory, and nothing is written."""

from typing import Any

from service.store.mail import Inbox
from service.store.realms import Revision, Store
from service.store.transaction import Address, Transaction


class _Unwritten(Transaction):
    def commit(self) -> None:
        """Later transactions see the changed documents. Log entries, mail and news are dropped."""
        self.stored.update(self._changed())


class ReadOnlyStore(Store):
    """Each document is read once and then kept, so make a new one for each request."""

    def __init__(self, store: Store) -> None:
        super().__init__(store.client)
        self._documents: dict[str, dict[Address, bytes]] = {}

    def open(self, revision: Revision, now: int) -> Transaction:
        tx = _Unwritten(self.client, revision.realm, revision.tag, now)
        tx.stored = self._documents.setdefault(revision.realm.name, {})
        return tx

    def open_for_hud(
        self, revision: Revision, now: int, **_: Any
    ) -> tuple[Transaction, Inbox, int]:
        """Fetches no mail, and does not count against the rate limit."""
        return self.open(revision, now), Inbox(0, []), 0
