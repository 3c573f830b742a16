"""Any system's exact odds, as heat maps."""

from functools import lru_cache
from typing import NamedTuple

import msgspec
from flask import Response

from engine.rules import with_changes
from service.systems import SYSTEMS
from service.systems.base import AnySystem
from service.systems.odds import OddsTable
from service.web.site import blueprint, open_realm, page, system_named

# The style sheet has a class for each.
SHADES = 10


class Cell(NamedTuple):
    text: str
    shade: int | None
    # What it showed before a change of rules, if that differs.
    was: str | None = None


class HeatMap(NamedTuple):
    table: OddsTable
    rows: list[tuple[str, list[Cell]]]
    changed: bool


def tables_under(system: AnySystem, changes: dict[str, object]) -> list[OddsTable]:
    return _tables(system.name, msgspec.json.encode(changes))


@lru_cache(maxsize=64)
def _tables(name: str, changes: bytes) -> list[OddsTable]:
    system = SYSTEMS[name]
    return system.odds(with_changes(system.ruleset.rules_type, msgspec.json.decode(changes)))


def heat_maps(tables: list[OddsTable], before: list[OddsTable] | None = None) -> list[HeatMap]:
    """With `before`, each cell that differs from its namesake there says what it was."""
    old = {table.title: table for table in before or ()}
    return [_heat_map(table, old.get(table.title), before is not None) for table in tables]


def _heat_map(table: OddsTable, before: OddsTable | None, comparing: bool) -> HeatMap:
    values = [value for _, cells in table.rows for value in cells if value is not None]
    low, high = min(values, default=0), max(values, default=1)
    low, high = (0, 1) if table.unit == "chance" else (low, high)
    old = _texts(before) if before else {}
    rows = []
    for label, row in table.rows:
        cells = []
        for column, value in zip(table.columns, row, strict=True):
            text, was = _text(value, table.unit), old.get((label, column), "new")
            share = None if value is None else (value - low) / (high - low or 1)
            shade = None if share is None else min(int(share * SHADES), SHADES - 1)
            cells.append(Cell(text, shade, was if comparing and was != text else None))
        rows.append((label, cells))
    return HeatMap(table, rows, any(cell.was for _, cells in rows for cell in cells))


def _texts(table: OddsTable) -> dict[tuple[str, str], str]:
    return {
        (label, column): _text(value, table.unit)
        for label, row in table.rows
        for column, value in zip(table.columns, row, strict=True)
    }


def _text(value: float | None, unit: str) -> str:
    if value is None:
        return "–"
    if unit == "number":
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.2f}"
    # Rounding must not turn a long shot into a certainty.
    if 0 < value < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= value < 1 - 1e-12 else f"{value:.1%}"


@blueprint.get("/r/<realm>/odds")
@blueprint.get("/r/<realm>/odds/<system>")
def odds(realm: str, system: str | None = None) -> Response:
    found, chosen = open_realm(realm).realm, system_named(system)
    return page(
        "public/odds.html",
        section="odds",
        realm=found.name,
        system=chosen,
        maps=heat_maps(tables_under(chosen, found.rules.get(chosen.name, {}))),
    )
