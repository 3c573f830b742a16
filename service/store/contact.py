"""Whether a script has got through with each of a realm's present keys, for the set-up guide."""

import hashlib
from contextlib import suppress
from functools import lru_cache

from redis import RedisError

from service.realm import SCOPES, Scope
from service.store.scripts import Client
from service.store.transaction import Transaction

_CONTACT = "contact"


def _mark(epoch: str, key: str) -> bytes:
    """A new key changes it, and so does a restore."""
    return hashlib.sha256(f"{epoch} {key}".encode()).hexdigest()[:16].encode()


def note(tx: Transaction, scope: Scope) -> None:
    """Costs a worker one write for each key, and play goes on if that fails."""
    realm = tx.realm
    if not realm.expires:
        with suppress(RedisError):
            _note_once(tx.client, tx.prefix + _CONTACT, scope, realm.epoch, realm.keys[scope])


@lru_cache(maxsize=1024)
def _note_once(client: Client, name: str, scope: Scope, epoch: str, key: str) -> None:
    client.hset(name, scope, _mark(epoch, key))


def scopes_heard(tx: Transaction) -> set[Scope]:
    marks = zip(SCOPES, tx.client.hmget(tx.prefix + _CONTACT, SCOPES), strict=True)
    return {scope for scope, mark in marks if mark == _mark(tx.realm.epoch, tx.realm.keys[scope])}
