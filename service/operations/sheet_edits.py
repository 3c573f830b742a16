"""Reading the values that staff type for a sheet, and speaking of them in plain words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from engine import order
from engine.refusal import Refusal
from engine.table import AnyTable
from service.operations.house_rules.words import label as label_of
from service.operations.house_rules.words import mid_sentence as mid_sentence
from service.play.system import AnySystem
from service.text import clip
from service.text.validation import describe, signed_step

_FIELD_PROBLEM = re.compile(r"(^|; )(\w+): (?=(must |is )?)")
# Whole phrases, so that a name such as True North is left alone.
_API_PHRASES = {
    "true or false": "yes or no",
    "to true": "to yes",
    "to false": "to no",
    "max_hp": "full health",
}
_MOST_BYTES_SHOWN = 200


@dataclass(frozen=True)
class Step:
    """A signed value. It is added to whatever the sheet holds when the edit is made."""

    by: int


class BadValue(Refusal):
    """`text` is for people. `by_field_name` names the fields as the admin API does."""

    def __init__(self, system: AnySystem, by_field_name: str, code: str = "bad_value") -> None:
        def labelled(problem: re.Match[str]) -> str:
            return f"{problem[1]}{label(system, problem[2])}{' ' if problem[3] else ': '}"

        first, _, rest = _FIELD_PROBLEM.sub(labelled, by_field_name).partition(" ")
        if first in _schema(system).load_fields:
            first = label(system, first)
        super().__init__(code, plainly(system, f"{first} {rest}"))
        self.by_field_name = by_field_name


def read(system: AnySystem, typed: Mapping[str, Any]) -> dict[str, Any]:
    """The changes that `characters.edit` takes, from text or JSON values by field name."""
    known = _schema(system).load_fields
    steps = {
        name: Step(by)
        for name, value in typed.items()
        if is_number(known[name]) and isinstance(value, str)
        if (by := signed_step(value)) is not None
    }
    return load(system, {name: typed[name] for name in typed if name not in steps}) | steps


def load(system: AnySystem, values: Mapping[str, Any]) -> dict[str, Any]:
    """As `read`, but a signed number is that very number."""
    try:
        loaded: dict[str, Any] = _schema(system).load(values)
    except ValidationError as error:
        raise BadValue(system, f"{describe(error)}.") from None
    return loaded


@lru_cache(maxsize=64)
def _schema(system: AnySystem) -> Schema:
    """Making one copies every field, which would be most of the work of loading a roster."""
    schema = system.sheet_schema()
    for field in schema.load_fields.values():
        _replace_stock_messages(field)
    return schema


def _replace_stock_messages(field: fields.Field[Any]) -> None:
    """Marshmallow's own are written for programmers, as in "Not a valid boolean"."""
    if isinstance(field, fields.Boolean | fields.String):
        problem = "must be true or false" if isinstance(field, fields.Boolean) else "must be text"
        field.error_messages = field.error_messages | dict.fromkeys(("invalid", "null"), problem)
    field.validators = [
        validate.Length(max=check.max, error="must be at most {max} characters")
        if isinstance(check, validate.Length) and not (check.error or check.min)
        else check
        for check in field.validators
    ]


def apply(
    system: AnySystem, table: AnyTable, key: str, changes: Mapping[str, Any]
) -> dict[str, Any]:
    """Change the sheet. Returns the changes, with each step turned into the value it led to."""
    sheet, values = system.sheet_view(table, key), dict(changes)
    for name, step in changes.items():
        if isinstance(step, Step):
            total = sheet[name] + step.by
            try:
                values |= load(system, {name: total})
            except BadValue as error:
                working = f"It is {sheet[name]}, so {step.by:+d} would make it {total}."
                raise BadValue(system, f"{error.by_field_name} {working}") from None
    try:
        system.edit(table, key, values)
        order.edit_as_they_came(table, key, lambda: system.edit(table, key, values))
    except Refusal as refusal:
        raise BadValue(system, refusal.text, refusal.code) from None
    return values


def is_number(field: fields.Field[Any]) -> bool:
    return isinstance(field, fields.Integer)


def choices(field: fields.Field[Any]) -> list[str]:
    """The values to offer for a field, if it takes only a few."""
    if isinstance(field, fields.Boolean):
        return ["yes", "no"]
    listed = [check.choices for check in field.validators if isinstance(check, validate.OneOf)]
    return [str(choice) for choice in (listed[0] if listed else field.metadata.get("enum", ()))]


def choice_title(field: fields.Field[Any], choice: str) -> str:
    """What people call one of a field's values: its entry in the metadata's `titles`, if any."""
    return str(field.metadata.get("titles", {}).get(choice, choice))


def label(system: AnySystem, name: str) -> str:
    """What people call a field: the `label` in its metadata, or else its name as words."""
    field = _schema(system).load_fields.get(name)
    return str(field.metadata.get("label", label_of(name))) if field else label_of(name)


def plainly(system: AnySystem, text: str) -> str:
    """Text written for the admin API, with people's words for field names, true and false."""
    names = [name for name in _schema(system).load_fields if "_" in name]
    phrases = _API_PHRASES | {name: mid_sentence(label(system, name)) for name in names}
    # Quoted text is what someone typed. It is matched so as to be passed over.
    pattern = rf"(?<!\w)'[^']*'|\b(?:{'|'.join(map(re.escape, phrases))})\b"
    return re.sub(pattern, lambda found: phrases.get(found[0], found[0]), text)


def shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return "none" if value in (None, "") else clip(str(value), _MOST_BYTES_SHOWN)


def in_words(system: AnySystem, changes: Mapping[str, Any], before: Mapping[str, Any]) -> str:
    """As in `level 105 (was 100), HP 2 (was 3)`."""
    known = _schema(system).load_fields

    def titled(name: str, value: Any) -> str:
        return choice_title(known[name], shown(value)) if name in known else shown(value)

    return ", ".join(
        f"{mid_sentence(label(system, name))} {titled(name, value)}"
        + (f" (was {titled(name, before[name])})" if before.get(name, value) != value else "")
        for name, value in changes.items()
    )
