"""Settings and their values as people write them: "Rest time" and `20 minutes`."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import inspect

from engine.phrases import count, listing, signed
from engine.rules import DAY, HOUR, MINUTE, Pool
from service.operations.house_rules.shapes import Path, allowed, at_path, describe, parts_of, unwrap

TIME_UNITS = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": 1}
_INITIALS = ("hp", "xp", "npc", "afk")
_SCALARS = (inspect.IntType, inspect.StrType, inspect.BoolType, inspect.LiteralType)
_MAX_ROW_LABEL = 30


def is_time(shape: inspect.Type, name: str) -> bool:
    return isinstance(unwrap(shape), inspect.IntType) and "seconds" in name


def is_pool(shape: inspect.Type) -> bool:
    bare = unwrap(shape)
    return isinstance(bare, inspect.StructType) and bare.cls is Pool


def is_plain(shape: inspect.Type) -> bool:
    """A single value, or a list or table of them."""
    bare = unwrap(shape)
    if isinstance(bare, inspect.CollectionType):
        bare = bare.item_type
    elif isinstance(bare, inspect.DictType):
        bare = bare.value_type
    return isinstance(unwrap(bare), _SCALARS)


def label(name: str) -> str:
    """`vehicle_hp` is `Vehicle HP`, and `rest_seconds` is `Rest time`."""
    words = ("time" if word == "seconds" else word for word in name.replace("_", " ").split())
    text = " ".join(word.upper() if word in _INITIALS else word for word in words)
    return text[:1].upper() + text[1:]


def row_label(name: str, description: str) -> str:
    """In a table with a fixed set of rows, a short description names a row best."""
    return description if 0 < len(description) <= _MAX_ROW_LABEL else label(name)


def full_label(root: inspect.Type, path: Path) -> str:
    """`Roles, Head Warlord: Attack`, or `Hearts, row 2: From level`."""
    text = ""
    for depth, name in enumerate(path):
        outer = unwrap(at_path(root, path[:depth]) or inspect.AnyType())
        if isinstance(outer, inspect.CollectionType):
            text += f", row {int(name) + 1}" if name.isdecimal() else ""
        elif _has_fixed_rows(outer) and (row := at_path(outer, (name,))):
            text += f", {row_label(name, describe(row)['description'])}"
        elif name != "*":
            text += f": {label(name)}"
    return text[2:]


def _has_fixed_rows(shape: inspect.Type) -> bool:
    if not isinstance(shape, inspect.StructType):
        return False
    first, *others = [unwrap(field.type) for field in shape.fields]
    return isinstance(first, inspect.StructType) and all(other == first for other in others)


def value_text(shape: inspect.Type, name: str, value: Any) -> str:
    if value is None:
        return ""
    if is_time(shape, name):
        unit = next(unit for unit, size in TIME_UNITS.items() if value % size == 0)
        return count(value // TIME_UNITS[unit], unit) if value else "0"
    if is_pool(shape):
        return f"{value['dice']}d{value['sides']}{signed(value['bonus'])}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not is_plain(shape):
        return msgspec.json.encode(value).decode()
    if isinstance(value, dict):
        return ", ".join(f"{key}: {inner}" for key, inner in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def outline(shape: inspect.Type, name: str, value: Any) -> str:
    """Any value on one line, even a whole row or table: `from level 50, hearts 3`."""
    if is_pool(shape) or is_plain(shape) or not value:
        return value_text(shape, name, value if value not in ({}, []) else None) or "none"
    inner = {key: at_path(shape, (key,)) or inspect.AnyType() for key, _ in _items(value)}
    if isinstance(value, list):
        return "; ".join(outline(inner[key], key, row) for key, row in _items(value))
    return ", ".join(
        f"{mid_sentence(label(key))} {outline(inner[key], key, row)}" for key, row in _items(value)
    )


def mid_sentence(text: str) -> str:
    return text if text[:2].isupper() else text[:1].lower() + text[1:]


def _items(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, list):
        return [(str(index), row) for index, row in enumerate(value)]
    return list(value.items()) if isinstance(value, dict) else []


def wanted(shape: inspect.Type, name: str) -> str:
    """What a setting may be, to follow "must be"."""
    match bare := unwrap(shape):
        case inspect.IntType(ge=int(low), le=int(high)) if is_time(shape, name):
            return f"a time from {value_text(shape, name, low)} to {value_text(shape, name, high)}"
        case inspect.BoolType():
            return "yes or no"
        case inspect.DictType() if is_plain(shape):
            names = getattr(unwrap(bare.key_type), "values", ())
            return (
                f"pairs like 'name: value', each value {wanted(bare.value_type, '')}"
                f"{' and each name ' if names else ''}{listing(names, 'or')}"
            )
        case inspect.CollectionType() if bare.max_length is not None:
            size = f"{bare.min_length or 0} to {bare.max_length}"
            return f"{size} names, with commas between" if is_plain(shape) else f"{size} rows"
    return allowed(shape)


def reworded(root: inspect.Type, rules: Any, path: Path, complaint: str) -> tuple[Path, str]:
    """A complaint from the rules' own checks of the part at `path`, with labels for field names.

    Also returns the path of the setting that the complaint starts with, or else `path`.
    """
    starts = (
        each
        for each in _paths(rules, ())
        if each[: len(path)] == path
        and re.match(rf"{re.escape('.'.join(each[len(path) :]))}[ :]", complaint)
    )
    subject = max(starts, key=lambda each: len(".".join(each)), default=path)
    rest = complaint[len(".".join(subject[len(path) :])) :] if subject != path else f": {complaint}"
    fields = parts_of(at_path(root, path) or inspect.AnyType())

    def labelled(word: re.Match[str]) -> str:
        is_name = word[0] in fields or ("_" in word[0] and "'" not in word[0])
        return f"“{label(word[0])}”" if is_name else word[0]

    text = (full_label(root, subject) + re.sub(r"'[^']*'|\w+", labelled, rest)).lstrip(": ")
    return subject, text[:1].upper() + text[1:]


def _paths(value: Any, path: Path) -> Iterator[Path]:
    for name, inner in _items(value):
        yield (*path, name)
        yield from _paths(inner, (*path, name))
