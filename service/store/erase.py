"""Rewriting stored records so that one avatar is no longer in them."""

import re
from collections.abc import Callable

from msgspec import Raw

from service.realm.entry import Entry
from service.store import layout, log
from service.store.codec import encode
from service.store.transaction import Transaction


def rewrite(tx: Transaction, collection: str, field: str, change: Callable[[bytes], bytes]) -> bool:
    """Replace a value with `change(value)`, or delete it if that is empty. True if it changed."""
    before = tx.raw(collection, field)
    after = change(before) if before else before
    if after != before:
        tx.put(collection, field, Raw(after) if after else None)
    return after != before


def rewritten_entry(stored: bytes, key: str, change: Callable[[Entry], Entry]) -> bytes:
    """Apply `change` to a stored entry. If it differs, also unlink it from `key`'s history."""
    entry = log.parse_entry(stored)
    changed = change(entry)
    if changed == entry:
        return stored
    changed.redacted = True
    header = re.sub(rb" %b=\d+" % key.encode(), b"", stored.partition(b"\n")[0])
    return header + b"\n" + encode(changed)


def rewrite_box(tx: Transaction, box: str, change: Callable[[str], str]) -> None:
    """Change the text of each item of mail or news, in its place."""
    for item in tx.client.lrange(tx.prefix + box, 0, -1):
        position, time, text = item.decode().split(" ", 2)
        if (changed := change(text)) != text:
            tx.write("LINSERT", box, "BEFORE", item, f"{position} {time} {changed}")
            tx.write("LREM", box, 1, item)


def drop_traces(tx: Transaction, key: str, systems: list[str], regions: list[str]) -> None:
    """Delete what is filed under an avatar's key, other than documents."""
    tx.write("HDEL", layout.HEADS, key)
    for system in systems:
        tx.write("DEL", layout.mailbox(tx.realm.epoch, system, key))
        tx.write("DEL", layout.heard(key, system))
        for region in regions:
            tx.write("ZREM", layout.unread(region), f"{system} {key}")
