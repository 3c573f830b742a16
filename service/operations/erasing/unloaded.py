"""Taking an avatar out of a system that is not loaded, where no rules can be asked how."""

from typing import Any

import msgspec

from service.store import layout
from service.store.codec import encode
from service.store.transaction import Transaction


def end_fight(tx: Transaction, system: str, key: str) -> None:
    """End their fight with no winner, since only the rules know how it would go on without them.

    The documents are changed as plain JSON, so that each keeps the version that it was stored in.
    """
    characters = layout.characters(system)
    character = tx.get(characters, key, dict[str, Any])
    fight_id = character and character.get("fight")
    fight = tx.get(layout.FIGHTS, fight_id, dict[str, Any]) if fight_id else None
    if fight is None:
        return
    fighters = fight["fighters"] + [request["fighter"] for request in fight["requests"]]
    for who in filter(None, [fight["judge"], *(fighter["id"] for fighter in fighters)]):
        other = tx.get(characters, who, dict[str, Any])
        if other and other.get("fight") == fight["id"]:
            other["fight"] = None
    fight.update(phase="over", turn=None, votes={})
    tx.archive(fight["id"])


def ledger_without(key: str, raw: bytes) -> bytes:
    """The ledger with their key out of every list and table. A post that they held is vacant."""

    def without(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: without(inner) for name, inner in value.items() if name != key}
        if isinstance(value, list):
            return [without(inner) for inner in value if inner != key]
        return None if value == key else value

    return encode(without(msgspec.json.decode(raw)))
