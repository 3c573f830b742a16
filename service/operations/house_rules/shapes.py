"""What each setting may be, read from the types of a system's rules."""

from typing import Any

from msgspec import inspect

from engine.phrases import listing

Path = tuple[str, ...]

_LISTS = (inspect.VarTupleType, inspect.ListType, inspect.FrozenSetType)


def unwrap(shape: inspect.Type) -> inspect.Type:
    """The type itself, without its description, and without None if it is optional."""
    if isinstance(shape, inspect.UnionType):
        return unwrap(next(t for t in shape.types if not isinstance(t, inspect.NoneType)))
    return unwrap(shape.type) if isinstance(shape, inspect.Metadata) else shape


def at_path(shape: inspect.Type, path: Path) -> inspect.Type | None:
    """The type of what lies at `path`, or None if nothing can."""
    if not path:
        return shape
    name, bare = path[0], unwrap(shape)
    is_row = name.isascii() and name.isdigit() and len(name) < 6
    inner = None
    if isinstance(bare, inspect.StructType):
        inner = next((field.type for field in bare.fields if field.encode_name == name), None)
    elif isinstance(bare, inspect.DictType):
        inner = bare.value_type
    elif isinstance(bare, _LISTS) and is_row:
        inner = bare.item_type
    elif isinstance(bare, inspect.TupleType) and is_row and int(name) < len(bare.item_types):
        inner = bare.item_types[int(name)]
    return at_path(inner, path[1:]) if inner else None


def parts_of(shape: inspect.Type) -> list[str]:
    bare = unwrap(shape)
    return [f.encode_name for f in bare.fields] if isinstance(bare, inspect.StructType) else []


def allowed(shape: inspect.Type) -> str:
    match bare := unwrap(shape):
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType(ge=int(low), le=int(high)):
            return f"a whole number from {low} to {high}"
        case inspect.IntType():
            return "a whole number"
        case inspect.LiteralType(values=values):
            return listing(map(str, values), "or")
        case inspect.StrType():
            return f"text{_length(bare, ' of {} characters')}"
        case inspect.StructType():
            return f"an object with {listing(parts_of(bare))}"
        case inspect.VarTupleType() | inspect.ListType() | inspect.FrozenSetType():
            return f"a list{_length(bare, ' of {}')}, each {allowed(bare.item_type)}"
        case inspect.TupleType():
            return f"a list of {len(bare.item_types)} values"
        case inspect.DictType():
            return f"an object whose values are each {allowed(bare.value_type)}"
    return "a JSON value"


def _length(shape: Any, wording: str) -> str:
    if shape.max_length is None:
        return wording.format(f"{shape.min_length} or more") if shape.min_length else ""
    return wording.format(f"{shape.min_length or 0} to {shape.max_length}")


def describe(shape: inspect.Type) -> dict[str, Any]:
    bare = unwrap(shape)
    extra = shape.extra_json_schema if isinstance(shape, inspect.Metadata) else None
    return {
        "description": (extra or {}).get("description", ""),
        "allowed": allowed(shape),
        "minimum": getattr(bare, "ge", None),
        "maximum": getattr(bare, "le", None),
    }
