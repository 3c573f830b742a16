"""The OpenAPI document, made from the routes and their schemas."""

import inspect
import re
from functools import cache
from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from apispec.ext.marshmallow.common import resolve_schema_cls
from flask import Response, jsonify
from marshmallow import Schema, fields

from service.admin.replies import Reply
from service.admin.routing import ROUTES, Route, blueprint

_PART = re.compile(r"<(?:\w+:)?(\w+)>")
_PARTS = {
    "realm": "`main`, unless you have made others",
    "who": "A key, `bob.smith`, `Bob Smith`, `bob`, `bob.resident` or `Bob Resident`",
    "system": "A rule system's name",
    "section": "`common`, or a rule system's name",
    "fight": "A fight's id, or anyone who is in it",
    "scope": "`player`, `staff` or `announcer`",
    "file": "A script's file name",
}
_ERRORS = {
    400: "A field is unknown, or its value is not allowed",
    401: "The token is missing or wrong, or is another realm's",
    403: "Only the host's own token can do this",
    404: "Something named does not exist",
    409: "It cannot be done as things stand",
    413: "The body is too large",
    503: "The store failed or was too busy, so the outcome is unknown",
}


class BadRow(Reply):
    row = fields.Integer()
    problem = fields.String()


class Problem(Schema):
    code = fields.String(required=True, metadata={"description": "Stable, for programs"})
    message = fields.String(required=True, metadata={"description": "Why, and what to do"})
    choices = fields.List(fields.String(), metadata={"description": "Names that would work"})
    line = fields.Integer(metadata={"description": "Of a rulebook's mistake"})
    rows = fields.List(fields.Nested(BadRow), metadata={"description": "Of a roster, to be mended"})


class Error(Reply):
    error = fields.Nested(Problem)


@blueprint.get("/v1/openapi.json")
def openapi() -> Response:
    """Needs no token: it describes the product, and nothing of any realm."""
    return jsonify(document())


@cache
def document() -> dict[str, Any]:
    spec = APISpec(
        "Knucklebone admin API",
        "1",
        "3.1.0",
        plugins=[MarshmallowPlugin(schema_name_resolver=_schema_name)],
        security=[{"token": []}],
    )
    spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for declared in ROUTES:
        path = _PART.sub(r"{\1}", declared.rule)
        spec.path(path, operations={declared.method.lower(): _operation(declared)})
    return spec.to_dict()


def _schema_name(schema: Any) -> str:
    found: Any = resolve_schema_cls(schema)
    return str(found.__name__).removesuffix("Schema")


def _operation(declared: Route) -> dict[str, Any]:
    module = declared.view.__module__.removesuffix(".admin").rpartition(".")[2]
    parameters: list[dict[str, Any]] = [
        {
            "in": "path",
            "name": name,
            "description": _PARTS.get(name, ""),
            "schema": {"type": "string", "minLength": 1},
        }
        for name in _PART.findall(declared.rule)
    ]
    if declared.query:
        parameters.append({"in": "query", "schema": declared.query})
    operation = {
        "operationId": f"{module}_{declared.view.__name__}",
        "tags": [module],
        "summary": inspect.getdoc(declared.view) or "",
        "parameters": parameters,
        "responses": _responses(declared),
        "x-needs": "host" if declared.owner_only else declared.needs,
    }
    if declared.body and (known := declared.body().fields):
        needed = any(field.required for field in known.values())
        kinds = ["application/json", "application/x-www-form-urlencoded"]
        operation["requestBody"] = {"required": needed, "content": _content(declared.body, *kinds)}
    elif declared.takes:
        operation["requestBody"] = {"required": True, "content": _content(declared.takes)}
    return operation


def _content(schema: Any, *kinds: str) -> dict[str, Any]:
    return {kind: {"schema": schema} for kind in kinds or ["application/json"]}


def _responses(declared: Route) -> dict[str, Any]:
    is_json = declared.media == "application/json"
    reply = declared.reply or {"type": "object" if is_json else "string"}
    errors = dict(_ERRORS)
    if not declared.owner_only:
        errors[403] = f"The token's role is too low. This needs at least `{declared.needs}`"
        if declared.needs == "read":
            del errors[403]
    if not (declared.body or declared.takes):
        del errors[413]
    content = _content(reply, declared.media)
    if declared.other_media:
        content |= _content({"type": "string"}, declared.other_media)
    return {
        str(declared.status): {"description": "Done", "content": content},
        **{str(s): {"description": why, "content": _content(Error)} for s, why in errors.items()},
    }
