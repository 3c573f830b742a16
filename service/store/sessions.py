"""Console sessions. They belong to no realm, and are in no backup."""

import hashlib

from msgspec import Struct

from service.store.codec import decode, encode
from service.store.realms import Store


class Session(Struct):
    # The realm of a named token; None for the host's.
    realm: str | None
    # Shows which token logged in, but only to someone who has the cookie too.
    proof: str
    until: int
    # What the last action came to, for the next page to say.
    notice: str = ""


def _key(cookie: str) -> str:
    return f"kb:session:{hashlib.sha256(cookie.encode(errors='replace')).hexdigest()}"


def create(store: Store, cookie: str, session: Session, seconds: int) -> None:
    store.client.set(_key(cookie), encode(session), ex=seconds)


def read(store: Store, cookie: str) -> Session | None:
    raw = store.client.get(_key(cookie))
    return decode(raw, Session) if raw else None


def update(store: Store, cookie: str, session: Session) -> None:
    """Never brings back one that has ended meanwhile."""
    store.client.set(_key(cookie), encode(session), xx=True, keepttl=True)


def delete(store: Store, cookie: str) -> None:
    store.client.delete(_key(cookie))
