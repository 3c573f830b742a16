"""Changing HUD keys, and named admin tokens."""

from typing import Any

from marshmallow import Schema, fields, validate

from engine.phrases import listing
from engine.refusal import NotFound
from service.admin.replies import Reply
from service.admin.routing import Call, route
from service.operations import access
from service.realm import SCOPES, Scope
from service.realm.roles import ROLES
from service.text.validation import Whole


class Rotation(Schema):
    grace_seconds = Whole(
        0,
        access.MAX_GRACE_SECONDS,
        load_default=access.DEFAULT_GRACE_SECONDS,
        metadata={"description": "How long scripts with an old key go on working"},
    )


class NewKey(Reply):
    scope = fields.String()
    key = fields.String()
    old_keys_work_until = fields.Integer()


class OldKey(Reply):
    scope = fields.String()
    until = fields.Integer()


class OldKeys(Reply):
    old_keys = fields.List(fields.Nested(OldKey))


class RoleName(fields.String):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return super()._deserialize(value, *args, **kwargs).strip().lower()


class TokenName(Schema):
    name = fields.String(required=True, metadata={"description": "Whose it is, for the log"})
    role = RoleName(
        load_default="full",
        validate=validate.OneOf(ROLES, error="must be one of {choices}"),
        metadata={"description": "How much it may reach"},
    )


class Token(Reply):
    name = fields.String()
    created = fields.Integer()
    role = fields.String(validate=validate.OneOf(ROLES))


class NewToken(Token):
    token = fields.String(metadata={"description": "Shown this once"})


class Tokens(Reply):
    tokens = fields.List(fields.Nested(Token))


def _scope(name: str) -> Scope:
    for scope in SCOPES:
        if scope == name.lower():
            return scope
    raise NotFound("unknown_scope", f"A key's scope is {listing(SCOPES, 'or')}.", list(SCOPES))


@route("POST", "/keys/<scope>/rotate", body=Rotation, reply=NewKey)
def rotate(call: Call, scope: str) -> dict[str, Any]:
    """Make a new key. Old scripts work for a while, and tell their wearers to get a new one."""
    return call.run(lambda action: access.rotate_key(action, _scope(scope), **call.body))


@route("POST", "/keys/<scope>/revoke", body=Schema, reply=NewKey)
def revoke(call: Call, scope: str) -> dict[str, Any]:
    """Make a new key, and stop every older one at once."""
    return call.run(lambda action: access.rotate_key(action, _scope(scope), 0))


@route("GET", "/old-keys", reply=OldKeys)
def old_keys(call: Call) -> dict[str, Any]:
    """The rotated keys that still work, and until when."""
    tx = call.referee.open(call.realm)
    return {"old_keys": access.old_keys(tx.realm, tx.now)}


@route("DELETE", "/old-keys/<scope>", reply=OldKeys)
def end_grace(call: Call, scope: str) -> dict[str, Any]:
    """End a grace period early. The current key stays."""
    return {"old_keys": call.run(lambda action: access.revoke_old_keys(action, _scope(scope)))}


@route("GET", "/tokens", reply=Tokens)
def tokens(call: Call) -> dict[str, Any]:
    """Who holds an admin token for this realm."""
    return {"tokens": access.tokens(call.referee.open(call.realm).realm)}


@route("POST", "/tokens", body=TokenName, reply=NewToken, owner_only=True, status=201)
def create_token(call: Call) -> dict[str, Any]:
    """Make an admin token that works in this realm only."""
    return call.run(lambda action: access.create_token(action, **call.body))


@route("DELETE", "/tokens/<name>", reply=Tokens, owner_only=True)
def revoke_token(call: Call, name: str) -> dict[str, Any]:
    """Revoke an admin token."""
    return {"tokens": call.run(lambda action: access.revoke_token(action, name))}
