"""Bringing a stored document up to the present format version.

A struct whose stored shape changes after version N declares the step itself:

    @staticmethod
    def from_version_1(stored: dict[str, Any]) -> None:
        stored["stamina"] = stored.pop("energy")

It changes the struct's JSON in place. Any struct in a document can have one: the document itself,
a system's sheet, fight state or ledger, or a part of those. Outer structs go first.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import inspect

from engine.state import FORMAT_VERSION


def upgraded(raw: bytes, document_type: Any, version: int) -> bytes:
    """The JSON of a document of `version`, in today's shape. Its `v` is the caller's to set."""
    shape, steps = _plan(document_type, version)
    if not steps:
        return raw
    stored = msgspec.json.decode(raw)
    for step in steps:
        try:
            _apply(step, shape, stored)
        except (LookupError, TypeError, AttributeError) as error:
            problem = f"it is not in the shape of version {version} ({error!r})"
            raise msgspec.ValidationError(problem) from error
    return msgspec.json.encode(stored)


@lru_cache(maxsize=256)
def _plan(document_type: Any, version: int) -> tuple[inspect.Type, list[str]]:
    """The type's shape, and the names of the steps that any struct in it declares."""
    shape = inspect.type_info(document_type)
    structs = list(_structs_in(shape, set()))
    steps = [f"from_version_{number}" for number in range(version, FORMAT_VERSION)]
    return shape, [step for step in steps if any(hasattr(each, step) for each in structs)]


def _structs_in(shape: inspect.Type, seen: set[Any]) -> Iterator[Any]:
    if isinstance(shape, inspect.StructType):
        if shape.cls in seen:
            return
        seen.add(shape.cls)
        yield shape.cls
        parts = [field.type for field in shape.fields]
    else:
        parts = [*getattr(shape, "types", ()), *getattr(shape, "item_types", ())]
        names = ("type", "item_type", "value_type")
        parts += [getattr(shape, name) for name in names if hasattr(shape, name)]
    for part in parts:
        yield from _structs_in(part, seen)


def _apply(step: str, shape: inspect.Type, value: Any) -> None:
    parts: list[tuple[inspect.Type, Any]] = []
    match shape, value:
        case inspect.StructType(), dict() if value.get(shape.tag_field) == shape.tag:
            if migrate := getattr(shape.cls, step, None):
                migrate(value)
            parts = [(field.type, value.get(field.encode_name)) for field in shape.fields]
        case inspect.Metadata(), _:
            parts = [(shape.type, value)]
        case inspect.UnionType(), _:
            parts = [(option, value) for option in shape.types]
        case inspect.CollectionType(), list():
            parts = [(shape.item_type, item) for item in value]
        case inspect.TupleType(), list():
            parts = list(zip(shape.item_types, value, strict=False))
        case inspect.DictType(), dict():
            parts = [(shape.value_type, item) for item in value.values()]
    for part, inner in parts:
        _apply(step, part, inner)
