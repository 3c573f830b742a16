"""Backup and restore."""

from typing import Any, get_args

from flask import Response, request
from marshmallow import INCLUDE, Schema, fields, validate

from engine.refusal import Refusal
from service.admin.bodies import narrowing, read_file
from service.admin.errors import ApiError
from service.admin.replies import RealmSummary, Reply, download, optional_text
from service.admin.routing import Call, route
from service.operations.backups import backup, dailies, file_format, taking_back
from service.operations.backups.kept_secrets import Keys
from service.operations.backups.parser import NOT_A_BACKUP
from service.realm import day_of


class Backup(Reply):
    """A realm that stores more than this has more sections."""

    class Meta:
        unknown = INCLUDE

    format = fields.String(validate=validate.OneOf([file_format.FORMAT]))
    version = fields.Integer()
    taken = fields.Integer()
    realm = fields.Dict(metadata={"description": "Keys, the dice secret, staff and rules"})
    avatars = fields.List(fields.Dict())
    regions = fields.List(fields.Dict())
    characters = fields.Dict(fields.String(), fields.List(fields.Dict()))
    ledgers = fields.Dict(fields.String(), fields.Dict())
    fights = fields.List(fields.Dict())
    finished_fights = fields.List(fields.Dict())
    log = fields.List(fields.Dict())


class TakeQuery(Schema):
    replaced = fields.Boolean(metadata={"description": "What the last restore replaced, instead"})
    daily = narrowing("The daily backup of this date instead, compressed with gzip")


class Daily(Reply):
    day = fields.String()
    taken = fields.Integer()
    bytes = fields.Integer()


class Dailies(Reply):
    keeps = fields.Integer(metadata={"description": "How many are kept; 0 if they are off"})
    backups = fields.List(fields.Nested(Daily), metadata={"description": "Newest first"})
    warning = optional_text("Why there is no recent one")


class TakeBackQuery(Schema):
    preview = fields.Boolean(metadata={"description": "Only say what would happen"})
    confirm = narrowing("A preview's code: refuse if that preview no longer holds")


class RestoreQuery(TakeBackQuery):
    replace = fields.Boolean(metadata={"description": "Needed if the realm has characters"})
    keys = fields.String(
        validate=validate.OneOf(get_args(Keys)),
        metadata={"description": "Whose HUD keys hold. By default, the backup's in an empty realm"},
    )


class Counts(RealmSummary):
    fights = fields.Integer()
    log_entries = fields.Integer()


class BackupCounts(Counts):
    taken = fields.Integer()


def _keys() -> fields.String:
    whose = validate.OneOf([*get_args(Keys), "same"])
    return fields.String(validate=whose, metadata={"description": "Whose HUD keys hold afterwards"})


class Restored(Counts):
    keys_from_backup = fields.Boolean(metadata={"description": "Whether its HUD keys now work"})
    keys = _keys()
    from_realm = fields.String()
    taken = fields.Integer()
    notes = fields.List(fields.String(), metadata={"description": "What happened, in sentences"})


class Preview(Reply):
    backup = fields.Nested(BackupCounts)
    present = fields.Nested(Counts)
    needs_replace = fields.Boolean()
    keys = _keys()
    can_choose_keys = fields.Boolean()
    about_keys = fields.String()
    warnings = fields.List(fields.String())
    effects = fields.List(fields.String())
    confirm = fields.String(metadata={"description": "The code to send with the restore"})


class Discarded(Reply):
    taken = fields.Integer()


_RESTORED_OR_PREVIEW = {"anyOf": [Restored, Preview]}


@route("GET", "/backup", query=TakeQuery, reply=Backup, other_media="application/gzip")
def take(call: Call) -> Response:
    """The whole realm at one moment. It holds the realm's secrets."""
    if day := call.query.get("daily", "").strip():
        if call.query.get("replaced"):
            raise ApiError(400, "bad_value", "Give daily or replaced, not both.")
        file = dailies.download(call.referee, call.realm, call.staff, day)
        return download(file, "application/gzip", f"{call.realm}-{day}.json.gz")
    source = taking_back.download if call.query.get("replaced") else backup.take_file
    document = source(call.referee, call.realm, call.staff)
    return download(document, "application/json", f"{call.realm}-{day_of(call.referee.now())}.json")


@route("GET", "/backup/daily", reply=Dailies)
def daily(call: Call) -> dict[str, Any]:
    """The daily backups on this machine's disk. They do not survive losing that disk."""
    return dailies.overview(call.referee, call.realm)


@route("PUT", "/backup", query=RestoreQuery, takes=Backup, reply=_RESTORED_OR_PREVIEW)
def restore(call: Call) -> dict[str, Any]:
    """Put a backup in place of the realm: all of it, or nothing."""
    data = read_file(backup.MAX_BACKUP_BYTES)
    try:
        if call.query.pop("preview", False):
            return backup.preview(call.referee, call.realm, data, call.query.get("keys"))
        return backup.restore(call.referee, call.realm, call.staff, data, **call.query)
    except Refusal as refusal:
        # `curl -d FILE` sends the file's name, as a form.
        if NOT_A_BACKUP in refusal.text and request.mimetype != "application/json":
            hint = "With curl, send a file as -T FILE."
            raise Refusal(refusal.code, f"{refusal.text} {hint}") from None
        raise
    finally:
        data.close()


@route(
    "POST",
    "/backup/take-back",
    query=TakeBackQuery,
    body=TakeBackQuery,
    reply=_RESTORED_OR_PREVIEW,
)
def take_back(call: Call) -> dict[str, Any]:
    """Put the realm back as it was before the last restore."""
    asked = call.query | call.body
    if asked.get("preview"):
        return taking_back.preview(call.referee, call.realm)
    return taking_back.take_back(call.referee, call.realm, call.staff, asked.get("confirm"))


@route("DELETE", "/backup/replaced", body=Schema, reply=Discarded)
def discard(call: Call) -> dict[str, Any]:
    """Delete the copy of what the last restore replaced."""
    return call.run(taking_back.discard)
