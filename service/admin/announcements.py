"""Announcements and regions."""

from typing import Any

from marshmallow import Schema, fields

from service.admin.routing import Call, route
from service.operations import announcements


class Announcement(Schema):
    text = fields.String(required=True)
    region = fields.String(allow_none=True, metadata={"description": "By default, all"})


@route("POST", "/announcements", body=Announcement)
def announce(call: Call) -> dict[str, Any]:
    """Tell everyone in one region, or in all."""
    return call.run(lambda action: announcements.announce(action, **call.body))


@route("GET", "/regions")
def regions(call: Call) -> dict[str, Any]:
    """Each region that a script has called from, and when its announcer was last heard."""
    return {"regions": call.run(announcements.regions)}
