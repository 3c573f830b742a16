"""The shape in which a system gives its exact odds, so that one page can show any of them."""

from typing import Literal, NamedTuple

from engine.refusal import Refusal


class Bands(NamedTuple):
    """Which heading applies to each range of something that players have, such as their level."""

    noun: str
    # Where each range starts, rising, with its heading's index. It runs up to the next start.
    headings: dict[int, int]


class OddsTable(NamedTuple):
    title: str
    # A sentence or two on how to read it, and what it assumes.
    note: str
    # "chance" cells run from 0 to 1 and are shown as percentages.
    unit: Literal["chance", "number"]
    rows_are: str
    columns_are: str
    columns: list[str]
    # A label and a cell per column. None is a pairing that cannot happen.
    rows: list[tuple[str, list[float | None]]]
    # What each heading stands for, if a change of rules can reword it or move players to another.
    # Odds before and after a change are compared by these.
    row_keys: list[str] | Bands | None = None
    column_keys: list[str] | Bands | None = None


def require_someone_else(me: str, who: str) -> None:
    if who == me:
        raise Refusal("self_target", "Name someone else to see your odds against them.")
