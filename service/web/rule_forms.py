"""Any table of rules laid out in sections, to show or to edit; and such a form read back."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import inspect

from engine.rules import Rules
from service.operations.house_rules.differences import Difference, differences, paired_rows
from service.operations.house_rules.rules import BadRule
from service.operations.house_rules.shapes import Path
from service.operations.house_rules.words import is_pool, label, row_label
from service.web.rule_values import Setting, Unreadable, bare

Row = tuple[str, list[Setting]]

_MAX_COLUMNS = 6


@dataclass
class Section:
    """Settings one under another, or rows with the same columns, or sections to unfold."""

    path: Path
    description: str
    settings: list[Setting] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    # For a list, whose rows may be added, removed and moved: an empty row to fill in.
    spare: list[Row] = field(default_factory=list)
    folded: list["Section"] = field(default_factory=list)
    # The default rows and names that this realm has taken out.
    removed: list[Difference] = field(default_factory=list)

    @property
    def title(self) -> str:
        return ": ".join(map(label, self.path))

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def changed(self) -> bool:
        return bool(self.removed) or any(each.value != each.default for each in self.cells)

    @property
    def added(self) -> bool:
        """Whether the defaults have none of it."""
        return bool(self.cells) and all(each.default is None for each in self.cells)

    @property
    def cells(self) -> list[Setting]:
        return self.settings + [cell for _, row in self.rows for cell in row]

    def is_edited(self, form: Mapping[str, str]) -> bool:
        """Whether any of its fields in a sent form differs from what was shown."""
        places = [f"{self.name}.{index}" for index in range(len(self.rows))] if self.spare else []
        spare = [cell for _, row in self.spare for cell in row]
        return any(_edited(form, name) for name in places + [c.name for c in self.cells + spare])

    @property
    def columns(self) -> list[tuple[str, str]]:
        """Each column's label and meaning."""
        cells = (self.rows or self.spare)[0][1]
        return [(self.label(cell, skip=1), cell.description) for cell in cells]

    def label(self, setting: Setting, skip: int = 0) -> str:
        within = setting.path[len(self.path) + skip : -1]
        return ", ".join([*map(label, within), setting.label])

    def full_label(self, setting: Setting) -> str:
        for row, cells in self.rows + self.spare:
            if setting in cells:
                where = f"{self.title}, {'row ' * bool(self.spare)}{row}"
                return f"{where}: {self.label(setting, skip=1)}".lstrip(", ")
        return f"{self.title}: {self.label(setting)}".lstrip(": ")


def sections_of(rules_type: type[Rules], in_force: dict[str, Any]) -> list[Section]:
    defaults = msgspec.json.decode(msgspec.json.encode(rules_type()))
    sections = list(_sections(Setting((), inspect.type_info(rules_type), "", in_force, defaults)))
    for gone in differences(rules_type, defaults, in_force):
        if gone.new is None:
            around = [each for each in every(sections) if each.path == gone.path[: len(each.path)]]
            max(around, key=lambda each: len(each.path), default=sections[0]).removed.append(gone)
    return sections


def every(sections: list[Section]) -> list[Section]:
    return [each for section in sections for each in (section, *every(section.folded))]


def _sections(whole: Setting) -> Iterator[Section]:
    parts, section = _parts(whole), Section(whole.path, whole.description)
    if isinstance(whole.shape, inspect.CollectionType):
        spare = _part(whole, str(len(parts)), whole.shape.item_type)
        *section.rows, last = [(str(n), _cells(row)) for n, row in enumerate([*parts, spare], 1)]
        section.spare = [last]
    elif len(parts) > 1 and all(
        _fits_a_row(part) and part.shape == parts[0].shape for part in parts
    ):
        for part in parts:
            section.rows.append((row_label(part.path[-1], part.description), _cells(part)))
    elif isinstance(whole.shape, inspect.DictType) and all(map(_has_parts, parts)):
        for part in parts:
            is_list = isinstance(part.shape, inspect.CollectionType)
            section.folded += _sections(part) if is_list else [Section(part.path, "", _cells(part))]
    else:
        section.settings = [part for part in parts if not _has_parts(part)]
        if section.settings:
            yield section
        for part in filter(_has_parts, parts):
            yield from _sections(part)
        return
    yield section


