"""Any system's exact odds, as heat maps."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import msgspec
from flask import Response

from engine.rules import with_stored_changes
from service import catalogue, costly
from service.balance import report
from service.play.odds import Bands, OddsTable
from service.play.system import AnySystem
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
    # The rows and columns that it had before a change of rules, and has no longer.
    gone: tuple[str, ...] = ()


def tables_under(system: AnySystem, changes: dict[str, object]) -> list[OddsTable]:
    encoded = msgspec.json.encode(changes)
    if catalogue.built_in().get(system.name) is not system:
        # Its name does not say what its rules are, so only the system can share its results.
        return _tables(system, encoded)
    return costly.once(("odds", system.name, encoded), lambda: _tables(system, encoded))


@lru_cache(maxsize=64)
def _tables(system: AnySystem, changes: bytes) -> list[OddsTable]:
    return system.odds(with_stored_changes(system.ruleset.rules_type, msgspec.json.decode(changes)))


def heat_maps(tables: list[OddsTable], before: list[OddsTable] | None = None) -> list[HeatMap]:
    """With `before`, each cell says what the same pairing had there, if that differs."""
    old = {table.title: table for table in before or ()}
    return [_heat_map(table, old.get(table.title), before is not None) for table in tables]


def _heat_map(table: OddsTable, before: OddsTable | None, comparing: bool) -> HeatMap:
    if before:
        table, before = _split_alike(table, before), _split_alike(before, table)
    values = [value for _, cells in table.rows for value in cells if value is not None]
    low, high = min(values, default=0), max(values, default=1)
    low, high = (0, 1) if table.unit == "chance" else (low, high)
    old = _texts(before) if before else {}
    rows = []
    row_keys, column_keys = _keys(table)
    for key, (label, row) in zip(row_keys, table.rows, strict=True):
        cells = []
        for column, value in zip(column_keys, row, strict=True):
            text, was = _text(value, table.unit), old.get((key, column), "new")
            share = None if value is None else (value - low) / (high - low or 1)
            shade = None if share is None else min(int(share * SHADES), SHADES - 1)
            cells.append(Cell(text, shade, was if comparing and was != text else None))
        rows.append((label, cells))
    had = zip(_keys(before), (row_keys, column_keys), strict=True) if before else ()
    gone = tuple(key for then, now in had for key in then if key not in now)
    moved = any(cell.was for _, cells in rows for cell in cells)
    return HeatMap(table, rows, moved or bool(gone), gone)


def _keys(table: OddsTable) -> tuple[list[str], list[str]]:
    """What the rows and the columns stand for."""
    rows, columns = table.row_keys, table.column_keys
    return (
        rows if isinstance(rows, list) else [label for label, _ in table.rows],
        columns if isinstance(columns, list) else table.columns,
    )


def _split_alike(table: OddsTable, other: OddsTable) -> OddsTable:
    """`table` with a heading for each range, cut at the starts in both so that they line up."""

    def cut(own: object, others: object, labels: list[str]) -> list[tuple[str, int]]:
        if not (isinstance(own, Bands) and isinstance(others, Bands)):
            return [(label, index) for index, label in enumerate(labels)]
        starts = sorted(own.headings | others.headings)
        ends = [f"–{b - 1}" if b - 1 > a else "" for a, b in pairwise(starts)] + ["+"]
        return [
            (f"{own.noun} {start}{end}", own.headings[max(s for s in own.headings if s <= start)])
            for start, end in zip(starts, ends, strict=True)
        ]

    rows = cut(table.row_keys, other.row_keys, [label for label, _ in table.rows])
    columns = cut(table.column_keys, other.column_keys, table.columns)
    return table._replace(
        columns=[label for label, _ in columns],
        rows=[(label, [table.rows[row][1][at] for _, at in columns]) for label, row in rows],
    )


def _texts(table: OddsTable) -> dict[tuple[str, str], str]:
    row_keys, column_keys = _keys(table)
    return {
        (key, column): _text(value, table.unit)
        for key, (_, row) in zip(row_keys, table.rows, strict=True)
        for column, value in zip(column_keys, row, strict=True)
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
    tx = open_realm(realm)
    found, chosen = tx.realm, system_named(catalogue.systems(tx), system)
    if shelved := found.rulebooks.get(chosen.name):
        balance = report.of(catalogue.rulebook(tx, chosen.name), shelved.current.digest)
        template, tables = "public/balance.html", balance.actions + balance.fights
    else:
        template = "public/odds.html"
        tables = tables_under(chosen, found.rules.get(chosen.name, {}))
    return page(
        template,
        section="odds",
        realm=found.name,
        system=chosen,
        maps=heat_maps(tables),
    )
