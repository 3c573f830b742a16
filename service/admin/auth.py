"""Who an admin token belongs to."""

import hashlib
import hmac
from contextlib import suppress

from service.referee import Referee
from service.store.realms import UnknownRealm

OWNER = "owner"


def token_hash(token: str) -> str:
    """Tokens are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def holder_of(referee: Referee, token: str, realm: str | None) -> str | None:
    """OWNER for the host's token, a name for one of this realm's own tokens, or None."""
    given = token_hash(token)
    if hmac.compare_digest(given, token_hash(referee.settings.admin_token)):
        return OWNER
    with suppress(UnknownRealm):
        for known in referee.store.realm(realm).realm.tokens if realm else ():
            if hmac.compare_digest(given, known.sha256):
                return known.name
    return None
