"""Who an admin token belongs to, and what it may do."""

import hmac
from contextlib import suppress
from typing import NamedTuple

from service.admin.errors import ApiError
from service.operations.access import OWNER, token_hash
from service.realm.roles import Role, covers
from service.referee import Referee
from service.store.realms import UnknownRealm

__all__ = ["OWNER", "Holder", "holder_of", "identify", "require_role", "token_hash"]


class Holder(NamedTuple):
    name: str
    role: Role


HOST = Holder(OWNER, "full")


def identify(referee: Referee, token: str, realm: str | None) -> Holder | None:
    """Who holds this token, if it is the host's or one of this realm's own."""
    given = token_hash(token)
    if hmac.compare_digest(given, token_hash(referee.settings.admin_token)):
        return HOST
    with suppress(UnknownRealm):
        for known in referee.store.realm(realm).realm.tokens if realm else ():
            if hmac.compare_digest(given, known.sha256):
                return Holder(known.name, known.role)
    return None


def holder_of(referee: Referee, token: str, realm: str | None) -> str | None:
    """OWNER for the host's token, a name for one of this realm's own tokens, or None."""
    holder = identify(referee, token, realm)
    return holder.name if holder else None


def require_role(held: Role, needed: Role) -> None:
    if not covers(held, needed):
        problem = f"That needs a {needed} token, and yours is a {held} token. Ask the host."
        raise ApiError(403, "role_too_low", problem)
