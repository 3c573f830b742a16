"""Which systems a realm holds data of, whether or not they are loaded.

Each system's characters and ledgers are keys of their own, and nothing scans the keyspace. So the
realm keeps a list, and backup, restore and erasure go by that.
"""

from collections.abc import Iterable

from service.store import layout
from service.store.transaction import Transaction

# Format version 1 kept no list, so any realm may hold data of the systems of that time.
UNLISTED = ("march", "rpcss", "rptools", "vos")


def note(tx: Transaction, system: str) -> None:
    """List a system, with the commit."""
    tx.write("HSET", layout.HELD_SYSTEMS, system, "")


def systems(tx: Transaction, loaded: Iterable[str] = ()) -> list[str]:
    """The `loaded` systems, and then every other that the realm may hold data of."""
    return list(dict.fromkeys([*loaded, *UNLISTED, *sorted(tx.fields(layout.HELD_SYSTEMS))]))
