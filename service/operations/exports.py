"""The roster and the log as CSV that a spreadsheet opens as text, never as formulas."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from engine.state import Avatar
from service.operations import history, roster
from service.store import layout
from service.store.transaction import Transaction

_ROSTER_COLUMNS = ["key", "username", "name", "region", "banned", "system", "hp", "max_hp"]
_LOG_COLUMNS = [
    *("time", "receipt", "system", "kind", "actor", "actor_username", "target", "target_username"),
    *("text", "rolls", "fight", "region", "staff", "secret", "undone"),
]


def roster_csv(tx: Transaction, wanted: roster.Filter) -> str:
    sheets = list(roster.sheets(tx, wanted))
    columns = dict.fromkeys([*_ROSTER_COLUMNS, *(name for sheet in sheets for name in sheet)])
    return _csv(list(columns), sheets)


def log_csv(tx: Transaction, subject: str = "") -> str:
    """Every event that is kept, newest first: all, or those of one avatar or fight."""
    return _csv(_LOG_COLUMNS, _log_rows(tx, subject))


def _log_rows(tx: Transaction, subject: str) -> Iterator[dict[str, Any]]:
    page: dict[str, Any] = {"next": ""}
    while page["next"] is not None:
        page = history.events(tx, 1000, subject, page["next"])
        people = {event[role] for event in page["events"] for role in ("actor", "target")}
        tx.prefetch(layout.AVATARS, filter(None, people))
        for event in page["events"]:
            yield event | {
                "time": datetime.fromtimestamp(event["time"], UTC).strftime("%Y-%m-%d %H:%M:%S"),
                "actor_username": _username(tx, event["actor"]),
                "target_username": _username(tx, event["target"]),
                "rolls": " ".join(f"d{r['sides']}{r['dice']}={r['total']}" for r in event["rolls"]),
            }


def _username(tx: Transaction, key: str | None) -> str:
    avatar = tx.peek(layout.AVATARS, key, Avatar) if key else None
    return avatar.username if avatar else ""


def _csv(columns: list[str], rows: Iterable[dict[str, Any]]) -> str:
    text = io.StringIO()
    # Without this mark Excel reads UTF-8 as its own code page.
    text.write("\ufeff")
    csv.writer(text).writerow(columns)
    # Quoted, so that a spreadsheet set to split on semicolons cannot start a cell mid-text.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: Any) -> str | int:
    if value is None:
        return ""
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    # Some spreadsheets take the full-width forms of these signs for a formula too.
    first = unicodedata.normalize("NFKC", text.lstrip()[:1])
    return f"'{text}" if first.startswith(("=", "+", "-", "@")) else text
