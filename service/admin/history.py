"""The log."""

from typing import Any

from flask import Response
from marshmallow import INCLUDE, Schema, fields

from service.admin.errors import ApiError
from service.admin.replies import Reply, download, optional_text
from service.admin.routing import Call, route
from service.operations import characters, exports, history
from service.operations.lookup import find_avatar
from service.store.transaction import Transaction
from service.text.validation import Whole


class LogFilter(Schema):
    who = fields.String(metadata={"description": "Only actions that involve this avatar"})
    fight = fields.String(metadata={"description": "Only this fight's actions"})


class LogQuery(LogFilter):
    character = fields.String(
        metadata={"description": "With who and system, only this character, by name or number"}
    )
    system = fields.String()
    limit = Whole(1, 1000, load_default=100)
    before = fields.String(metadata={"description": "The `next` value of the page before"})


class Roll(Schema):
    by = fields.String(required=True)
    sides = fields.Integer(required=True)
    dice = fields.List(fields.Integer(), required=True)
    bonus = fields.Integer(required=True)
    total = fields.Integer(required=True)
    index = fields.Integer(required=True, metadata={"description": "Dice thrown before these"})
    dropped = fields.List(fields.Integer())


class Event(Reply):
    """Each kind adds facts of its own, such as `hit`."""

    class Meta:
        unknown = INCLUDE

    receipt = fields.String()
    time = fields.Integer()
    system = optional_text()
    kind = fields.String()
    actor = optional_text()
    target = optional_text()
    text = fields.String()
    rolls = fields.List(fields.Nested(Roll))
    fight = optional_text()
    region = fields.String()
    staff = optional_text("Who did it, if it was done with staff power")
    secret = fields.Boolean(metadata={"description": "Whether it was kept from local chat"})
    undone = fields.Boolean()


class LogPage(Reply):
    events = fields.List(fields.Nested(Event))
    next = optional_text("Null on the last page")


def _subject(tx: Transaction, query: dict[str, Any]) -> str:
    who, fight = query.get("who"), query.get("fight")
    if who and fight:
        raise ApiError(400, "bad_value", "Give who or fight, not both.")
    return history.subject_of(tx, who, fight)


@route("GET", "/log", query=LogQuery, reply=LogPage, needs="staff")
def log(call: Call) -> dict[str, Any]:
    """Events, newest first."""
    tx, query = call.referee.open(call.realm), call.query
    character = None
    if "character" in query or "system" in query:
        if not all(query.get(name) for name in ("who", "system", "character")):
            raise ApiError(400, "bad_value", "For one character, give who, system and character.")
        system, avatar = call.system(query["system"]), find_avatar(tx, query["who"])
        found = call.run(lambda action: characters.find(action, system, avatar, query["character"]))
        character = system.name, found.number
    return history.events(tx, query["limit"], _subject(tx, query), query.get("before"), character)


@route("GET", "/log.csv", query=LogFilter, media="text/csv", needs="staff")
def export(call: Call) -> Response:
    """The whole log, for a spreadsheet."""
    tx = call.referee.open(call.realm)
    file = exports.log_file(tx, _subject(tx, call.query))
    return download(file, "text/csv", f"{call.realm}-log.csv")
