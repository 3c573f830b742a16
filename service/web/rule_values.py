"""One setting of the rules, written and read the way people put it: `3d6+2`, `20 minutes`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import msgspec
from msgspec import inspect

from engine.phrases import count, signed
from engine.refusal import Refusal
from engine.rules import DAY, HOUR, MINUTE, Pool
from service.operations.rule_shapes import Path
from service.text import clean, clip
from service.web.sheets import as_text, label_of

_UNITS = {"week": 7 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE, "second": 1}
_SPAN = re.compile(
    r"([0-9]{1,9}(?:\.[0-9]{1,3})?) ?"
    r"(?:(weeks?|days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[wdhms]),? ?(?:and )?|$)"
)
_POOL = re.compile(r"([0-9]{0,4})d([0-9]{1,5})([-+][0-9]{1,5})?")
_WHOLE = re.compile(r"[-+]?[0-9]{1,12}")
_SCALARS = (inspect.IntType, inspect.StrType, inspect.BoolType, inspect.LiteralType)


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
        return isinstance(self.shape, inspect.IntType) and "seconds" in self.path[-1]

    @property
    def label(self) -> str:
        return label_of(self.path[-1].replace("seconds", "time") if self.is_time else self.path[-1])

    @property
    def choices(self) -> list[str]:
        if isinstance(self.shape, inspect.BoolType):
            return ["no", "yes"]
        return list(map(str, getattr(self.shape, "values", ())))

    @property
    def bounds(self) -> tuple[int | None, int | None] | None:
        whole = self.shape if isinstance(self.shape, inspect.IntType) else None
        return (whole.ge, whole.le) if whole and not self.is_time else None

    def text(self, value: Any) -> str:
        if value is None:
            return ""
        if self.is_time:
            unit = next(unit for unit in list(_UNITS)[1:] if value % _UNITS[unit] == 0)
            return count(value // _UNITS[unit], unit) if value else "0"
        if is_pool(self.shape):
            return f"{value['dice']}d{value['sides']}{signed(value['bonus'])}"
        return as_text(value) if _is_plain(self.shape) else msgspec.json.encode(value).decode()

    def read(self, text: str) -> Any:
        """What was typed, as a value. Whether it is within the rules' bounds is checked later."""
        tidy = " ".join(text.lower().replace("−", "-").split())
        if self.is_time:
            if not tidy or len(tidy) > 60 or _SPAN.sub("", tidy):
                raise self._refusal(text, "a time such as 20 minutes, 2 days or 90 seconds")
            sizes = {unit[0]: size for unit, size in _UNITS.items()}
            return round(sum(float(n) * sizes[unit[:1] or "s"] for n, unit in _SPAN.findall(tidy)))
        if is_pool(self.shape):
            if not (pool := _POOL.fullmatch(tidy.replace(" ", ""))):
                raise self._refusal(text, "dice such as 3d6+2")
            return {"dice": int(pool[1] or 1), "sides": int(pool[2]), "bonus": int(pool[3] or 0)}
        if isinstance(self.shape, inspect.BoolType):
            return tidy == "yes"
        if isinstance(self.shape, inspect.IntType):
            if not _WHOLE.fullmatch(tidy):
                raise self._refusal(text, "a whole number")
            return int(tidy)
        if not _is_plain(self.shape):
            try:
                return msgspec.json.decode(text or "null")
            except (msgspec.DecodeError, RecursionError):
                raise self._refusal(text, "JSON") from None
        if isinstance(self.shape, inspect.CollectionType):
            return [part.strip() for part in text.split(",") if part.strip()]
        if isinstance(self.shape, inspect.DictType):
            return self._read_pairs(text)
        return text.strip()

    def _read_pairs(self, text: str) -> Mapping[str, str]:
        """The whole table. It is not a dict, which a change of rules would merge name by name."""
        pairs = [clean(part).partition(":") for part in text.split(",") if part.strip()]
        if not all(name.strip() and value.strip() for name, _, value in pairs):
            raise self._refusal(text, "pairs like 'name: value', with commas between")
        return MappingProxyType({name.strip().lower(): value.strip() for name, _, value in pairs})

    def _refusal(self, text: str, wanted: str) -> Refusal:
        return Refusal("bad_value", f"{self.name}: '{clip(clean(text), 40)}' must be {wanted}.")


def bare(shape: inspect.Type) -> inspect.Type:
    return bare(shape.type) if isinstance(shape, inspect.Metadata) else shape


def is_pool(shape: inspect.Type) -> bool:
    return isinstance(shape, inspect.StructType) and shape.cls is Pool


def _is_plain(shape: inspect.Type) -> bool:
    """A single value, or a list or table of them. Anything else is written as JSON."""
    if isinstance(shape, inspect.CollectionType):
        shape = shape.item_type
    elif isinstance(shape, inspect.DictType):
        shape = shape.value_type
    return isinstance(bare(shape), _SCALARS)
