"""A realm's rules. `{section}` is `common` or a system's name."""

from typing import Any

from marshmallow import Schema, fields

from service.admin.bodies import narrowing, read_body
from service.admin.errors import ApiError
from service.admin.replies import Reply
from service.admin.routing import Call, route
from service.operations.house_rules import rules

_PATCH = {
    "type": "object",
    "description": "A JSON merge patch, or dotted names such as `dice.sides`. Null means default.",
}


class IgnoredChange(Reply):
    setting = fields.String()
    value = fields.Raw(allow_none=True)
    reason = fields.String()


class Section(Reply):
    section = fields.String()
    rules = fields.Dict(metadata={"description": "As they are in force"})
    changes = fields.Dict(metadata={"description": "How they differ from the defaults"})
    ignored = fields.List(
        fields.Nested(IgnoredChange),
        metadata={"description": "Stored changes that are no longer allowed. A save deletes them"},
    )


class Sections(Reply):
    sections = fields.List(fields.Nested(Section))


class Setting(Reply):
    name = fields.String()
    value = fields.Raw(allow_none=True)
    default = fields.Raw(allow_none=True)
    description = fields.String()
    allowed = fields.String()
    minimum = fields.Integer(allow_none=True)
    maximum = fields.Integer(allow_none=True)


class SettingList(Reply):
    settings = fields.List(fields.Nested(Setting))


class OneSetting(Schema):
    setting = narrowing("Only this one, by its dotted name")


@route("GET", "/rules", reply=Sections, needs="read")
def show_all(call: Call) -> dict[str, Any]:
    """All the rules in force."""
    realm = call.referee.open(call.realm).realm
    return {"sections": [rules.show(realm, section) for section in rules.sections()]}


@route("GET", "/rules/<section>", reply=Section, needs="read")
def show(call: Call, section: str) -> dict[str, Any]:
    """One section of the rules in force."""
    return rules.show(call.referee.open(call.realm).realm, section)


@route("GET", "/rules/<section>/settings", reply=SettingList, needs="read")
def settings(call: Call, section: str) -> dict[str, Any]:
    """What each setting means, and what it may be."""
    return {"settings": rules.settings(call.referee.open(call.realm).realm, section)}


@route("PATCH", "/rules/<section>", takes=_PATCH, reply=Section, needs="staff")
def change(call: Call, section: str) -> dict[str, Any]:
    """Change rules. A fight under way keeps those that it began with."""
    patch = read_body()
    if not patch:
        raise ApiError(400, "bad_body", "Name a setting to change, with its new value.")
    return call.run(lambda action: rules.change(action, section, patch))


@route(
    "DELETE", "/rules/<section>", query=OneSetting, body=OneSetting, reply=Section, needs="staff"
)
def reset(call: Call, section: str) -> dict[str, Any]:
    """Put a section, or one setting, back to default."""
    return call.run(lambda action: rules.reset(action, section, **(call.query | call.body)))
