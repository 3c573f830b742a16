"""The secrets of each avatar's HUDs, and the questions that announcers have asked about them.

No backup holds any of this and no restore touches it, so a withdrawn secret stays withdrawn.
"""

from collections.abc import Iterator

from msgspec import Struct

from engine.rules import MINUTE
from engine.state import Document
from service.store import layout, roster
from service.store.codec import decode
from service.store.transaction import Transaction

MAX_HUDS = 12
ASKING_SECONDS = 60 * MINUTE


class PairedHud(Struct):
    # open.lua looks for this field by its name.
    secret: str
    time: int
    # The object's name and its region, as the announcer saw them.
    name: str
    region: str


class Pairing(Document):
    avatar: str
    # The avatar's legacy name, as an announcer last saw it.
    legacy_name: str
    # Oldest first.
    huds: list[PairedHud] = []


class Question(Struct):
    """A dialog that asks an avatar whether to pair a HUD."""

    ticket: str
    system: str
    object: str
    name: str
    channel: int
    time: int


class Asking(Struct):
    open: Question | None = None
    # An object's key for each question about it that did not end in a pairing.
    fruitless: list[str] = []


def of(tx: Transaction, avatar: str) -> Pairing | None:
    return tx.peek(layout.PAIRINGS, avatar, Pairing)


def everyone(tx: Transaction) -> Iterator[Pairing]:
    stored = dict(roster.documents(tx, layout.PAIRINGS))
    return (decode(raw, Pairing) for raw in stored.values())


def asking(tx: Transaction, avatar: str) -> Asking:
    return tx.get(layout.asking(avatar), "", Asking) or Asking()


def keep_asking(tx: Transaction, avatar: str, state: Asking) -> None:
    tx.put_expiring(layout.asking(avatar), state, ASKING_SECONDS)


def is_spent(tx: Transaction, ticket: str) -> bool:
    return tx.get(layout.spent_ticket(ticket), "", bool) is not None


def spend(tx: Transaction, ticket: str, seconds: int) -> None:
    tx.put_expiring(layout.spent_ticket(ticket), True, seconds)


def forget(tx: Transaction, avatar: str) -> None:
    tx.put(layout.PAIRINGS, avatar, None)
    tx.put(layout.asking(avatar), "", None)


def forget_everyone(tx: Transaction) -> None:
    # A new revision makes a pairing that is under way start again, without the old secrets.
    tx.edit_realm()
    tx.write("DEL", layout.PAIRINGS)
