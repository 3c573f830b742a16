"""The count of practice tables, which all workers share, and clearing one away."""

from collections.abc import Iterable

from service.store import layout
from service.store.realms import Store
from service.store.scripts import Script
from service.store.transaction import Transaction

_TAKE_PLACE = Script("practice")
_TABLES = "kb:practice"
# By table, the time until which a newcomer may not take its place.
_HELD = "kb:practice-held"


def take_place(store: Store, realm: str, now: int, expires: int, most: int) -> int:
    """0 if the table may open, else the seconds until one of the others ends."""
    free_at = int(_TAKE_PLACE(store.client, [_TABLES], [now, expires, realm, most]))
    return free_at - now if free_at else 0


def hold(store: Store, realm: str, now: int, seconds: int, lifetime: int) -> None:
    """Keep newcomers from taking this table's place for that long."""
    store.client.zremrangebyscore(_HELD, "-inf", now - lifetime)
    store.client.zadd(_HELD, {realm: now + seconds})
    store.client.expire(_HELD, lifetime)


def take_idlest(store: Store, now: int) -> str | None:
    """The table whose hold ran out first. No two callers are given the same one."""
    while idlest := store.client.zrangebyscore(_HELD, "-inf", now, 0, 1):
        if store.client.zrem(_HELD, idlest[0]):
            return str(idlest[0].decode())
    return None


def next_idle(store: Store) -> int | None:
    """When the first hold runs out."""
    first = store.client.zrange(_HELD, 0, 0, withscores=True)
    return int(first[0][1]) if first else None


def clear_away(tx: Transaction, collections: Iterable[str], document: str) -> None:
    """Delete a table's realm and free its place. Its mail and replies expire by themselves."""
    history = [layout.ENTRIES, layout.RECEIPTS, layout.HEADS, layout.UNDO, layout.ARCHIVED]
    names = ["rev", "realm", document, *history, *collections]
    tx.client.delete(*(tx.prefix + name for name in names))
    tx.client.zrem(_TABLES, tx.realm.name)
    tx.client.zrem(_HELD, tx.realm.name)
