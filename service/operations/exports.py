"""The roster and the log as CSV that a spreadsheet opens as text, never as formulas."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import IO, Any

import msgspec

from service.operations import history, receipts
from service.operations.rosters import roster
from service.operations.spool import spooled
from service.store import layout, log
from service.store.transaction import Transaction

_PAGE = 250
_ROSTER_COLUMNS = ["key", "username", "name", "region", "banned", "system", "hp", "max_hp"]
_LOG_COLUMNS = [
    *("time", "receipt", "system", "kind", "actor", "actor_username", "target", "target_username"),
    *("text", "rolls", "fight", "region", "staff", "secret", "undone"),
]


def roster_csv(tx: Transaction, wanted: roster.Filter) -> str:
    with roster_file(tx, wanted) as file:
        return file.read().decode()


def log_csv(tx: Transaction, subject: str = "") -> str:
    with log_file(tx, subject) as file:
        return file.read().decode()


def roster_file(tx: Transaction, wanted: roster.Filter) -> IO[bytes]:
    columns = dict.fromkeys(_ROSTER_COLUMNS)

    def lines() -> Iterator[bytes]:
        for sheet in _sheets(tx, wanted):
            columns.update(dict.fromkeys(sheet))
            yield msgspec.json.encode({name: _cell(value) for name, value in sheet.items()}) + b"\n"

    # The heading needs every sheet's fields, so the rows wait in a file until all are known.
    with spooled(lines()) as rows:
        return spooled(_csv(list(columns), map(msgspec.json.decode, rows)))


def log_file(tx: Transaction, subject: str = "") -> IO[bytes]:
    """Every event that is kept, newest first: all, or those of one avatar or fight."""
    rows = ({name: _cell(row[name]) for name in _LOG_COLUMNS} for row in _log_rows(tx, subject))
    return spooled(_csv(_LOG_COLUMNS, rows))


def _sheets(tx: Transaction, wanted: roster.Filter) -> Iterator[dict[str, Any]]:
    page: dict[str, Any] = {"next": ""}
    while page["next"] is not None:
        tx.forget_reads()
        page = roster.search(tx, wanted, 4 * _PAGE, page["next"])
        yield from page["characters"]


def _log_rows(tx: Transaction, subject: str) -> Iterator[dict[str, Any]]:
    for entries in _log_pages(tx, subject):
        tx.forget_reads()
        people = {who for _, entry in entries for e in entry.events for who in (e.actor, e.target)}
        tx.prefetch(layout.AVATARS, filter(None, people))
        usernames = {who: receipts.username(tx, who) for who in people}
        for _, entry in entries:
            for position in history.newest_first(entry, subject):
                event = history.event_view(entry, position)
                yield event | {
                    "time": f"{datetime.fromtimestamp(event['time'], UTC):%Y-%m-%d %H:%M:%S}",
                    "actor_username": usernames[event["actor"]],
                    "target_username": usernames[event["target"]],
                    "rolls": " ".join(
                        f"d{roll['sides']}{roll['dice']}={roll['total']}" for roll in event["rolls"]
                    ),
                }


def _log_pages(tx: Transaction, subject: str) -> Iterator[list[log.Numbered]]:
    entries = log.newest(tx, _PAGE + 1, subject)
    while len(entries) > _PAGE:
        yield entries[:_PAGE]
        entries = log.newest(tx, _PAGE + 1, subject, entries[_PAGE].number)
    yield entries


def _csv(columns: list[str], rows: Iterable[dict[str, str | int]]) -> Iterator[bytes]:
    text = io.StringIO()
    csv.writer(text).writerow(columns)
    # Without this encoding's mark, Excel reads UTF-8 as its own code page.
    yield text.getvalue().encode("utf-8-sig")
    # Quoted, so that a spreadsheet set to split on semicolons cannot start a cell mid-text.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        text.seek(0)
        text.truncate()
        writer.writerow([row.get(column, "") for column in columns])
        yield text.getvalue().encode()


def _cell(value: Any) -> str | int:
    if value is None:
        return ""
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    # Some spreadsheets take the full-width forms of these signs for a formula too.
    first = unicodedata.normalize("NFKC", text.lstrip()[:1])
    return f"'{text}" if first.startswith(("=", "+", "-", "@")) else text
