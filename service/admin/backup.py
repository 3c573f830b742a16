"""Backup and restore."""

from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from service.admin.bodies import read_bytes
from service.admin.replies import RealmSummary, Reply, download
from service.admin.routing import Call, route
from service.operations import backup, backup_format
from service.realm import day_of


class Backup(Reply):
    format = fields.String(validate=validate.OneOf([backup_format.FORMAT]))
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


class RestoreQuery(Schema):
    replace = fields.Boolean(metadata={"description": "Needed if the realm has characters"})


class Restored(RealmSummary):
    fights = fields.Integer()
    log_entries = fields.Integer()
    keys_from_backup = fields.Boolean(metadata={"description": "Whether its HUD keys now work"})


@route("GET", "/backup", reply=Backup)
def take(call: Call) -> Response:
    """The whole realm at one moment. It holds the realm's secrets."""
    document = backup.take(call.referee, call.realm, call.staff)
    return download(document, "application/json", f"{call.realm}-{day_of(call.referee.now())}.json")


@route("PUT", "/backup", query=RestoreQuery, takes=Backup, reply=Restored)
def restore(call: Call) -> dict[str, Any]:
    """Put a backup in place of the realm: all of it, or nothing."""
    data = read_bytes(backup.MAX_BACKUP_BYTES)
    return backup.restore(call.referee, call.realm, call.staff, data, **call.query)
