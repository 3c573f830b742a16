"""Splitting a backup file into its documents, with only one of them in memory at a time."""

import codecs
import gzip
import json
import sys
import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import IO, Any, NamedTuple

import ijson
import msgspec

from service.operations.backups.checks import require
from service.store.shelf import Shelf

NOT_A_BACKUP = "it is empty or not a backup"
_GZIP_MARK = b"\x1f\x8b"
_PIECE_BYTES = 64 * 1024
# Far above any document that a realm stores.
_MAX_DOCUMENT_BYTES = 64 * 1024 * 1024
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_DEPTH = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# ijson gives a fraction as a Decimal, which keeps its digits.
_encode = msgspec.json.Encoder(decimal_format="number").encode

Events = Iterator[tuple[str, Any]]


class Shape(NamedTuple):
    per_system: bool = False
    by_field: bool = False


class Parsed:
    """A file's parts, not yet checked. Raises ValueError if it is not a whole JSON object."""

    def __init__(self, file: IO[bytes], values: list[str], sections: Mapping[str, Shape]) -> None:
        # The JSON of each part that is a single value.
        self.values: dict[str, bytes] = {}
        # Documents by section, then by system or "", then by field or by number from 1.
        self.sections: dict[str, dict[str, Shelf]] = {}
        # The first fault in its layout. That the file is no backup, or a newer one, matters more.
        self.fault = ""
        self._document_bytes = 0
        try:
            # ijson's fast parser can crash on a number that is too long for Python to read.
            parser = ijson.get_backend("python") if _has_endless_digits(file) else ijson
            self._events: Events = parser.basic_parse(ijson.from_iter(self._counted(file)))
            self._read_parts(values, sections)
        except UnicodeError:
            raise ValueError(
                "it is not UTF-8 text. If an editor saved it as ANSI or in another Windows code "
                "page, names and receipts in it may be spoiled. Use the file as it was downloaded, "
                "or make your change again in a copy of that and save it as UTF-8"
            ) from None
        except (ijson.JSONError, ArithmeticError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            problem = f"it is cut short, or an edit has broken it ({cause})"
            raise ValueError(f"{problem}. Use the file as it was downloaded") from None
        finally:
            # The events refer back to this object, which would keep its files on disk.
            self._events = iter(())

    def _counted(self, file: IO[bytes]) -> Iterator[bytes]:
        for piece in _utf8(file):
            self._document_bytes += len(piece)
            require(self._document_bytes < _MAX_DOCUMENT_BYTES, "one record in it is over 64 MB")
            yield piece

    def _read_parts(self, values: list[str], sections: Mapping[str, Shape]) -> None:
        next(self._events)
        for name in self._names():
            if name in self.values or name in self.sections:
                self._skip(next(self._events)[0], f"it has `{name}` twice")
            elif name in values:
                self.values[name] = self._document(*next(self._events))
            elif name in sections:
                self.sections[name] = self._section(name, sections[name])
            else:
                self._skip(next(self._events)[0], f"it has an unknown field `{name}`")
        # Reading on makes ijson refuse anything that follows the object.
        next(self._events, None)

    def _names(self) -> Iterator[str]:
        """The names in the object that has just opened. The caller reads each one's value."""
        for event, name in self._events:
            if event == "end_map":
                return
            yield name

    def _section(self, name: str, shape: Shape) -> dict[str, Shelf]:
        if not shape.per_system:
            return {"": self._documents(name, shape)}
        found: dict[str, Shelf] = {}
        for system in self._names() if self._opens(name, as_object=True) else ():
            if system in found:
                self.fault = self.fault or f"it has `{name}.{system}` twice"
            found[system] = self._documents(f"{name}.{system}", shape)
        return found

    def _documents(self, where: str, shape: Shape) -> Shelf:
        shelf = Shelf()
        if not self._opens(where, shape.by_field):
            return shelf
        if shape.by_field:
            for field in self._names():
                if field in shelf:
                    self.fault = self.fault or f"it has `{where}.{field}` twice"
                shelf[field] = self._document(*next(self._events))
            return shelf
        for number, (event, value) in enumerate(self._events, 1):
            if event == "end_array":
                break
            shelf[str(number)] = self._document(event, value)
        return shelf

    def _opens(self, where: str, as_object: bool) -> bool:
        event, _ = next(self._events)
        if event == ("start_map" if as_object else "start_array"):
            return True
        self._skip(event, f"`{where}` must be {'an object' if as_object else 'a list'}")
        return False

    def _skip(self, event: str, fault: str) -> None:
        self.fault = self.fault or fault
        depth = _DEPTH.get(event, 0)
        while depth:
            self._document_bytes = 0
            depth += _DEPTH.get(next(self._events)[0], 0)

    def _document(self, event: str, value: Any) -> bytes:
        raw = _encode(_built(event, self._events) if event in _DEPTH else value)
        self._document_bytes = 0
        return raw


def _utf8(file: IO[bytes]) -> Iterator[bytes]:
    """The file's JSON from its start, in pieces."""
    source: IO[bytes] | gzip.GzipFile = file
    if _start_of(file).startswith(_GZIP_MARK):
        source = gzip.GzipFile(fileobj=file, mode="rb")
    encoding = json.detect_encoding(_start_of(source))
    begun = False
    for text in codecs.iterdecode(iter(partial(source.read, _PIECE_BYTES), b""), encoding):
        if not begun and text.strip():
            require(begun := text.lstrip().startswith("{"), NOT_A_BACKUP)
        yield text.encode()
    require(begun, NOT_A_BACKUP)


def _has_endless_digits(file: IO[bytes]) -> bool:
    endless, before = b"0" * sys.int_info.default_max_str_digits, b""
    for piece in _utf8(file):
        zeroed = before + piece.translate(_DIGITS_AS_ZERO)
        if endless in zeroed:
            return True
        before = zeroed[-len(endless) :]
    return False


def _start_of(file: IO[bytes] | gzip.GzipFile) -> bytes:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    return start


def _built(opening: str, events: Events) -> Any:
    """The list or object that has just opened. ijson's ObjectBuilder is too slow for a full log."""
    if opening == "start_array":
        items: list[Any] = []
        for event, value in events:
            if event == "end_array":
                break
            items.append(_built(event, events) if event in _DEPTH else value)
        return items
    fields = {}
    for event, name in events:
        if event == "end_map":
            break
        event, value = next(events)
        fields[name] = _built(event, events) if event in _DEPTH else value
    return fields
