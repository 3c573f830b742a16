"""Reading a request's body the way `curl -d` sends it: JSON or a form, whatever its type says."""

from collections.abc import Iterable, Mapping
from typing import IO, Any
from urllib.parse import parse_qsl

import msgspec
from flask import request
from marshmallow import RAISE, Schema, ValidationError, fields, validate

from service.admin.errors import ApiError
from service.operations.spool import needing_room, pieces_of, spooled
from service.text import clean, clip
from service.text.validation import describe

MAX_BODY_BYTES = 256 * 1024
_ENCODE_HINT = "Send text that holds &, + or % with --data-urlencode in place of -d."


class NameList(fields.List[str]):
    """A JSON list, or names with commas between them as a form sends them."""

    def __init__(self, **options: Any) -> None:
        super().__init__(fields.String(), **options)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[str | None]:
        if isinstance(value, str):
            value = [name for name in value.split(",") if name.strip()]
        return super()._deserialize(value, *args, **kwargs)


def narrowing(description: str) -> fields.String:
    """A field that limits a change. Left blank by mistake, it must not widen it to everything."""
    filled = validate.Regexp(r"\s*\S", error="is empty. Give it a value, or leave it out")
    return fields.String(validate=filled, metadata={"description": description})


def named_once(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Keeping only one of two values would silently drop the other."""
    found: dict[str, Any] = {}
    for name, value in pairs:
        if found.setdefault(name, value) != value:
            problem = "is given twice. Give it once; a list of people is joined by commas."
            raise ApiError(400, "bad_value", f"{clip(clean(name), 40)}: {problem}")
    return found


def _allow(limit: int, size: int | None) -> None:
    request.max_content_length = limit + 1
    if (size or 0) > limit:
        raise ApiError(413, "too_large", f"The body may be at most {limit:,} bytes.")


def read_bytes(limit: int) -> bytes:
    """The body as it came, or the file in it if it is an upload from a form."""
    _allow(limit, request.content_length)
    if request.mimetype == "multipart/form-data" and "boundary" in request.mimetype_params:
        return next((upload.read() for upload in request.files.values()), b"")
    data = request.get_data()
    _allow(limit, len(data))
    return data


@needing_room()
def read_file(limit: int) -> IO[bytes]:
    """Like `read_bytes`, as a temporary file."""
    _allow(limit, request.content_length)
    if request.mimetype == "multipart/form-data":
        return next((upload.stream for upload in request.files.values()), None) or spooled([])
    return spooled(pieces_of(request.stream), is_brief=False)


def read_body() -> dict[str, Any]:
    if request.mimetype == "multipart/form-data":
        _allow(MAX_BODY_BYTES, request.content_length)
        return named_once(request.form.items(multi=True))
    data = read_bytes(MAX_BODY_BYTES)
    try:
        text = data.decode("utf-8-sig").strip()
        if not text.startswith(("{", "[", "'{", '"')):
            return named_once(parse_qsl(text, keep_blank_values=True, errors="strict"))
        body = msgspec.json.decode(text)
    except UnicodeError:
        raise ApiError(400, "bad_body", f"The body is not UTF-8 text. {_ENCODE_HINT}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        problem = f"The body looks like JSON but is not ({error}). Check its quotes."
        raise ApiError(400, "bad_body", problem) from None
    if not isinstance(body, dict):
        raise ApiError(400, "bad_body", "The body must be a JSON object, or form fields.")
    return body


def require_known(schema: Schema, data: Mapping[str, Any]) -> None:
    allowed = [field.data_key or name for name, field in schema.load_fields.items()]
    unknown = [clip(clean(name), 40) for name in data if name not in allowed]
    if unknown and schema.unknown == RAISE:
        problem = (
            f"Unknown field: {', '.join(unknown[:5])}. Allowed: {', '.join(allowed) or 'none'}."
        )
        if any(data[name] == "" for name in data if name not in allowed):
            problem += f" A field is written name=value. {_ENCODE_HINT}"
        raise ApiError(400, "unknown_field", problem, choices=allowed)


def load(schema: Schema, data: Mapping[str, Any]) -> dict[str, Any]:
    """Validate, naming each bad field and what it may be."""
    require_known(schema, data)
    try:
        loaded: dict[str, Any] = schema.load(data)
    except ValidationError as error:
        raise ApiError(400, "bad_value", f"{describe(error)}.") from None
    return loaded
