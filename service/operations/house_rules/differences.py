"""How two versions of the rules differ, setting by setting and row by row."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from msgspec import inspect

from engine.rules import Rules
from service.operations.house_rules import words
from service.operations.house_rules.shapes import Path, at_path

Rows = list[dict[str, Any]]


class Difference(NamedTuple):
    # Where it is in the newer rules. For a row that is added or removed, where its table is.
    path: Path
    label: str
    # Both in words. None is a row or name that one version lacks.
    old: str | None
    new: str | None
    is_row: bool = False

    def __str__(self) -> str:
        if self.old is not None and self.new is not None:
            return f"{self.label}: {self.old} → {self.new}"
        verb, text = ("removed", self.old) if self.new is None else ("added", self.new)
        return f"{self.label}: {verb}{' a row' * self.is_row} ({text})"


def differences(
    rules_type: type[Rules], old: dict[str, Any], new: dict[str, Any]
) -> list[Difference]:
    """`old` and `new` are whole sets of rules, as JSON has them."""
    return list(_compare(inspect.type_info(rules_type), (), old, new))


def _compare(root: inspect.Type, path: Path, old: Any, new: Any) -> Iterator[Difference]:
    if old == new:
        return
    shape, name = at_path(root, path) or inspect.AnyType(), "".join(path[-1:])

    def whole(shape: inspect.Type, *values: Any, is_row: bool = False) -> Difference:
        was, now = (None if v is None else words.outline(shape, name, v) for v in values)
        return Difference(path, words.full_label(root, path), was, now, is_row)

    if old is None or new is None or words.is_pool(shape) or words.is_plain(shape):
        yield whole(shape, old, new)
    elif isinstance(old, dict):
        for key in old | new:
            yield from _compare(root, (*path, key), old.get(key), new.get(key))
    else:
        row_shape = at_path(shape, ("0",)) or inspect.AnyType()
        for was, now in paired_rows(old, new):
            if was is not None and now is not None:
                yield from _compare(root, (*path, str(now)), old[was], new[now])
            else:
                rows = (None if was is None else old[was], None if now is None else new[now])
                yield whole(row_shape, *rows, is_row=True)


def row_key(row: dict[str, Any]) -> Any:
    """A row is known by its first cell, such as the level at which a band starts."""
    return next(iter(row.values()))


def paired_rows(old: Rows, new: Rows) -> Iterator[tuple[int | None, int | None]]:
    """Each row's index in the old table and in the new, or None in the one that lacks it."""
    before, after = ([str(row_key(row)) for row in rows] for rows in (old, new))
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        was, now = range(start, end), range(new_start, new_end)
        if len(was) == len(now):
            yield from zip(was, now, strict=True)
        else:
            yield from ((index, None) for index in was)
            yield from ((None, index) for index in now)
