"""A realm's ready-made NPCs."""

from typing import Any

from marshmallow import Schema, fields

from service.admin.bodies import read_body
from service.admin.replies import Reply, optional_text
from service.admin.routing import Call, route
from service.operations import npcs

_VALUES = {
    "type": "object",
    "description": "Where its sheet differs from a newcomer's, such as level or hp",
}


class NpcFilter(Schema):
    system = fields.String()


class Npc(Reply):
    system = fields.String()
    name = fields.String()
    values = fields.Dict()
    summary = fields.String()
    problem = optional_text("Why it cannot be added under the present rules")
    own = fields.Boolean(metadata={"description": "False if it comes with the rules"})


class Npcs(Reply):
    npcs = fields.List(fields.Nested(Npc))


class NpcDeleted(Reply):
    deleted = fields.String()


@route("GET", "/npcs", query=NpcFilter, reply=Npcs, needs="staff")
def list_npcs(call: Call) -> dict[str, Any]:
    """The NPCs that a GM can add with one click: the realm's own, and those of its rules."""
    system = call.system(call.query["system"]) if call.query.get("system") else None
    return {"npcs": npcs.listed(call.referee.open(call.realm), system)}


@route("PUT", "/npcs/<system>/<name>", takes=_VALUES, reply=Npc, needs="staff")
def save(call: Call, system: str, name: str) -> dict[str, Any]:
    """Add a ready-made NPC, or replace the one of this name."""
    found, given = call.system(system), read_body()
    return call.run(lambda action: npcs.save(action, found, name, given))


@route("DELETE", "/npcs/<system>/<name>", reply=NpcDeleted, needs="staff")
def delete(call: Call, system: str, name: str) -> dict[str, Any]:
    """Take one of the realm's own NPCs off the list. Scenes under way keep theirs."""
    found = call.system(system)
    return call.run(lambda action: npcs.delete(action, found, name))
