"""Documents to and from the JSON that is stored."""

from functools import cache
from typing import Any, TypeVar

import msgspec

from engine.state import FORMAT_VERSION

T = TypeVar("T")

encode = msgspec.json.Encoder().encode


class NewerFormat(Exception):
    """Reading on would drop whatever the newer version added, at the next write."""


@cache
def _decoder(document_type: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(document_type)


def decode(raw: bytes, document_type: type[T]) -> T:
    document: T = _decoder(document_type).decode(raw)  # type: ignore[arg-type]
    if getattr(document, "v", FORMAT_VERSION) > FORMAT_VERSION:
        raise NewerFormat("This data was stored by a newer Knucklebone. Upgrade this one.")
    return document
