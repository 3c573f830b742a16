"""The log."""

from typing import Any

from marshmallow import Schema, fields

from service.admin.routing import Call, route
from service.operations import history
from service.operations.lookup import find_avatar
from service.validation import Whole


class LogQuery(Schema):
    who = fields.String(metadata={"description": "Only actions that involve this avatar"})
    limit = Whole(1, 1000, load_default=100)
    before = fields.String(metadata={"description": "The `next` value of the page before"})


@route("GET", "/log", query=LogQuery)
def log(call: Call) -> dict[str, Any]:
    """Events, newest first."""
    tx, query = call.referee.open(call.realm), call.query
    subject = find_avatar(tx, query["who"]).key if query.get("who") else ""
    return history.events(tx, query["limit"], subject, query.get("before"))
