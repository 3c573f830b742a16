"""Who has paired a HUD. Pairing itself is one of the realm's settings."""

from typing import Any

from marshmallow import fields

from service.admin.replies import Reply
from service.admin.routing import Call, route
from service.operations import pairing


class PairedHud(Reply):
    name = fields.String()
    region = fields.String()
    time = fields.Integer()


class PairedAvatar(Reply):
    key = fields.String()
    username = fields.String()
    huds = fields.List(fields.Nested(PairedHud))


class Pairings(Reply):
    pairing = fields.Boolean(metadata={"description": "Whether pairing is on"})
    paired = fields.List(fields.Nested(PairedAvatar))
    unpaired = fields.Integer(metadata={"description": "Players who have yet to pair"})
    with_old_huds = fields.Integer(
        metadata={"description": "Those of them whose last HUD was too old to pair"}
    )
    witnesses = fields.List(
        fields.String(), metadata={"description": "Regions whose announcer can pair HUDs"}
    )


class Unpaired(Reply):
    key = fields.String()
    unpaired_huds = fields.Integer()


class AllUnpaired(Reply):
    unpaired_avatars = fields.Integer()


@route("GET", "/pairings", reply=Pairings, needs="staff")
def overview(call: Call) -> dict[str, Any]:
    """Who has paired, and how many players have not. It shows no secret."""
    return pairing.overview(call.referee.open(call.realm))


@route("DELETE", "/pairings/<who>", reply=Unpaired, needs="staff")
def unpair(call: Call, who: str) -> dict[str, Any]:
    """End one avatar's secrets. Each of their HUDs then asks to pair again."""
    return call.run(lambda action: pairing.unpair(action, who))


@route("DELETE", "/pairings", reply=AllUnpaired)
def unpair_everyone(call: Call) -> dict[str, Any]:
    """End every secret, as after an announcer's script has got out."""
    return call.run(pairing.unpair_everyone)
