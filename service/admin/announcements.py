"""Announcements and regions."""

from typing import Any

from marshmallow import Schema, fields

from service.admin.replies import Reply
from service.admin.routing import Call, route
from service.operations import announcements


class Announcement(Schema):
    text = fields.String(required=True)
    region = fields.String(allow_none=True, metadata={"description": "By default, all"})


class Announced(Reply):
    text = fields.String()
    regions = fields.List(fields.String())
    without_announcer = fields.List(
        fields.String(), metadata={"description": "Regions where no announcer is on duty"}
    )


class Region(Reply):
    name = fields.String()
    announcer = fields.String(allow_none=True)
    announcer_last_heard = fields.Integer(allow_none=True)
    announcer_on_duty = fields.Boolean()


class Regions(Reply):
    regions = fields.List(fields.Nested(Region))


@route("POST", "/announcements", body=Announcement, reply=Announced, needs="staff")
def announce(call: Call) -> dict[str, Any]:
    """Tell everyone in one region, or in all."""
    return call.run(lambda action: announcements.announce(action, **call.body))


@route("GET", "/regions", reply=Regions, needs="staff")
def regions(call: Call) -> dict[str, Any]:
    """Each region that a script has called from, and when its announcer was last heard."""
    return {"regions": call.run(announcements.regions)}
