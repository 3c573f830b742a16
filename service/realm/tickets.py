"""The tickets and secrets of pairing. Offering one stores nothing, so asking can crowd out nobody.

A ticket is the time, a random part and a seal that ties both to one avatar. The secret that goes
with it starts with the ticket, which names it, and ends in a part that only the service can derive.
"""

import hashlib
import hmac
import re
import secrets

from engine.rules import MINUTE
from service.realm import Realm

TICKET_LENGTH = 24
MARK_LENGTH = 8
TICKET_SECONDS = 10 * MINUTE
_TICKET = re.compile(f"[0-9a-f]{{{TICKET_LENGTH}}}")


def _derived(realm: Realm, *words: str) -> str:
    return hmac.digest(realm.pairing_root.encode(), " ".join(words).encode(), "sha256").hex()


def witness_secret(realm: Realm, announcer_key: str) -> str:
    """It changes with the announcer key, but cannot be worked out from that key alone."""
    return _derived(realm, "witness", announcer_key)


def _sealed(realm: Realm, avatar: str, start: str) -> str:
    return (start + _derived(realm, "ticket", avatar, start))[:TICKET_LENGTH]


def issue(realm: Realm, avatar: str, now: int) -> str:
    return _sealed(realm, avatar, f"{now:08x}{secrets.token_hex(4)}")


def name_in(proof: str) -> str:
    """The ticket that names the secret behind a proof, or "" if there is none."""
    found = _TICKET.match(proof)
    return found[0] if found else ""


def is_valid(realm: Realm, avatar: str, ticket: str, at: int) -> bool:
    return (
        _TICKET.fullmatch(ticket) is not None
        and hmac.compare_digest(ticket, _sealed(realm, avatar, ticket[:16]))
        and at - int(ticket[:8], 16) < TICKET_SECONDS
    )


def secret_for(realm: Realm, avatar: str, ticket: str) -> str:
    return ticket + _derived(realm, "secret", avatar, ticket)[:32]


def mark_of(secret: str) -> str:
    """The ticket's seal, which is all that a HUD keeps of its secret when it gets a new owner."""
    return secret[TICKET_LENGTH - MARK_LENGTH : TICKET_LENGTH]


def number_of(ticket: str) -> int:
    """Four digits that both the HUD and the announcer show, for the player to compare."""
    return 1000 + int(ticket[8:16], 16) % 9000


def proves(secret: str, signature: str, proof: str) -> bool:
    """Whether `proof` was made with this secret, for the request that has this signature."""
    expected = secret[:TICKET_LENGTH] + hashlib.sha256((signature + secret).encode()).hexdigest()
    return hmac.compare_digest(expected.encode(), proof.encode())