def _part(whole: Setting, name: str, shape: inspect.Type) -> Setting:
    def inside(value: Any) -> Any:
        if isinstance(value, list):
            return value[int(name)] if int(name) < len(value) else None
        return value.get(name) if isinstance(value, dict) else None

    notes = shape.extra_json_schema if isinstance(shape, inspect.Metadata) else None
    description = (notes or {}).get("description", "")
    path = (*whole.path, name)
    default = inside(whole.default)
    if isinstance(whole.value, list) and whole.default:
        # Once a row is added or removed, the default of another is no longer at its own index.
        origins = {now: was for was, now in paired_rows(whole.default, whole.value)}
        origin = origins.get(int(name))
        default = None if origin is None else whole.default[origin]
    return Setting(path, bare(shape), description, inside(whole.value), default)


def _parts(whole: Setting) -> list[Setting]:
    shape = whole.shape
    if isinstance(shape, inspect.StructType):
        return [_part(whole, each.encode_name, each.type) for each in shape.fields]
    if isinstance(shape, inspect.DictType):
        return [_part(whole, name, shape.value_type) for name in whole.value or ()]
    if isinstance(shape, inspect.CollectionType):
        return [_part(whole, str(at), shape.item_type) for at in range(len(whole.value or ()))]
    return []


def _cells(row: Setting) -> list[Setting]:
    """All the settings in a struct, however deep."""
    cells = []
    for part in _parts(row):
        nested = _has_parts(part) and not isinstance(part.shape, inspect.CollectionType)
        cells += _cells(part) if nested else [part]
    return cells


def _is_struct(shape: inspect.Type) -> bool:
    return isinstance(bare(shape), inspect.StructType) and not is_pool(bare(shape))


def _has_parts(setting: Setting) -> bool:
    """Whether it takes more than one field of a form."""
    shape = setting.shape
    if isinstance(shape, inspect.DictType):
        return isinstance(bare(shape.value_type), inspect.StructType | inspect.CollectionType)
    return _is_struct(shape.item_type if isinstance(shape, inspect.CollectionType) else shape)


def _fits_a_row(setting: Setting) -> bool:
    varying = inspect.DictType | inspect.CollectionType
    return (
        _is_struct(setting.shape)
        and not any(isinstance(part.shape, varying) for part in _parts(setting))
        and len(_cells(setting)) <= _MAX_COLUMNS
    )


def _edited(form: Mapping[str, str], name: str) -> bool:
    return form.get(f"set.{name}", "").strip() != form.get(f"was.{name}", "")


def read_form(sections: list[Section], form: Mapping[str, str]) -> dict[str, Any]:
    """The settings that were changed in the form, by dotted name. A list is one setting."""
    patch: dict[str, Any] = {}
    for section in every(sections):
        if not section.spare:
            moved = [setting for setting in section.cells if _edited(form, setting.name)]
            patch |= {setting.name: _read(section, setting, form) for setting in moved}
        elif section.is_edited(form):
            patch[section.name] = _read_list(section, form)
    return patch


def _read(section: Section, setting: Setting, form: Mapping[str, str]) -> Any:
    try:
        return setting.read(form.get(f"set.{setting.name}", ""))
    except Unreadable as problem:
        raise BadRule(setting.path, f"{section.full_label(setting)} {problem}.") from None


def _read_list(section: Section, form: Mapping[str, str]) -> list[dict[str, Any]]:
    placed = []
    for index, (_, cells) in enumerate(section.rows + section.spare):
        typed = any(form.get(f"set.{cell.name}", "").strip() for cell in cells)
        place = form.get(f"set.{section.name}.{index}", "").strip()
        if not place or not typed:
            continue
        if not re.fullmatch(r"[0-9]{0,4}\.?[0-9]{1,4}", place):
            problem = f"{section.title}: a row's number must be like 2 or 2.5."
            raise BadRule((*section.path, str(index)), problem)
        row: dict[str, Any] = {}
        for cell in cells:
            inner = row
            for name in cell.path[len(section.path) + 1 : -1]:
                inner = inner.setdefault(name, {})
            inner[cell.path[-1]] = _read(section, cell, form)
        placed.append((float(place), row))
    return [row for _, row in sorted(placed, key=lambda pair: pair[0])]
