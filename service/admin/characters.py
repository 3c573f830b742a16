"""One character's sheet."""

from typing import Any

from marshmallow import Schema, fields

from service.action import Action
from service.admin.bodies import load, read_body
from service.admin.errors import ApiError
from service.admin.routing import Call, route
from service.operations import characters
from service.operations.lookup import find_avatar, find_system


class ResetFields(Schema):
    system = fields.String(metadata={"description": "Reset only this system's character"})


@route("GET", "/characters/<who>/<system>")
def show(call: Call, who: str, system: str) -> dict[str, Any]:
    """A character's sheet."""
    return call.run(
        lambda action: characters.show(action, find_system(system), find_avatar(action.tx, who))
    )


@route("PATCH", "/characters/<who>/<system>")
def edit(call: Call, who: str, system: str) -> dict[str, Any]:
    """Change fields of a character's sheet."""
    found = find_system(system)
    schema = found.sheet_schema()
    changes = load(schema, read_body())
    if not changes:
        problem = f"Name a field to change: {', '.join(schema.load_fields)}."
        raise ApiError(400, "bad_body", problem)
    return call.run(
        lambda action: characters.edit(action, found, find_avatar(action.tx, who), changes)
    )


@route("POST", "/characters/<who>/reset", query=ResetFields, body=ResetFields)
def reset(call: Call, who: str) -> dict[str, Any]:
    """Full health, no wounds or effects, out of any fight. Level, role and stats stay."""
    system = call.query.get("system") or call.body.get("system")

    def work(action: Action) -> list[dict[str, Any]]:
        avatar = find_avatar(action.tx, who)
        if system:
            return [characters.reset(action, find_system(system), avatar)]
        return characters.reset_everywhere(action, avatar)

    return {"characters": call.run(work)}
