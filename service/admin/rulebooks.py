"""A realm's own rulebooks, and the templates to start one from."""

from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from engine.rulebook import limits
from engine.rulebook.mistakes import Mistake
from service import catalogue
from service.admin.bodies import read_bytes
from service.admin.errors import ApiError
from service.admin.replies import Reply
from service.admin.routing import Call, route
from service.operations.authoring import rulebooks
from service.operations.authoring.rulebooks import Upload
from service.play.command import whole_number
from service.text import clean

_FILE = {"type": "string", "description": "The TOML file itself, whatever its Content-Type"}


class Template(Reply):
    name = fields.String()
    title = fields.String()


class Templates(Reply):
    templates = fields.List(fields.Nested(Template))


class Version(Reply):
    version = fields.Integer()
    title = fields.String()
    published = fields.Integer()
    by = fields.String()


class _Named(Reply):
    name = fields.String()
    title = fields.String()
    version = fields.Integer()
    channel = fields.Integer(metadata={"description": "The chat channel, which never changes"})
    script = fields.String()


class Rulebook(_Named):
    retired = fields.Boolean()
    characters = fields.Integer()
    versions = fields.List(fields.Nested(Version), metadata={"description": "Newest first"})


class Rulebooks(Reply):
    rulebooks = fields.List(fields.Nested(Rulebook))
    retired = fields.List(fields.Nested(Rulebook))


class Retired(Rulebook):
    fights = fields.Integer(metadata={"description": "Under way. They may be played to the end"})


class SheetEffect(Reply):
    what = fields.String()
    sheets = fields.Integer()
    such_as = fields.List(fields.String())


class Report(_Named):
    published = fields.Boolean(metadata={"description": "False for a preview"})
    based_on = fields.Integer(metadata={"description": "The version before it, or 0"})
    changed = fields.Boolean()
    sheets = fields.List(fields.Nested(SheetEffect))
    fights = fields.Integer(metadata={"description": "Under way. They keep their version"})
    notes = fields.List(fields.String(), metadata={"description": "All of that, in sentences"})


class VersionQuery(Schema):
    version = fields.Integer(metadata={"description": "An earlier one"})


class PublishQuery(Schema):
    preview = fields.Boolean(load_default=False, metadata={"description": "Only report"})
    based_on = fields.Integer(
        load_default=None,
        validate=validate.Range(min=0),
        metadata={"description": "Refuse unless this is still the newest version. 0 is none"},
    )


def _file(text: str) -> Response:
    return Response(text, mimetype="text/plain")


@route("GET", "/rulebook-templates", reply=Templates, needs="staff")
def templates(call: Call) -> dict[str, Any]:
    """Whole systems to start from."""
    found = catalogue.templates().items()
    return {"templates": [{"name": name, "title": each.title} for name, each in found]}


@route("GET", "/rulebook-templates/<name>", media="text/plain", needs="staff")
def template(call: Call, name: str) -> Response:
    """One template's text."""
    return _file(catalogue.template(name).text)


@route("GET", "/rulebooks", reply=Rulebooks, needs="staff")
def show_all(call: Call) -> dict[str, Any]:
    """The realm's rulebooks, with the versions that are kept."""
    tx = call.referee.open(call.realm)
    return {"rulebooks": rulebooks.listed(tx), "retired": rulebooks.listed(tx, retired=True)}


@route("GET", "/rulebooks/<name>", query=VersionQuery, media="text/plain", needs="staff")
def show(call: Call, name: str) -> Response:
    """A rulebook's text, as it was uploaded."""
    return _file(rulebooks.text(call.referee.open(call.realm), name, call.query.get("version")))


@route("PUT", "/rulebooks/<name>", query=PublishQuery, takes=_FILE, reply=Report, needs="staff")
def publish(call: Call, name: str) -> dict[str, Any]:
    """Publish a rulebook, or a new version of it. A fight keeps the version that it began with."""
    file = read_bytes(limits.FILE_BYTES)
    if not file.strip():
        raise ApiError(400, "bad_body", "The body is empty. Send it with --data-binary @FILE.")
    return _publish(call, name, file)


@route(
    "POST",
    "/rulebooks/<name>/versions/<version>/restore",
    query=PublishQuery,
    reply=Report,
    needs="staff",
)
def bring_back(call: Call, name: str, version: str) -> dict[str, Any]:
    """Publish an earlier version's text again, as the newest."""
    number = whole_number(clean(version), "A version")
    return _publish(call, name, rulebooks.text(call.referee.open(call.realm), name, number))


def _publish(call: Call, name: str, file: str | bytes) -> dict[str, Any]:
    tx = call.referee.open(call.realm)
    try:
        upload = Upload.of(tx, name, file)
    except Mistake as mistake:
        message = mistake.text
        if isinstance(file, bytes) and b"\n" not in file and file.count(b"=") > 1:
            message = "The file came as one line. With curl, use --data-binary in place of -d."
        raise ApiError(400, mistake.code, message, line=mistake.line) from None
    if call.query["preview"]:
        return rulebooks.preview(tx, upload)
    return rulebooks.publish(call.referee, call.realm, upload, call.staff, call.query["based_on"])


@route("DELETE", "/rulebooks/<name>", reply=Retired, needs="staff")
def retire(call: Call, name: str) -> dict[str, Any]:
    """Retire a rulebook. Its characters and history are kept."""
    return call.run(lambda action: rulebooks.retire(action, name))
