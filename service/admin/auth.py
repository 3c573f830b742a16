"""Who an admin token belongs to."""

import hmac
from contextlib import suppress

from service.operations.access import OWNER, token_hash
from service.referee import Referee
from service.store.realms import UnknownRealm

__all__ = ["OWNER", "holder_of", "token_hash"]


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
