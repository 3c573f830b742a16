"""Reading a roster as a spreadsheet saves it: its header, its rows, and the values in them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from charset_normalizer import from_bytes
from marshmallow import fields

from engine.names import look
from engine.refusal import Refusal
from service.text import clean, clip

MAX_BYTES = 8 * 1024 * 1024
MAX_ROWS = 50_000
_MAX_COLUMNS = 500
_MOST_TITLE_ROWS = 30
_SEPARATORS = ",;\t|"
# What Excel, LibreOffice and Google Sheets write.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ALSO_CALLED = {
    "avatarkey": "key",
    "uuid": "key",
    "user": "username",
    "charactername": "character",
    "experience": "xp",
}
# The export puts an apostrophe before what a spreadsheet would take for a formula.
_GUARDED = re.compile(r"^'(?=[-=+@＝＋－＠])")
# What a spreadsheet saves in place of a formula that failed.
_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|ERROR|SPILL|CALC)!)|Err:\d{3}")
_NO_FRACTION = re.compile(r"([-+]?\d+)[.,]0{1,2}")
_EXPONENT = re.compile(r"[-+]?\d(?:[.,]\d{1,20})?[Ee]\+?\d{1,2}")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*")


class Row(NamedTuple):
    # As a spreadsheet numbers it.
    number: int
    # The cells that are not empty, by `column_key`.
    cells: dict[str, str]
    problem: str = ""


class Roster(NamedTuple):
    # Each heading as it was written, by `column_key`.
    headings: dict[str, str]
    rows: list[Row]
    separator: str


def column_key(heading: str) -> str:
    """What `Martial Arts` and `martial_arts` have in common."""
    key = look(heading.strip())
    return _ALSO_CALLED.get(key, key)


def is_error(cell: str) -> bool:
    return _ERROR.fullmatch(cell) is not None


def _unreadable(problem: str) -> Refusal:
    return Refusal("bad_roster", f"Nothing was loaded. {problem}")


def read(data: bytes) -> Roster:
    if len(data) > MAX_BYTES:
        raise _unreadable(f"A roster may be at most {MAX_BYTES:,} bytes. Split it.")
    decoded = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if decoded is None or "\0" in str(decoded):
        raise _unreadable("That is not a text file. In the spreadsheet, save it as CSV (UTF-8).")
    text = str(decoded)
    separator, header_at = _find_header(text)
    records = islice(enumerate(_records(text, separator), 1), header_at, None)
    header = next(records)[1]
    keys = [column_key(heading) for heading in header]
    if len(keys) > _MAX_COLUMNS:
        raise _unreadable(f"A roster may have at most {_MAX_COLUMNS} columns.")
    headings = {key: clip(clean(each), 60) for key, each in zip(keys, header, strict=True) if key}
    if twice := [heading for key, heading in headings.items() if keys.count(key) > 1]:
        raise _unreadable(f"The column '{twice[0]}' is there twice. Keep one.")
    filled = ((n, cells) for n, cells in records if any(cells) and cells != header)
    rows = [_row(number, keys, cells) for number, cells in islice(filled, MAX_ROWS + 1)]
    if len(rows) > MAX_ROWS:
        raise _unreadable(f"A roster may have at most {MAX_ROWS:,} rows. Split it.")
    return Roster(headings, rows, separator)


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    # A quote that never closes swallows the rows below it, and this last one with them.
    number, last = 0, None
    try:
        for cells in _reader(f"{text}\n\0", separator):
            if last is not None:
                yield [cell.strip() for cell in last]
            number, last = number + 1, cells
    except csv.Error:
        number, last = number + 1, None
    if last != ["\0"]:
        raise _unreadable(f"Row {number} opens a quotation mark and does not close it.")


def _find_header(text: str) -> tuple[str, int]:
    """The separator, and how many rows lie above the widest that has a username or key column."""
    found = []
    for separator in _SEPARATORS:
        for at, cells in enumerate(islice(_reader(text[:100_000], separator), _MOST_TITLE_ROWS)):
            if {"username", "key"} & {column_key(cell) for cell in cells if len(cell) < 40}:
                found.append((sum(map(bool, cells)), -at, -_SEPARATORS.index(separator)))
    if not found:
        raise _unreadable(
            "I find no header row with a column called username or key. Add one, and save the "
            "file as CSV."
        )
    _, at, place = max(found)
    return _SEPARATORS[-place], -at


def _row(number: int, keys: list[str], cells: list[str]) -> Row:
    for place, cell in enumerate(cells):
        if cell and not (place < len(keys) and keys[place]):
            problem = f"'{clip(clean(cell), 40)}' is in column {place + 1}, which has no heading."
            return Row(number, {}, f"{problem} Give it one, or put quotes round text with commas.")
    pairs = zip(keys, cells, strict=False)
    return Row(number, {key: _GUARDED.sub("", cell) for key, cell in pairs if cell})


def value_of(field: fields.Field[Any], cell: str, separator: str) -> Any:
    """A cell in the form that the field loads."""
    if isinstance(field, fields.Integer):
        return _whole(cell, separator)
    if isinstance(field, fields.Boolean):
        return cell.casefold()
    if isinstance(field, fields.List):
        try:
            return msgspec.json.decode(cell, type=list)
        except msgspec.DecodeError:
            return [part.strip() for part in cell.split(",") if part.strip()]
    return unicodedata.normalize("NFC", cell)


def _whole(cell: str, separator: str) -> str:
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").lstrip("'")
    if whole := _NO_FRACTION.fullmatch(text):
        return whole[1]
    if _EXPONENT.fullmatch(text):
        return f"{Decimal(text.replace(',', '.')).normalize():f}"
    if not (grouped := _THOUSANDS.fullmatch(text)):
        return text
    # Where commas part the cells, a comma is no decimal sign.
    mark = grouped[1]
    if text.count(mark) == 1 and mark in ".," and mark != separator:
        problem = f"'{text}' could be thousands or a decimal. Write it with digits alone."
        raise Refusal("bad_value", problem)
    return text.replace(mark, "")
