"""Documents to and from the JSON that is stored."""

from functools import lru_cache
from typing import Annotated, Any, TypeVar, get_origin

import msgspec

from engine.state import FORMAT_VERSION, Document
from service.store import migration

T = TypeVar("T")

encode = msgspec.json.Encoder().encode

# `v` is written last, so the version of nearly every document is known without parsing it.
_CURRENT_ENDING = b',"v":%d}' % FORMAT_VERSION


class NewerFormat(Exception):
    """Reading on would drop whatever the newer version added, at the next write."""


class _Versioned(msgspec.Struct):
    v: Annotated[int, msgspec.Meta(ge=1)] = 1


_version_decoder = msgspec.json.Decoder(_Versioned)


@lru_cache(maxsize=1024)
def _decoder(document_type: Any) -> tuple[msgspec.json.Decoder[Any], bool]:
    """A type's decoder, and whether it has a version. Short-lived records have none."""
    base = get_origin(document_type) or document_type
    versioned = isinstance(base, type) and issubclass(base, Document)
    return msgspec.json.Decoder(document_type), versioned


def is_current(raw: bytes) -> bool:
    return raw.endswith(_CURRENT_ENDING) or _version_decoder.decode(raw).v == FORMAT_VERSION


def decode(raw: bytes, document_type: type[T]) -> T:
    """An older document comes back in the present format. Only a change to it stores it so."""
    decoder, versioned = _decoder(document_type)  # type: ignore[arg-type]
    if raw.endswith(_CURRENT_ENDING) or not versioned:
        return decoder.decode(raw)  # type: ignore[no-any-return]
    version = _version_decoder.decode(raw).v
    if version > FORMAT_VERSION:
        raise NewerFormat("This data was stored by a newer Knucklebone. Upgrade this one.")
    document = decoder.decode(migration.upgraded(raw, document_type, version))
    document.v = FORMAT_VERSION
    return document  # type: ignore[no-any-return]
