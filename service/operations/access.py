"""HUD keys and named admin tokens."""

import hashlib
import secrets
from typing import Any

from engine.phrases import duration, listing
from engine.refusal import NotFound, Refusal
from engine.rules import DAY
from service.play.action import SERVER, Action
from service.realm import AdminToken, OldKey, Realm, Scope, new_key
from service.realm.roles import Role
from service.text import clean, clip, fold

OWNER = "owner"
DEFAULT_GRACE_SECONDS = 7 * DAY
MAX_GRACE_SECONDS = 90 * DAY
MAX_OLD_KEYS = 10
MAX_TOKENS = 200
MAX_TOKEN_NAME = 40


def token_hash(token: str) -> str:
    """Tokens are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def rotate_key(
    action: Action, scope: Scope, grace_seconds: int = DEFAULT_GRACE_SECONDS
) -> dict[str, Any]:
    """Make a new key. Older keys of this scope stop working within `grace_seconds`."""
    realm, until = action.tx.edit_realm(), action.now + grace_seconds
    old_keys = [*realm.old_keys, OldKey(scope, realm.keys[scope], until)]
    for old in old_keys:
        if old.scope == scope:
            old.until = min(old.until, until)
    realm.old_keys = [old for old in old_keys if old.until > action.now]
    if sum(old.scope == scope for old in realm.old_keys) > MAX_OLD_KEYS:
        problem = (
            f"{MAX_OLD_KEYS} old {scope} keys still work. Revoke them, or wait for one to end."
        )
        raise Refusal("too_many_keys", problem)
    realm.keys[scope] = new_key()
    realm.withdrawals += 1
    fate = f"work for {duration(grace_seconds)} more" if grace_seconds else "are revoked"
    action.note("key", f"There is a new {scope} key. The old ones {fate}.", scope=scope)
    return {"scope": scope, "key": realm.keys[scope], "old_keys_work_until": until}


def revoke_old_keys(action: Action, scope: Scope) -> list[dict[str, Any]]:
    """End a grace period early. The current key stays."""
    realm = action.tx.edit_realm()
    realm.old_keys = [old for old in realm.old_keys if old.scope != scope]
    realm.withdrawals += 1
    action.note("key", f"The old {scope} keys are revoked.", scope=scope)
    return old_keys(realm, action.now)


def old_keys(realm: Realm, now: int) -> list[dict[str, Any]]:
    return [{"scope": old.scope, "until": old.until} for old in realm.old_keys if old.until > now]


def tokens(realm: Realm) -> list[dict[str, Any]]:
    return [
        {"name": each.name, "created": each.created, "role": each.role} for each in realm.tokens
    ]


def token_from(realm: str, secret: str) -> str:
    return f"{realm}.{secret}"


def create_token(
    action: Action, name: str, secret: str = "", role: Role = "full"
) -> dict[str, Any]:
    """Make an admin token, random by default. Only its hash is stored, so it is shown once."""
    name, realm = clean(name), action.tx.edit_realm()
    if not 1 <= len(name) <= MAX_TOKEN_NAME or "/" in name or not name.strip("."):
        problem = f"A token's name must be 1 to {MAX_TOKEN_NAME} characters, with no slash."
        raise Refusal("bad_value", problem)
    if fold(name) in (OWNER, SERVER, *(fold(token.name) for token in realm.tokens)):
        raise Refusal("name_taken", f"The name {name} is taken. Revoke its token, or use another.")
    if len(realm.tokens) >= MAX_TOKENS:
        raise Refusal("too_many_tokens", f"A realm has at most {MAX_TOKENS} tokens. Revoke one.")
    token = token_from(realm.name, secret or secrets.token_hex(24))
    realm.tokens.append(AdminToken(name, token_hash(token), action.now, role))
    action.note("token", f"An admin token was made for {name}, with the role {role}.")
    return {"name": name, "created": action.now, "role": role, "token": token}


def revoke_token(action: Action, name: str) -> list[dict[str, Any]]:
    realm = action.tx.edit_realm()
    found = next((token for token in realm.tokens if fold(token.name) == fold(clean(name))), None)
    if found is None:
        names = [token.name for token in realm.tokens]
        known = f"Use {listing(names, 'or')}." if names else "This realm has none."
        problem = f"No token is called '{clip(clean(name), MAX_TOKEN_NAME)}'. {known}"
        raise NotFound("unknown_token", problem, names)
    realm.tokens.remove(found)
    realm.withdrawals += 1
    action.note("token", f"The admin token of {found.name} was revoked.")
    return tokens(realm)
