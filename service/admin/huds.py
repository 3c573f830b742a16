"""Keys, scripts and panels."""

from contextlib import suppress
from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from engine.refusal import NotFound
from service.admin.replies import Reply, download
from service.admin.routing import Call, route
from service.inworld.scripts import GRIDS, script_names, unreachable_reason
from service.operations import huds
from service.play.links import site_url
from service.realm import SCOPES, Scope


class Keys(Reply):
    player = fields.String()
    staff = fields.String()
    announcer = fields.String()


class GridName(fields.String):
    """`opensim`, or as people write it: `OpenSimulator`, `Second Life`."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        name = "".join(filter(str.isalpha, value.lower()))
        return {"opensimulator": "opensim", "sl": "secondlife"}.get(name, name)


class ScriptQuery(Schema):
    scope = fields.String(
        validate=validate.OneOf(SCOPES), metadata={"description": "Whose key it gets"}
    )
    grid = GridName(
        load_default="secondlife",
        validate=validate.OneOf(list(GRIDS), error="must be one of {choices}"),
        metadata={"description": "Where it is to run"},
    )
    panel = fields.Boolean(metadata={"description": "For a HUD that has the panel's picture"})


@route("GET", "/keys", reply=Keys)
def keys(call: Call) -> dict[Scope, str]:
    """The keys that scripts now sign with."""
    return call.referee.store.realm(call.realm).realm.keys


@route("GET", "/scripts/<file>", query=ScriptQuery, media="text/plain")
def script(call: Call, file: str) -> Response:
    """A script ready to paste. A comment at its top says if the grid cannot reach its URL."""
    url = site_url(call.referee.settings)
    realm = call.referee.store.realm(call.realm).realm
    file = file.strip().lower()
    if file not in script_names():
        # A script may also be asked for by its system's name or title.
        with suppress(NotFound):
            file = call.system(file.removesuffix(".lsl")).script
    response = Response(huds.script(realm, file, url, **call.query), mimetype="text/plain")
    if reason := unreachable_reason(url, call.query["grid"]):
        response.headers["X-Knucklebone-Warning"] = ascii(" ".join(reason.split()))[1:-1]
    return response


@route("GET", "/panels/<system>.png", media="image/png")
def panel(call: Call, system: str) -> Response:
    """The picture that makes a HUD a panel, together with the script from `?panel=true`."""
    found = call.system(system)
    return download(huds.panel_picture(found), "image/png", f"{found.name}-panel.png")
