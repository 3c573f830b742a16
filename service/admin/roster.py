"""Many characters at once."""

from typing import Any

from flask import Response
from marshmallow import Schema, fields

from service.admin.bodies import narrowing
from service.admin.errors import ApiError
from service.admin.replies import Reply, Sheets, download, optional_text
from service.admin.routing import Call, route
from service.operations import exports, resets
from service.operations.rosters import roster
from service.text.validation import Whole


class RosterFilter(Schema):
    q = fields.String(metadata={"description": "Any part of a username or display name, or a key"})
    system = fields.String()
    region = fields.String(metadata={"description": "Where they were last heard from"})
    banned = fields.Boolean()
    forfeit = fields.Boolean(metadata={"description": "Whether a forfeit waits for staff"})


class RosterQuery(RosterFilter):
    limit = Whole(1, 1000, load_default=100)
    after = fields.String(metadata={"description": "The `next` value of the page before"})


class RosterPage(Sheets):
    next = optional_text("Null on the last page")


class MassReset(Schema):
    region = narrowing("Those last heard from in this region")
    system = narrowing("Those who play this system")
    confirm = fields.Boolean(metadata={"description": "Must be true"})


class ResetCount(Reply):
    matched = fields.Integer()
    reset = fields.Integer(metadata={"description": "The rest had nothing to reset"})


@route("GET", "/characters", query=RosterQuery, reply=RosterPage, needs="staff")
def search(call: Call) -> dict[str, Any]:
    """List or search characters, by username."""
    wanted = dict(call.query)
    limit, after = wanted.pop("limit"), wanted.pop("after", None)
    return roster.search(call.referee.open(call.realm), roster.Filter(**wanted), limit, after)


@route("GET", "/characters.csv", query=RosterFilter, media="text/csv", needs="staff")
def export(call: Call) -> Response:
    """The roster, for a spreadsheet."""
    file = exports.roster_file(call.referee.open(call.realm), roster.Filter(**call.query))
    return download(file, "text/csv", f"{call.realm}-characters.csv")


@route("POST", "/reset", body=MassReset, reply=ResetCount, needs="staff")
def reset(call: Call) -> dict[str, Any]:
    """Reset everyone in a region, a whole system, or one system in one region."""
    scope = {name: call.body.get(name, "").strip() for name in ("region", "system")}
    if not any(scope.values()):
        raise ApiError(400, "bad_body", "Say whom to reset: give region, system or both.")
    if not call.body.get("confirm"):
        tx = call.referee.open(call.realm)
        matched = sum(1 for _ in roster.members(tx, roster.Filter(**scope)))
        problem = f"This would reset up to {matched:,} characters. To do it, add confirm=true"
        raise ApiError(400, "confirm_needed", problem)
    return resets.reset_many(call.referee, call.realm, call.staff, **scope)
