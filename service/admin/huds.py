"""Keys and scripts."""

from flask import Response
from marshmallow import Schema, fields, validate

from service.admin.replies import Reply
from service.admin.routing import Call, route
from service.links import site_url
from service.operations import huds
from service.realm import SCOPES, Scope
from service.scripts import unreachable_reason


class Keys(Reply):
    player = fields.String()
    staff = fields.String()
    announcer = fields.String()


class ScriptQuery(Schema):
    scope = fields.String(
        validate=validate.OneOf(SCOPES), metadata={"description": "Whose key it gets"}
    )


@route("GET", "/keys", reply=Keys)
def keys(call: Call) -> dict[Scope, str]:
    """The keys that scripts now sign with."""
    return call.referee.store.realm(call.realm).realm.keys


@route("GET", "/scripts/<file>", query=ScriptQuery, media="text/plain")
def script(call: Call, file: str) -> Response:
    """A script ready to paste. A comment at its top says if Second Life cannot reach its URL."""
    url = site_url(call.referee.settings)
    realm = call.referee.store.realm(call.realm).realm
    response = Response(
        huds.script(realm, file, url, call.query.get("scope")), mimetype="text/plain"
    )
    if reason := unreachable_reason(url):
        response.headers["X-Knucklebone-Warning"] = ascii(" ".join(reason.split()))[1:-1]
    return response
