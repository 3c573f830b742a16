"""Walking through a realm's avatars and documents a batch at a time."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from engine.state import Avatar
from service.store import layout
from service.store.codec import decode
from service.store.transaction import Transaction

T = TypeVar("T")

_BATCH = 250


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[at : at + size] for at in range(0, len(items), size))


def avatar_batches(tx: Transaction, start: str = "") -> Iterator[list[Avatar]]:
    """Every avatar by username, from the index entry `start` on."""
    low = b"[" + start.encode()
    while members := tx.client.zrangebylex(tx.prefix + layout.USERNAMES, low, b"+", 0, _BATCH):
        keys = [member.rpartition(b"\0")[2] for member in members]
        stored = tx.client.hmget(tx.prefix + layout.AVATARS, keys)
        yield [decode(raw, Avatar) for raw in stored if raw]
        low = b"(" + members[-1]


def documents(tx: Transaction, collection: str) -> Iterator[tuple[str, bytes]]:
    """Each field of a collection, as stored. One that is written meanwhile may come twice."""
    for field, raw in tx.client.hscan_iter(tx.prefix + collection, count=_BATCH):
        yield field.decode(), raw


def size(tx: Transaction, collection: str) -> int:
    return int(tx.client.hlen(tx.prefix + collection))


def forfeits_waiting(tx: Transaction, system: str) -> list[str]:
    """Whose forfeits wait for staff. Decoding every sheet would keep a HUD waiting."""
    stored = documents(tx, layout.characters(system))
    return sorted({key for key, raw in stored if b'"forfeit_to":"' in raw})
