"""The record of a form that was sent, by which a second copy of it is known."""

from typing import NamedTuple

from msgspec import Struct

from engine.rules import HOUR
from service.store import layout
from service.store.codec import decode, encode
from service.store.realms import Store
from service.store.transaction import Transaction

REMEMBERED_SECONDS = HOUR


class Outcome(Struct):
    """What the sender was told, and the address that they were sent to."""

    notice: str = ""
    location: str = ""


class Sent(Struct):
    # The request that is acting on the form.
    request: str
    # Set in the same commit as the form's change, so it is true even after a crash.
    committed: bool = False
    # None while that request is still at work.
    outcome: Outcome | None = None


class Overtaken(Exception):
    """This request was so slow that another copy of its form has taken over."""


class Claim(NamedTuple):
    """One request's right to act on a form."""

    realm: str
    form: str
    request: str

    @property
    def _name(self) -> str:
        return f"form:{self.form}"

    @property
    def _key(self) -> str:
        return layout.prefix(self.realm) + self._name

    def take(self, store: Store, seconds: int) -> bool:
        """False if another request has it. Unless something is committed, it ends by itself."""
        return bool(store.client.set(self._key, encode(Sent(self.request)), nx=True, ex=seconds))

    def read(self, store: Store) -> Sent | None:
        raw = store.client.get(self._key)
        return decode(raw, Sent) if raw else None

    def join(self, tx: Transaction) -> None:
        """Make this transaction's commit record that the form has been acted on."""
        sent = tx.get(self._name, "", Sent)
        if sent and sent.request != self.request:
            raise Overtaken
        tx.put_expiring(self._name, Sent(self.request, committed=True), REMEMBERED_SECONDS)

    def finish(self, store: Store, outcome: Outcome | None) -> None:
        """A form that changed nothing and has no outcome may be sent again."""
        sent = self.read(store)
        if sent and sent.request != self.request:
            return
        if outcome or (sent and sent.committed):
            done = Sent(self.request, bool(sent and sent.committed), outcome or Outcome())
            store.client.set(self._key, encode(done), ex=REMEMBERED_SECONDS)
        else:
            store.client.delete(self._key)

    def forget(self, store: Store) -> None:
        store.client.delete(self._key)
