"""Joining two people's changes to the same rules, so that neither reverts the other's."""

from itertools import pairwise
from typing import Any

from msgspec import inspect

from engine.rules import Rules
from service.operations.house_rules.differences import Rows, row_key
from service.operations.house_rules.shapes import Path, at_path
from service.operations.house_rules.words import is_pool


def merge(
    rules_type: type[Rules], base: dict[str, Any], mine: dict[str, Any], theirs: dict[str, Any]
) -> tuple[dict[str, Any], list[Path]]:
    """The rules with both sets of changes to `base`, and where those clash. There, mine wins."""
    merger = _Merger(inspect.type_info(rules_type))
    return merger.values((), base, mine, theirs), merger.clashes


class _Merger:
    def __init__(self, root: inspect.Type) -> None:
        self.root = root
        self.clashes: list[Path] = []

    def values(self, path: Path, base: Any, mine: Any, theirs: Any) -> Any:
        """None stands for a name or row that is not there."""
        if mine in (base, theirs):
            return theirs
        if theirs == base:
            return mine
        versions = base, mine, theirs
        # Half of one person's dice and half of another's would be dice that nobody chose.
        is_dice = is_pool(at_path(self.root, path) or inspect.AnyType())
        if all(isinstance(each, dict) for each in versions) and not is_dice:
            found = {
                name: self.values((*path, name), *(each.get(name) for each in versions))
                for name in theirs | mine
            }
            return {name: value for name, value in found.items() if value is not None}
        if all(map(_is_bands, versions)):
            return self._bands(path, base, mine, theirs)
        self.clashes.append(path)
        return mine

    def _bands(self, path: Path, *tables: Rows) -> Rows:
        base, mine, theirs = ({row_key(row): row for row in rows} for rows in tables)
        gone_from_both = base.keys() - mine.keys() - theirs.keys()
        if gone_from_both and mine.keys() - base.keys() != theirs.keys() - base.keys():
            # Each may have moved the same band to another start, and keeping both would double it.
            self.clashes.append(path)
            return list(mine.values())
        # A clash is reported at the row's place in my table, which is the one on my screen.
        places = {key: (str(index),) for index, key in enumerate(mine)}
        rows = [
            self.values(path + places.get(key, ()), base.get(key), mine.get(key), theirs.get(key))
            for key in sorted(base | mine | theirs)
        ]
        return [row for row in rows if row is not None]


def _is_bands(value: Any) -> bool:
    """Whether it is a table whose rows are in the rising order of a number in their first cell."""
    if not isinstance(value, list) or not all(isinstance(row, dict) and row for row in value):
        return False
    keys = [row_key(row) for row in value]
    return all(type(key) is int for key in keys) and all(a < b for a, b in pairwise(keys))
