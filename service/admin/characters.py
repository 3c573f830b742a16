"""One avatar, and their characters."""

from typing import Any

from flask import request
from marshmallow import INCLUDE, Schema, fields, validate

from engine.refusal import Refusal
from service import catalogue
from service.admin.bodies import read_body, require_known
from service.admin.errors import ApiError
from service.admin.replies import Person, Reply, Sheet, Sheets
from service.admin.routing import Call, route
from service.operations import bans, characters, sheet_edits
from service.operations.backups import dailies
from service.operations.erasing import erasure
from service.operations.erasing.study import AS_GUESSED, Keeps, study_of
from service.operations.expected import find_or_expect, notice
from service.operations.lookup import find_avatar
from service.play.action import Action
from service.play.system import AnySystem
from service.text import clip

# The fields that may be sent depend on the system in the path.
_ANY_SYSTEMS_FIELDS = {"anyOf": [system.sheet_schema for system in catalogue.built_in().values()]}


class WhichCharacter(Schema):
    character = fields.String(
        metadata={"description": "By name or number. Without it, the active character"}
    )


class Newcomer(Schema):
    new = fields.Boolean(
        metadata={"description": "They have never worn a HUD, however like a known name theirs is"}
    )


class EditOptions(WhichCharacter, Newcomer):
    pass


class Listing(Schema):
    all = fields.Boolean(metadata={"description": "List their benched characters too"})


class ResetFields(WhichCharacter):
    system = fields.String(metadata={"description": "Reset only this system's character"})


class ForfeitVerdict(Schema):
    confirm = fields.Boolean(
        required=True, metadata={"description": "True allows its lasting harm, false waives it"}
    )


class BanFields(Schema):
    reason = fields.String(metadata={"description": "Logged, and told to the player"})


class Standing(Person):
    """A ban of someone who has never worn a HUD adds `notice`, a sentence that says so."""

    class Meta:
        unknown = INCLUDE

    banned = fields.Boolean()


class Erased(Reply):
    erased = fields.String(metadata={"description": "The avatar's key"})
    log_entries = fields.Integer(metadata={"description": "How many no longer name them"})
    copies_expire = fields.Integer(
        allow_none=True, metadata={"description": "When the last copy kept from before now goes"}
    )
    notes = fields.List(
        fields.String(), metadata={"description": "What else was renamed, and where the name stays"}
    )


class Doubts(Schema):
    rename = fields.String(
        validate=validate.OneOf(["all", "none"], error="must be all or none"),
        metadata={"description": "Of the optional labels. Without it, each goes by a best guess"},
    )


class ErasurePreview(Reply):
    labels = fields.List(
        fields.Dict(),
        metadata={"description": "Scene titles, factions and ready-made NPCs that hold the name"},
    )
    stays = fields.List(fields.String(), metadata={"description": "Where else it would stay"})


@route("GET", "/characters/<who>", query=Listing, reply=Sheets, needs="staff")
def show_all(call: Call, who: str) -> dict[str, Any]:
    """An avatar's sheet in each system that they play."""

    def work(action: Action) -> list[dict[str, Any]]:
        avatar = find_avatar(action.tx, who)
        systems = characters.systems_of(action, avatar)
        sheets = [each for s in systems for each in characters.show_everyone(action, s, avatar)]
        return [sheet for sheet in sheets if sheet["active"] or call.query.get("all")]

    return {"characters": call.run(work)}


@route("GET", "/characters/<who>/<system>", query=WhichCharacter, reply=Sheet, needs="staff")
def show(call: Call, who: str, system: str) -> dict[str, Any]:
    """A character's sheet."""
    if system in ("reset", "ban", "unban"):
        raise ApiError(400, "needs_post", f"To {system} someone, use POST. With curl, add -X POST")

    def work(action: Action) -> dict[str, Any]:
        found, avatar = call.system(system), find_avatar(action.tx, who)
        number = characters.meant(action, found, avatar, who, call.query.get("character", ""))
        return characters.show(action, found, avatar, number)

    return call.run(work)


@route(
    "PATCH",
    "/characters/<who>/<system>",
    query=EditOptions,
    takes=_ANY_SYSTEMS_FIELDS,
    reply=Sheet,
    needs="staff",
)
def edit(call: Call, who: str, system: str) -> dict[str, Any]:
    """Change fields of a character's sheet. A number given as "+5" or "-5" is added."""
    found, body = call.system(system), read_body()
    played = _as_played(call, found, who)
    schema = played.sheet_schema()
    require_known(schema, body)
    if not body:
        problem = f"Name a field to change: {', '.join(schema.load_fields)}."
        raise ApiError(400, "bad_body", problem)
    for name, value in body.items():
        if isinstance(schema.load_fields[name], fields.Integer):
            _refuse_a_lost_plus(name, value)

    def work(action: Action) -> dict[str, Any]:
        avatar = find_or_expect(action.tx, who, call.query.get("new", False))
        action.world(found).ensure_character(avatar.key)
        number = characters.meant(action, found, avatar, who, call.query.get("character", ""))
        return characters.edit(action, found, avatar, changes, number) | notice(avatar)

    try:
        changes = sheet_edits.read(played, body)
        return call.run(work)
    except sheet_edits.BadValue as error:
        raise Refusal(error.code, error.by_field_name) from None


