"""A form for any system's sheet, made from its `sheet_schema`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from marshmallow import fields, validate

from service.admin.bodies import load
from service.systems.base import AnySystem

_INITIALS = ("hp", "npc", "afk")


class SheetField(NamedTuple):
    name: str
    label: str
    description: str
    value: str
    choices: list[str]
    bounds: tuple[int, int] | None


def label_of(name: str) -> str:
    text = " ".join(w.upper() if w in _INITIALS else w for w in name.replace("_", " ").split())
    return text[:1].upper() + text[1:]


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(as_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{name}: {as_text(inner)}" for name, inner in value.items())
    return "" if value is None else str(value)


def sheet_fields(system: AnySystem, sheet: Mapping[str, Any]) -> list[SheetField]:
    return [
        SheetField(
            name,
            label_of(name),
            field.metadata.get("description", ""),
            as_text(sheet.get(name, False if isinstance(field, fields.Boolean) else None)),
            _choices(field),
            next(((v.min, v.max) for v in field.validators if isinstance(v, validate.Range)), None),
        )
        for name, field in system.sheet_schema().load_fields.items()
    ]


def _choices(field: fields.Field[Any]) -> list[str]:
    if isinstance(field, fields.Boolean):
        return ["yes", "no"]
    listed = [v.choices for v in field.validators if isinstance(v, validate.OneOf)]
    choices = [as_text(choice) for choice in (listed or [field.metadata.get("enum", ())])[0]]
    return ["", *choices] if choices and field.allow_none and "" not in choices else choices


def sheet_changes(system: AnySystem, form: Mapping[str, str]) -> dict[str, Any]:
    """Only what was changed in the form, so that one left open undoes no blow struck since."""
    schema = system.sheet_schema()
    changes: dict[str, Any] = {}
    for name, field in schema.load_fields.items():
        text = form.get(f"sheet.{name}")
        if text is None or (text := text.strip()) == form.get(f"was.{name}"):
            continue
        if isinstance(field, fields.List):
            changes[name] = [part.strip() for part in text.split(",") if part.strip()]
        else:
            changes[name] = None if not text and field.allow_none else text
    return load(schema, changes)
