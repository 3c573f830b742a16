"""The texts of a realm's rulebooks, each under its digest."""

from collections.abc import Callable
from functools import partial

from engine.state import Document
from service.realm.shelf import digest_of
from service.store import layout
from service.store.transaction import Conflict, Transaction


class RulebookText(Document):
    # As it was uploaded: comments, line ends and all.
    text: str


class TextGone(Conflict, KeyError):
    """The realm has been restored or republished since it was read."""


def text(tx: Transaction, digest: str) -> str:
    stored = tx.peek(layout.RULEBOOKS, digest, RulebookText)
    if stored is None:
        raise TextGone(digest)
    return stored.text


def reader(tx: Transaction) -> Callable[[str], str]:
    """Reads a text later on, without keeping the documents of `tx` in memory."""
    empty = partial(Transaction, tx.client, tx.realm, tx.revision, tx.now)
    return lambda digest: text(empty(), digest)


def keep(tx: Transaction, text: str) -> str:
    """Store a text, with the commit, and return its digest."""
    digest = digest_of(text)
    tx.put(layout.RULEBOOKS, digest, RulebookText(text))
    return digest


def forget(tx: Transaction, digest: str) -> None:
    tx.put(layout.RULEBOOKS, digest, None)
