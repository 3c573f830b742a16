"""What a change of rules does to the odds, and which of its settings no table shows."""

from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

import msgspec

from engine.refusal import Refusal
from service import catalogue, costly
from service.operations.house_rules import rules
from service.operations.house_rules.differences import Difference
from service.operations.house_rules.shapes import Path
from service.web.odds import HeatMap, heat_maps, tables_under

# Trying a setting by itself means working out every table again.
MAX_TRIED = 8


class OddsPreview(NamedTuple):
    # Only the tables that change.
    maps: list[HeatMap]
    # The labels of changed settings that make no difference to any table.
    unshown: list[str]
    # Whether there were too many to try each.
    has_untried: bool = False


def preview_odds(
    name: str, before: dict[str, Any], after: dict[str, Any], moved: list[Difference]
) -> OddsPreview:
    """`before` and `after` are whole sets of rules, and `moved` is how they differ."""
    key = "odds preview", name, msgspec.json.encode([before, after])
    return costly.once(key, lambda: _preview(name, before, after, moved))


def _preview(
    name: str, before: dict[str, Any], after: dict[str, Any], moved: list[Difference]
) -> OddsPreview:
    def changed_maps(old: dict[str, Any]) -> list[HeatMap]:
        if name not in catalogue.built_in():
            return []
        new_tables, old_tables = (
            tables_under(catalogue.built_in()[name], rules.checked(name, each))
            for each in (after, old)
        )
        return [each for each in heat_maps(new_tables, old_tables) if each.changed]

    maps = changed_maps(before)
    settings: dict[Path, list[str]] = {}
    for difference in moved:
        settings.setdefault(_setting_at(difference.path, after), []).append(difference.label)
    unshown = []
    for path, labels in list(settings.items())[: MAX_TRIED if maps else None]:
        # Rules that are unsound without this one change say nothing about it.
        with suppress(Refusal):
            if not maps or not changed_maps(_reverted(after, before, path)):
                unshown += labels
    return OddsPreview(maps, list(dict.fromkeys(unshown)), bool(maps) and len(settings) > MAX_TRIED)


def _setting_at(path: Path, value: Any) -> Path:
    """The path as far as any list in it: rows can shift, so a list counts as one setting."""
    for depth, name in enumerate(path):
        if not isinstance(value, dict):
            return path[:depth]
        value = value.get(name)
    return path


def _reverted(after: dict[str, Any], before: dict[str, Any], path: Path) -> dict[str, Any]:
    whole = inner = deepcopy(after)
    for name in path[:-1]:
        inner, before = inner[name], before[name]
    if path[-1] in before:
        inner[path[-1]] = before[path[-1]]
    else:
        del inner[path[-1]]
    return whole
