"""The shapes of replies that several routes share."""

import os
from typing import IO, Any

from flask import Response
from marshmallow import INCLUDE, Schema, fields
from werkzeug.wsgi import FileWrapper


class Reply(Schema):
    """Every field of a reply is always there, if only as null."""

    def on_bind_field(self, field_name: str, field_obj: fields.Field[Any]) -> None:
        field_obj.required = True


def optional_text(description: str = "") -> fields.String:
    return fields.String(
        allow_none=True, metadata={"description": description} if description else {}
    )


class Person(Reply):
    key = fields.String()
    username = fields.String()
    name = fields.String()


class Sheet(Person):
    """A character. Its system adds fields of its own."""

    class Meta:
        unknown = INCLUDE

    region = fields.String(metadata={"description": "Where the avatar was last heard from"})
    banned = fields.Boolean()
    system = fields.String()
    fight = optional_text()
    afk = fields.Boolean()
    forfeit_to = optional_text("The winner of a forfeit that waits for staff")
    character = fields.String(metadata={"description": "Its own name. Empty if it has none"})
    number = fields.Integer(metadata={"description": "Among its player's, in this system"})
    active = fields.Boolean(metadata={"description": "Whether it is the one being played"})
    xp = fields.Integer()
    hp = fields.Integer()
    max_hp = fields.Integer()


class Sheets(Reply):
    characters = fields.List(fields.Nested(Sheet))


class RealmSummary(Reply):
    name = fields.String()
    avatars = fields.Integer()
    characters = fields.Dict(
        fields.String(), fields.Integer(), metadata={"description": "By system"}
    )


def download(content: str | bytes | IO[bytes], media: str, file_name: str) -> Response:
    """An open file is sent a piece at a time, and then closed."""
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    if isinstance(content, str | bytes):
        return Response(content, mimetype=media, headers=headers)
    # With its length, a client can tell when a download was cut short.
    headers["Content-Length"] = str(content.seek(0, os.SEEK_END))
    content.seek(0)
    return Response(FileWrapper(content, 64 * 1024), mimetype=media, headers=headers)
