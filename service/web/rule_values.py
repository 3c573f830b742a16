"""One setting of the rules, written and read the way people put it: `3d6+2`, `20 minutes`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import msgspec
from msgspec import inspect

from engine import notation
from engine.refusal import Refusal
from service.operations.house_rules import words
from service.operations.house_rules.shapes import Path, at_path, describe
from service.operations.house_rules.words import TIME_UNITS, is_plain, is_pool
from service.text import clean, clip

_UNITS = {"week": 7 * TIME_UNITS["day"], **TIME_UNITS}
_SPAN = re.compile(
    r"([0-9]{1,9}(?:\.[0-9]{1,3})?) ?"
    r"(?:(weeks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[wdhms]),? ?(?:and )?|$)"
)
_WHOLE = re.compile(r"[-+]?[0-9]{1,12}")


class Unreadable(Exception):
    """What was typed will not do. The message says what it must be."""


@dataclass
class Setting:
    path: Path
    shape: inspect.Type
    description: str
    value: Any
    default: Any

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def is_time(self) -> bool:
        return words.is_time(self.shape, self.path[-1])

    @property
    def label(self) -> str:
        return words.label(self.path[-1])

    @property
    def choices(self) -> list[str]:
        if isinstance(self.shape, inspect.BoolType):
            return ["no", "yes"]
        return list(map(str, getattr(self.shape, "values", ())))

    @property
    def bounds(self) -> tuple[int | None, int | None] | None:
        whole = self.shape if isinstance(self.shape, inspect.IntType) else None
        return (whole.ge, whole.le) if whole and not self.is_time else None

    @property
    def removed(self) -> list[str]:
        """The names that the default lists and this value does not."""
        listed = isinstance(self.value, list | dict) and is_plain(self.shape)
        return [name for name in self.default or () if name not in self.value] if listed else []

    def text(self, value: Any) -> str:
        return words.value_text(self.shape, self.path[-1], value)

    def read(self, text: str) -> Any:
        """What was typed, as a value. How it fits with other settings is checked later."""
        value = self._parse(text)
        if not self._is_within_bounds(value):
            raise self._unreadable(text, self._limits())
        return value

    def _parse(self, text: str) -> Any:
        tidy = " ".join(text.lower().replace("−", "-").split())
        if self.is_time:
            if not tidy or len(tidy) > 60 or _SPAN.sub("", tidy):
                raise self._unreadable(text, "a time such as 20 minutes, 2 days or 90 seconds")
            sizes = {unit[0]: size for unit, size in _UNITS.items()}
            return round(sum(float(n) * sizes[unit[:1] or "s"] for n, unit in _SPAN.findall(tidy)))
        if is_pool(self.shape):
            return self._parse_pool(text)
        if isinstance(self.shape, inspect.BoolType):
            return tidy == "yes"
        if isinstance(self.shape, inspect.IntType):
            if not _WHOLE.fullmatch(tidy):
                raise self._unreadable(text, self._limits())
            return int(tidy)
        if not is_plain(self.shape):
            try:
                return msgspec.json.decode(text or "null")
            except (msgspec.DecodeError, RecursionError):
                raise self._unreadable(text, "JSON") from None
        if isinstance(self.shape, inspect.CollectionType):
            return [part.strip() for part in text.split(",") if part.strip()]
        if isinstance(self.shape, inspect.DictType):
            return self._parse_pairs(text, self.shape)
        return text.strip()

    def _parse_pool(self, text: str) -> dict[str, int]:
        """Dice are read as `roll` reads them, but only like dice with a bonus will do."""
        with suppress(Refusal):
            read = notation.parse(text, default="")
            if len(read.groups) == 1:
                dice, sides = read.groups[0].count, read.groups[0].sides
                is_bare = read.groups[0] == notation.Group(dice, sides) and read.repeats == 1
                if is_bare and read.expression is None and not read.label:
                    return {"dice": dice, "sides": sides, "bonus": read.bonus}
        raise self._unreadable(text, f"dice such as 3d6+2 ({self._limits()})")

    def _parse_pairs(self, text: str, shape: inspect.DictType) -> Mapping[str, Any]:
        """Returns a read-only mapping, since a dict in a patch would keep the names left out."""
        pairs = [clean(part).partition(":") for part in text.split(",") if part.strip()]
        if not all(name.strip() and value.strip() for name, _, value in pairs):
            raise self._unreadable(text, "pairs like 'name: value', with commas between")
        cell = Setting(self.path, bare(shape.value_type), "", None, None)
        return MappingProxyType({name.strip().lower(): cell.read(v) for name, _, v in pairs})

    def _is_within_bounds(self, value: Any) -> bool:
        if is_pool(self.shape):
            return all(_within(at_path(self.shape, (part,)), value[part]) for part in value)
        return _within(self.shape, value)

    def _limits(self) -> str:
        if not isinstance(self.shape, inspect.StructType):
            return words.wanted(self.shape, self.path[-1])
        dice, sides, bonus = (_range(field.type) for field in self.shape.fields)
        return f"{dice} dice of {sides} sides, with a bonus of {bonus}"

    def _unreadable(self, text: str, wanted: str) -> Unreadable:
        typed = f", not '{clip(clean(text), 40)}'" if text.strip() else ""
        return Unreadable(f"must be {wanted}{typed}")


def bare(shape: inspect.Type) -> inspect.Type:
    return bare(shape.type) if isinstance(shape, inspect.Metadata) else shape


def _within(shape: inspect.Type | None, value: Any) -> bool:
    match shape and bare(shape):
        case inspect.IntType(ge=int(low), le=int(high)):
            return bool(low <= value <= high)
    return True


def _range(shape: inspect.Type) -> str:
    return "{minimum} to {maximum}".format_map(describe(shape))
