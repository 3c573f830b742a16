"""The count of practice tables, which all workers share, and clearing one away."""

from collections.abc import Iterable

from service.store import layout
from service.store.realms import Store
from service.store.scripts import Script
from service.store.transaction import Transaction

_TAKE_PLACE = Script("practice")
_TABLES = "kb:practice"


def take_place(store: Store, realm: str, now: int, expires: int, most: int) -> int:
    """0 if the table may open, else the seconds until one of the others ends."""
    free_at = int(_TAKE_PLACE(store.client, [_TABLES], [now, expires, realm, most]))
    return free_at - now if free_at else 0


def clear_away(tx: Transaction, collections: Iterable[str], document: str) -> None:
    """Delete a table's realm and free its place. Its mail and replies expire by themselves."""
    history = [layout.ENTRIES, layout.RECEIPTS, layout.HEADS, layout.UNDO, layout.ARCHIVED]
    names = ["rev", "realm", document, *history, *collections]
    tx.client.delete(*(tx.prefix + name for name in names))
    tx.client.zrem(_TABLES, tx.realm.name)
