"""Finding realms, and opening transactions in them."""

import time
from collections.abc import Callable
from typing import NamedTuple

from service.realm import MAIN_REALM, REALM_NAME, Realm, new_realm
from service.store import layout
from service.store.codec import decode, encode
from service.store.mail import Inbox, parse_items
from service.store.scripts import NEVER_STORED, Client, Script
from service.store.transaction import Conflict, Transaction, new_revision
from service.text import fold

_CREATE = Script("create")
_OPEN = Script("open")
_PROBE = Script("probe")
# Above the commit of an attack in the largest fight.
_PROBE_BYTES = 256 * 1024
_CACHED_REALMS = 256


class UnknownRealm(Exception):
    pass


class Revision(NamedTuple):
    """A realm as it was at one moment. A transaction commits only while that still holds."""

    realm: Realm
    tag: bytes


class Store:
    def __init__(self, client: Client, clock: Callable[[], float] = time.time) -> None:
        self.client = client
        self._clock = clock
        self._cache: dict[str, Revision] = {}

    def ping(self) -> None:
        """Raises the store's own error unless an action could be stored now."""
        prefix = layout.prefix(MAIN_REALM)
        _PROBE(self.client, [prefix + "probe", prefix + NEVER_STORED], [bytes(_PROBE_BYTES)])

    def realm(self, name: str) -> Revision:
        """The realm as it is now."""
        if not REALM_NAME.fullmatch(name):
            raise UnknownRealm(name)
        prefix = layout.prefix(name)
        tag, raw = self.client.mget(prefix + "rev", prefix + "realm")
        if tag is None:
            self._cache.pop(name, None)
            if name != MAIN_REALM:
                raise UnknownRealm(name)
            self.create_realm(new_realm(name, now=int(self._clock())))
            return self.realm(name)
        if len(self._cache) >= _CACHED_REALMS:
            self._cache.clear()
        revision = self._cache[name] = Revision(decode(raw, Realm), tag)
        return revision

    def cached_realm(self, name: str) -> Revision:
        """The realm as this worker last saw it. `open_for_hud` notices if that is out of date."""
        return self._cache.get(name) or self.realm(name)

    def create_realm(self, realm: Realm, lifetime: int = 0) -> bool:
        """False if the name is taken. A realm with a lifetime, in seconds, is not listed."""
        if not lifetime:
            self.client.sadd(layout.REALMS, realm.name)
        prefix = layout.prefix(realm.name)
        keys = [prefix + "rev", prefix + "realm"]
        return bool(_CREATE(self.client, keys, [new_revision(), encode(realm), lifetime]))

    def realm_names(self) -> list[str]:
        return sorted(
            {MAIN_REALM, *(name.decode() for name in self.client.smembers(layout.REALMS))}
        )

    def open(self, revision: Revision, now: int) -> Transaction:
        return Transaction(self.client, revision.realm, revision.tag, now)

    def open_for_hud(
        self,
        revision: Revision,
        now: int,
        *,
        avatar: str,
        system: str,
        region: str,
        request_id: str,
        seen: int | None,
        heard: bool,
        secret_name: str = "",
    ) -> tuple[Transaction, Inbox, int]:
        """A transaction with the usual reads made, the unseen mail, and the recent requests."""
        tx = self.open(revision, now)
        names = [
            *("rev", "tick", layout.AVATARS, layout.REGIONS, layout.FIGHTS),
            layout.characters(system),
            layout.mailbox(revision.realm.epoch, system, avatar),
            f"rate:{avatar}",
            layout.unread(region),
            layout.PAIRINGS,
            layout.reply(avatar, request_id),
        ]
        if heard:
            names.append(layout.heard(avatar, system))
        prefix, position = tx.prefix, "" if seen is None else seen
        needed = (secret_name or "none") if revision.realm.pairing else ""
        found = _OPEN(
            self.client,
            [prefix + name for name in names],
            [revision.tag, avatar, system, fold(region), position, layout.RATE_SECONDS, needed],
        )
        if found is None:
            self._cache.pop(revision.realm.name, None)
            raise Conflict
        requests, clock, mail = found[:3]
        for at in range(3, len(found), 3):
            tx.stored[names[found[at]], found[at + 1].decode()] = found[at + 2]
        return tx, Inbox(clock, parse_items(mail, now - layout.MAIL_SECONDS)), requests
