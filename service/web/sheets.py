"""A form for any system's sheet, made from its `sheet_schema`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from marshmallow import fields, validate

from service.admin.errors import ApiError
from service.operations import sheet_edits
from service.operations.house_rules.words import label as label_of
from service.play.system import AnySystem

__all__ = ["SheetField", "as_text", "label_of", "sheet_changes", "sheet_fields"]


class SheetField(NamedTuple):
    name: str
    label: str
    description: str
    value: str
    choices: list[str]
    bounds: tuple[int, int] | None
    # What to show for each of the choices.
    titles: Mapping[str, str] = {}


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
            sheet_edits.label(system, name),
            sheet_edits.plainly(system, field.metadata.get("description", "")),
            as_text(sheet.get(name, False if isinstance(field, fields.Boolean) else None)),
            _choices(field),
            next(((v.min, v.max) for v in field.validators if isinstance(v, validate.Range)), None),
            {choice: sheet_edits.choice_title(field, choice) for choice in _choices(field)},
        )
        for name, field in system.sheet_schema().load_fields.items()
    ]


def _choices(field: fields.Field[Any]) -> list[str]:
    choices = sheet_edits.choices(field)
    return ["", *choices] if choices and field.allow_none and "" not in choices else choices


def sheet_changes(system: AnySystem, form: Mapping[str, str]) -> dict[str, Any]:
    """Only what was changed in the form, so that a stale page undoes no later change."""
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
    try:
        return sheet_edits.read(system, changes)
    except sheet_edits.BadValue as error:
        raise ApiError.of(error) from None
