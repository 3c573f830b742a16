"""The sorted sets in which avatars are found by the start of a name."""

from collections.abc import Iterable

from engine.names import look, plain
from service.store import layout
from service.store.scripts import Script
from service.store.transaction import Transaction
from service.text import fold

_FOLD_NAMES = Script("fold_names")
_MATCHES = 100
_BATCH = 1000
# A member of DISPLAY_NAMES, so that whatever replaces the index takes this away with it.
_ALL_FOLDED = "\0folded"
_RESUME_SECONDS = 600


def plain_entries(index: str, entry: str) -> set[str]:
    """What else to file an entry under: `zoë ann` is also `zoe ann` and `zoeann`."""
    name, _, key = entry.rpartition("\0")
    if index == layout.USERNAMES:
        name = name.replace(".", " ", 1)
    # An ordinary first and last name needs nothing more. `r a v e n` does.
    if name == plain(name) and name.count(" ") < 2:
        return set()
    spellings = {layout.name_entry(each, key) for each in (plain(name), look(name)) if each}
    return spellings - {entry}


def keys_starting(tx: Transaction, searches: Iterable[tuple[str, str]]) -> list[str]:
    """The first avatars for each index and start of a name, in one round trip."""
    pipeline = tx.client.pipeline(transaction=False)
    for index, start in searches:
        low = b"[" + fold(start).encode()
        pipeline.zrangebylex(tx.prefix + index, low, low + b"\xff", 0, _MATCHES)
    members = [member for found in pipeline.execute() for member in found]
    return list(dict.fromkeys(member.rpartition(b"\0")[2].decode() for member in members))


def keys_named(tx: Transaction, searches: Iterable[tuple[str, str]]) -> list[str]:
    """As `keys_starting`, after giving plain spellings to an index that was stored without them."""
    searches = list(searches)
    keys = keys_starting(tx, [*searches, (layout.DISPLAY_NAMES, _ALL_FOLDED)])
    if (marker := _ALL_FOLDED.lstrip("\0")) in keys:
        return [key for key in keys if key != marker]
    # A practice table lasts only hours, and none of its keys may outlive it.
    if tx.realm.expires:
        return keys
    for index in (layout.DISPLAY_NAMES, layout.USERNAMES):
        _fold_index(tx, index)
    tx.client.zadd(tx.prefix + layout.DISPLAY_NAMES, {_ALL_FOLDED: 0})
    tx.client.delete(*(_progress(tx, index) for index in (layout.DISPLAY_NAMES, layout.USERNAMES)))
    return keys_starting(tx, searches)


def _progress(tx: Transaction, index: str) -> str:
    return f"{tx.prefix}folding:{index}"


def _fold_index(tx: Transaction, index: str) -> None:
    """Runs once for a realm. If the request runs out of time, the next one carries on."""
    keys = [tx.prefix + layout.DISPLAY_NAMES, tx.prefix + index]
    low = tx.client.get(_progress(tx, index)) or b"-"
    while members := tx.client.zrangebylex(tx.prefix + index, low, b"+", 0, _BATCH):
        pairs = [(old, new) for old in members for new in plain_entries(index, old.decode())]
        _FOLD_NAMES(tx.client, keys, [word for pair in pairs for word in pair])
        low = b"(" + members[-1]
        tx.client.set(_progress(tx, index), low, ex=_RESUME_SECONDS)
