"""Admin routes for lines of succession."""

from typing import Any

from marshmallow import Schema, fields, validate

from engine.rpcss.posts import MAX_AGENTS
from service.admin.bodies import NameList
from service.admin.routing import Call, route
from service.extensions.rpcss import operations


class SuccessionOrder(Schema):
    agents = NameList(
        required=True,
        validate=validate.Length(1, MAX_AGENTS, error="must name from {min} to {max} agents"),
        metadata={"description": "Keys or usernames, next in line first. Others follow them."},
    )


class PostHolder(Schema):
    key = fields.String()
    username = fields.String()
    name = fields.String()
    promotable = fields.Boolean()


class SuccessionLine(Schema):
    faction = fields.String()
    track = fields.String()
    head = fields.Nested(PostHolder, allow_none=True)
    agents = fields.List(fields.Nested(PostHolder))
    next = fields.String(allow_none=True, metadata={"description": "The key of who would succeed"})


class SuccessionLines(Schema):
    lines = fields.List(fields.Nested(SuccessionLine))


@route("GET", "/rpcss/lines", reply=SuccessionLines, needs="staff")
def list_lines(call: Call) -> dict[str, Any]:
    """Every faction's lines of succession."""
    return {"lines": call.run(operations.list_lines)}


@route("GET", "/rpcss/lines/<faction>", reply=SuccessionLines, needs="staff")
def faction_lines(call: Call, faction: str) -> dict[str, Any]:
    """One faction's four lines of succession."""
    return {"lines": call.run(lambda action: operations.list_lines(action, faction))}


@route("GET", "/rpcss/lines/<faction>/<track>", reply=SuccessionLine, needs="staff")
def show_line(call: Call, faction: str, track: str) -> dict[str, Any]:
    """A head and their agents, next in line first."""
    return call.run(lambda action: operations.show_line(action, faction, track))


@route(
    "PUT",
    "/rpcss/lines/<faction>/<track>",
    body=SuccessionOrder,
    reply=SuccessionLine,
    needs="staff",
)
def reorder_line(call: Call, faction: str, track: str) -> dict[str, Any]:
    """Reorder a line of succession."""
    agents = call.body["agents"]
    return call.run(lambda action: operations.reorder_line(action, faction, track, agents))


@route("POST", "/rpcss/lines/<faction>/<track>/promote", reply=SuccessionLine, needs="staff")
def promote(call: Call, faction: str, track: str) -> dict[str, Any]:
    """Fill a vacant post with the next in line."""
    return call.run(lambda action: operations.promote(action, faction, track))
