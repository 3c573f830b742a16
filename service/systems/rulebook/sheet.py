"""A rulebook's sheet as staff see and change it: in the API, the roster and the console."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from marshmallow import Schema, ValidationError, fields

from engine.phrases import listing
from engine.refusal import Refusal
from engine.rulebook import editing, limits
from engine.rulebook.model import Choice, Entry, Rulebook
from engine.rulebook.sheets import book_of, person_of
from engine.rulebook.state import BookTable
from service.systems.rulebook.phrases import leading
from service.text.validation import Whole


class _Option(fields.String):
    """One of a choice's options, by its name or its title."""

    def __init__(self, choice: Choice, **options: Any) -> None:
        super().__init__(**options)
        self._choice = choice

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        words = super()._deserialize(value, attr, data, **kwargs).split()
        option, length = leading(words, self._choice.options.values())
        if option is None or length < len(words):
            raise ValidationError(f"must be {listing(self._choice.options, 'or')}")
        return option.name


class _Options(fields.List):  # type: ignore[type-arg]
    """A list, or its items in one text with commas between them."""

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> list[Any]:
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            parts = [part.strip() for item in items for part in item.replace(";", ",").split(",")]
            items = [part for part in parts if part and part.casefold() != "none"]
        return super()._deserialize(items, attr, data, **kwargs)


def _described(entry: Entry, description: str = "") -> dict[str, Any]:
    return {"label": entry.title, "description": entry.about or description}


def _field_of(choice: Choice) -> fields.Field[Any]:
    titles = {name: option.title for name, option in choice.options.items()}
    if choice.pick == 1:
        metadata = _described(choice) | {"enum": list(titles), "titles": titles}
        return _Option(choice, metadata=metadata)
    among = f"Up to {choice.pick} of {listing(titles)}, with commas between them"
    return _Options(_Option(choice), metadata=_described(choice, among))


@lru_cache(maxsize=64)
def schema_of(book: Rulebook) -> type[Schema]:
    # A pool's maximum depends on the sheet, so the engine checks that.
    parts: dict[str, fields.Field[Any]] = {
        name: Whole(0, limits.MAGNITUDE, metadata=_described(pool, "How much is left"))
        for name, pool in book.pools.items()
    }
    parts |= {name: _field_of(choice) for name, choice in book.choices.items()}
    for name, stat in book.stats.items():
        parts[name] = Whole(stat.low, stat.high, metadata=_described(stat))
    return Schema.from_dict(parts, name="RulebookSheet")


def view(table: BookTable, key: str) -> dict[str, Any]:
    book, sheet = book_of(table), person_of(table, key).sheet
    flat = editing.view(book, sheet)
    if book.effects:
        flat["effects"] = [each.name for each in sheet.effects if each.name in book.effects]
    if book.points:
        with suppress(Refusal):
            flat["points"] = editing.points_left(book, sheet)
    return flat