def _as_played(call: Call, system: AnySystem, who: str) -> AnySystem:
    def look(action: Action) -> AnySystem:
        avatar = find_avatar(action.tx, who)
        number = characters.meant(action, system, avatar, who, call.query.get("character", ""))
        return characters.as_played(action, system, avatar, number)

    try:
        return call.referee.read_only().run(call.realm, look, call.staff)
    except Refusal:
        return system  # The edit itself will make the character, or say what is wrong.


def _refuse_a_lost_plus(name: str, value: Any) -> None:
    """A form spells a space as +, so `level=+5` could mean either five more or five."""
    spaced = isinstance(value, str) and value.startswith(" ") and value.strip().isdecimal()
    if spaced and f"{name}=+".encode() in request.get_data():
        number = clip(value.strip(), 20)
        raise ApiError(
            400,
            "bad_value",
            f"{name}: a form reads + as a space. To add, send {name}=%2B{number}. "
            f"To set it, send {name}={number}.",
        )


@route(
    "POST",
    "/characters/<who>/reset",
    query=ResetFields,
    body=ResetFields,
    reply=Sheets,
    needs="staff",
)
def reset(call: Call, who: str) -> dict[str, Any]:
    """Full health, no wounds or effects, out of any fight. Level, role and stats stay."""
    system = call.query.get("system") or call.body.get("system")
    name = call.query.get("character") or call.body.get("character", "")
    if name and not system:
        raise ApiError(400, "bad_value", "To reset one character by name, give its system too.")

    def work(action: Action) -> list[dict[str, Any]]:
        avatar = find_avatar(action.tx, who)
        systems = [call.system(system)] if system else characters.systems_of(action, avatar)
        return [
            characters.reset(
                action, each, avatar, characters.meant(action, each, avatar, who, name)
            )
            for each in systems
        ]

    return {"characters": call.run(work)}


@route(
    "POST", "/characters/<who>/<system>/forfeit", body=ForfeitVerdict, reply=Sheet, needs="staff"
)
def forfeit(call: Call, who: str, system: str) -> dict[str, Any]:
    """Confirm or waive the lasting harm of a forfeit."""
    found, confirm = call.system(system), call.body["confirm"]
    return call.run(
        lambda action: characters.settle_forfeit(
            action, found, find_avatar(action.tx, who), confirm
        )
    )


@route(
    "POST", "/characters/<who>/ban", query=Newcomer, body=BanFields, reply=Standing, needs="staff"
)
def ban(call: Call, who: str) -> dict[str, Any]:
    """Refuse an avatar's HUDs, and take them out of any fight. Their sheets are kept."""

    def work(action: Action) -> dict[str, Any]:
        avatar = find_or_expect(action.tx, who, call.query.get("new", False))
        return bans.ban(action, avatar, **call.body) | notice(avatar)

    return call.run(work)


@route("POST", "/characters/<who>/unban", body=Schema, reply=Standing, needs="staff")
def unban(call: Call, who: str) -> dict[str, Any]:
    """Lift a ban."""
    return call.run(lambda action: bans.unban(action, find_avatar(action.tx, who)))


def _keeps(call: Call) -> Keeps:
    rename = call.query.get("rename")
    return (lambda label: rename == "none") if rename else AS_GUESSED


@route("GET", "/erasure/<who>", query=Doubts, reply=ErasurePreview, needs="staff")
def preview_erasure(call: Call, who: str) -> dict[str, Any]:
    """What of other people's an erasure would rename, and where the name would stay."""
    tx = call.referee.open(call.realm)
    study = study_of(tx, find_avatar(tx, who, by_character=False), _keeps(call))
    return {"labels": [label._asdict() for label in study.labels], "stays": study.stays}


@route("DELETE", "/characters/<who>", query=Doubts, body=Schema, reply=Erased, needs="staff")
def erase(call: Call, who: str) -> dict[str, Any]:
    """Erase an avatar's characters in every system, and their key and names from all records."""
    erased = erasure.erase(call.referee, call.realm, call.staff, who, _keeps(call))
    copies = dailies.after_erasure(call.referee, call.realm)
    return erased | copies | {"notes": erased["notes"] + copies["notes"]}
