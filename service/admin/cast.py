"""Naming and releasing characters, awarding XP, and loading a roster."""

from typing import Any

from marshmallow import Schema, fields

from service.admin.bodies import narrowing, read_bytes
from service.admin.errors import ApiError
from service.admin.replies import Person, Reply, Sheet, Sheets
from service.admin.routing import Call, route
from service.operations import awards, cast, characters
from service.operations.lookup import find_avatar
from service.operations.rosters import importing, spreadsheet
from service.play.action import Action
from service.text.validation import Whole

_ONE = "/characters/<who>/<system>/<character>"


class NewName(Schema):
    name = fields.String(required=True)


class Award(Schema):
    who = narrowing("One player, or one character by name")
    system = narrowing("With who, needed if they play several")
    fight = narrowing("In place of who: the id of a scene or fight, under way or over")
    xp = Whole(-awards.MAX_AWARD, awards.MAX_AWARD, required=True)
    reason = fields.String(required=True)


class Recipient(Person):
    xp = fields.Integer(metadata={"description": "What they have now"})


class Awarded(Reply):
    system = fields.String()
    amount = fields.Integer()
    reason = fields.String()
    awarded = fields.List(fields.Nested(Recipient))


class ImportOptions(Schema):
    system = fields.String(metadata={"description": "For rows that name none"})
    preview = fields.Boolean(metadata={"description": "Only say what would happen"})


class Imported(Reply):
    preview = fields.Boolean()
    rows = fields.Integer()
    made = fields.Integer()
    changed = fields.Integer()
    unchanged = fields.Integer()
    waiting = fields.Integer(metadata={"description": "Rows whose player has never worn a HUD"})
    changes = fields.List(fields.Dict(), metadata={"description": "The first 200"})
    skipped = fields.List(
        fields.Dict(), metadata={"description": "Rows that play made impossible while loading"}
    )
    read_only_columns = fields.List(fields.String())
    unknown_columns = fields.List(fields.String())


@route("PATCH", _ONE, body=NewName, reply=Sheet, needs="staff")
def rename(call: Call, who: str, system: str, character: str) -> dict[str, Any]:
    """Rename one of a player's characters, given by name or number."""
    found = call.system(system)

    def work(action: Action) -> dict[str, Any]:
        avatar = find_avatar(action.tx, who)
        number = characters.find(action, found, avatar, character).number
        cast.rename(action, found, avatar, number, call.body["name"])
        return characters.show(action, found, avatar, number)

    return call.run(work)


@route("DELETE", _ONE, body=Schema, reply=Sheets, needs="staff")
def release(call: Call, who: str, system: str, character: str) -> dict[str, Any]:
    """Delete one character, even a dead one, and so free its place. Lists those that are left."""
    found = call.system(system)

    def work(action: Action) -> list[dict[str, Any]]:
        avatar = find_avatar(action.tx, who)
        cast.remove(action, found, avatar, characters.find(action, found, avatar, character))
        return characters.show_everyone(action, found, avatar)

    return {"characters": call.run(work)}


@route("POST", "/awards", body=Award, reply=Awarded, needs="staff")
def award(call: Call) -> dict[str, Any]:
    """Award XP, with a reason, to one player or to all in a scene. A negative amount takes it."""
    body = call.body
    if ("who" in body) == ("fight" in body):
        raise ApiError(400, "bad_body", "Say whom it is for: give either who or fight.")

    def work(action: Action) -> dict[str, Any]:
        if "fight" in body:
            system, fight = awards.scene(action.tx, body["fight"].strip().lower())
            recipients = awards.players_in(fight)
        else:
            avatar = find_avatar(action.tx, body["who"])
            played = characters.systems_of(action, avatar)
            if "system" not in body and len(played) != 1:
                names = ", ".join(each.name for each in played) or "none"
                raise ApiError(400, "bad_body", f"Give a system. They play: {names}.")
            system = call.system(body["system"]) if "system" in body else played[0]
            recipients = {avatar.key: characters.meant(action, system, avatar, body["who"])}
        return awards.award(action, system, recipients, body["xp"], body["reason"])

    return call.run(work)


@route(
    "POST",
    "/characters.csv",
    query=ImportOptions,
    takes={"type": "string", "description": "The CSV file"},
    reply=Imported,
    needs="staff",
)
def load_roster(call: Call) -> dict[str, Any]:
    """Load a roster from a spreadsheet: every row, or if one is bad, none."""
    data = read_bytes(spreadsheet.MAX_BYTES)
    try:
        return importing.load(call.referee, call.realm, call.staff, data, **call.query)
    except importing.BadRows as bad:
        rows = [each._asdict() for each in bad.problems]
        raise ApiError(400, bad.code, bad.text, rows=rows) from None
