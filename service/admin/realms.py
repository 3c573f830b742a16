"""Realms, and who helps to run each."""

from typing import Any

from marshmallow import Schema, fields

from engine.cast import MAX_CHARACTERS
from service.admin.bodies import NameList
from service.admin.errors import ApiError
from service.admin.replies import Person, RealmSummary, Reply
from service.admin.routing import Call, route
from service.operations import pairing, realms
from service.play.action import Action
from service.realm.roles import role_to_switch
from service.text.validation import Whole


class NewRealm(Schema):
    name = fields.String(required=True, metadata={"description": "Letters, digits and hyphens"})


class Realms(Reply):
    realms = fields.List(fields.Nested(RealmSummary))


class Switches(Schema):
    public_roster = fields.Boolean(metadata={"description": "Anyone may list the characters"})
    receipts_in_chat = fields.Boolean(metadata={"description": "Results end in their receipts"})
    allow_beta_grid = fields.Boolean(
        metadata={"description": "Scripts on Second Life's beta grid may change live sheets"}
    )
    pairing = fields.Boolean(metadata={"description": "Each HUD must pair with its wearer"})


class Limits(Schema):
    max_characters = Whole(
        1, MAX_CHARACTERS, metadata={"description": "How many a player may have in a system"}
    )
    max_characters_in = fields.Dict(
        fields.String(),
        Whole(1, MAX_CHARACTERS, allow_none=True),
        metadata={"description": "The limit by system. Null returns one to its usual limit"},
    )


class SettingChanges(Switches, Limits):
    staff = NameList(metadata={"description": "Usernames or keys"})
    gms = NameList(metadata={"description": "Usernames or keys"})


class RealmSettings(Reply, Switches, Limits):
    staff = fields.List(fields.Nested(Person))
    gms = fields.List(fields.Nested(Person))


@route("GET", "/v1/realms", reply=Realms, owner_only=True)
def listed(call: Call) -> dict[str, Any]:
    """Every realm."""
    return {"realms": realms.listed(call.referee)}


@route("POST", "/v1/realms", body=NewRealm, reply=RealmSummary, owner_only=True, status=201)
def create(call: Call) -> dict[str, Any]:
    """Make a realm, with its own keys."""
    return realms.create(call.referee, call.body["name"], call.staff)


@route("GET", "", reply=RealmSummary, needs="read")
def summary(call: Call) -> dict[str, Any]:
    """How many play in a realm."""
    return realms.summary(call.referee.open(call.realm))


@route("GET", "/settings", reply=RealmSettings, needs="staff")
def settings(call: Call) -> dict[str, Any]:
    """The staff list, the game masters, and the realm's switches."""
    return realms.settings(call.referee.open(call.realm))


@route("PATCH", "/settings", body=SettingChanges, reply=RealmSettings, needs="staff")
def change_settings(call: Call) -> dict[str, Any]:
    """Replace a whole list, or turn a switch on or off."""
    if not call.body:
        known = ", ".join([*realms.LISTS, *realms.SWITCHES, *Limits().fields])
        raise ApiError(400, "bad_body", f"Name a field to change: {known}.")
    for name in call.body.keys() & realms.SWITCHES:
        call.require(role_to_switch(name, call.body[name]))
    if call.body.get("pairing"):
        pairing.require_https(call.referee.settings)
    most, by_system = call.body.pop("max_characters", None), call.body.pop("max_characters_in", {})

    def work(action: Action) -> dict[str, Any]:
        realms.limit_characters(action, most)
        for name, own in by_system.items():
            realms.limit_characters(action, own, call.system(name))
        return realms.change_settings(action, **call.body)

    return call.run(work)


@route("PUT", "/staff/<who>", reply=RealmSettings, needs="staff")
def add_staff(call: Call, who: str) -> dict[str, Any]:
    """Put an avatar on the staff list."""
    return call.run(lambda action: realms.set_listed(action, "staff", who, on=True))


@route("DELETE", "/staff/<who>", reply=RealmSettings, needs="staff")
def remove_staff(call: Call, who: str) -> dict[str, Any]:
    """Take an avatar off the staff list."""
    return call.run(lambda action: realms.set_listed(action, "staff", who, on=False))


@route("PUT", "/gms/<who>", reply=RealmSettings, needs="staff")
def add_gm(call: Call, who: str) -> dict[str, Any]:
    """Let an avatar's scenes and missions cause lasting harm."""
    return call.run(lambda action: realms.set_listed(action, "gms", who, on=True))


@route("DELETE", "/gms/<who>", reply=RealmSettings, needs="staff")
def remove_gm(call: Call, who: str) -> dict[str, Any]:
    """Take an avatar off the list of game masters."""
    return call.run(lambda action: realms.set_listed(action, "gms", who, on=False))
