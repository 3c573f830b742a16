"""From the text of a file to its TOML, and from a place in that TOML back to its line."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from engine.rulebook import limits
from engine.rulebook.mistakes import Mistake

Path = tuple[str | int, ...]

_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?"{3,5}' r"|'''.*?'{3,5}" r'|"(?:\\.|[^"\\\n])*+"' r"|'[^'\n]*+'"
    r"|#[^\n]*+|[^ \t]",
    re.DOTALL,
)  # fmt: skip
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_CURLY_QUOTE = re.compile("[=\\[,]\\s*[‘’]|^\\s*[‘’]|[“”„]")
_TWICE = "That is given twice. Keep one, or give the second another name."
# By what the line holds.
_SLIPS = {
    r"=\s*(True|TRUE|False|FALSE|[Yy]es|[Nn]o)\s*(#|$)": "Write true or false, in small letters.",
    r"^\s*-?[0-9]+\s*(\+|–|-\s|\s-|or |to )": 'Put this band in quotes, as in "10 or more" = 2.',
    r'^[^"]*"[^"]*[^"\w]"\w[^"]*"[^"]*"\s*(#|$)': "Inside a text, use single quotes: 'like these'.",
    r"^\s*//": "A comment starts with #.",
}
# By how the TOML reader's own message starts.
_ADVICE = {
    "Invalid value": 'Words and formulas go in straight double quotes, as in roll = "d20".',
    "Expected newline": 'Put one setting on a line, and formulas in quotes, as in roll = "2d6".',
    "Cannot overwrite": _TWICE,
    "Cannot declare": f"{_TWICE} Each outcome row needs double brackets.",
    "Duplicate": _TWICE,
    "Cannot": _TWICE,
    "Illegal character '\\n'": "A closing quote is missing.",
    "Unterminated": "A closing quote is missing.",
    "Unclosed array": "A comma is missing between items, here or just above, or the closing ] is.",
    "Unclosed inline": "Between { and }, stay on one line, with commas between the settings.",
    "Invalid initial character": "Between { and }, stay on one line, with no comma at the end.",
    "Expected '='": "A setting is written name = value. A name has no spaces: use _ instead.",
    "Expected ']": "A heading is written as [actions.fire_bolt], with no spaces in its names.",
    "Unescaped": "Take out the backslash.",
}


class _Statement(NamedTuple):
    path: Path
    line: int
    # If its value is a list, the line on which each item starts.
    items: list[int]


class Source:
    def __init__(self, file: str | bytes) -> None:
        self.text = decoded(file).removeprefix("\ufeff").replace("\r\n", "\n")
        self._check_shape()
        try:
            written = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            raise self._explained(str(error)) from None
        self.data: dict[str, Any] = self._in_lower_case(written, ())

    def _in_lower_case(self, value: Any, path: Path) -> Any:
        """Every key, at any depth. [Actions.kick] and [actions.punch] share one heading."""
        if isinstance(value, list):
            return [self._in_lower_case(item, (*path, at)) for at, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        found: dict[str, Any] = {}
        for key, written in value.items():
            inner, twin = self._in_lower_case(written, (*path, key)), found.get(key.lower())
            if twin is not None:
                both_headings = not path and isinstance(twin, dict) and isinstance(inner, dict)
                if not both_headings or twin.keys() & inner.keys():
                    raise Mistake(self.line_of((*path, key)), _TWICE)
                inner = twin | inner
            found[key.lower()] = inner
        return found

    def _check_shape(self) -> None:
        """Refuse what would be slow for the TOML reader, or overflow its stack."""
        for number, line in enumerate(self.text.split("\n"), 1):
            if len(line) > limits.LINE_LENGTH:
                raise Mistake(number, f"A line has at most {limits.LINE_LENGTH:,} characters.")
        dots = 0
        for token, _, number, depth in self._tokens():
            dots = 0 if token in "\n,={" else dots + (token == ".")
            if dots >= limits.NESTING:
                raise Mistake(number, "There are too many full stops here. Text goes in quotes.")
            if depth >= limits.NESTING and token in "[{":
                raise Mistake(number, f"Brackets go at most {limits.NESTING} deep. Close some.")

    def _explained(self, message: str) -> Mistake:
        lines = self.text.rstrip().split("\n")
        position = _POSITION.search(message)
        number = min(int(position[1]), len(lines)) if position and position[1] else len(lines)
        if _CURLY_QUOTE.search(lines[number - 1]):
            return Mistake(
                number,
                'This line has curly quotes, which word processors put in. Retype them as ", '
                "in a plain editor such as Notepad.",
            )
        for slip, mend in _SLIPS.items():
            if re.search(slip, lines[number - 1]):
                return Mistake(number, mend)
        if opened := self._left_open(number):
            return opened
        advice = next((text for start, text in _ADVICE.items() if message.startswith(start)), None)
        return Mistake(
            number, advice or "This is not a [heading], a name = value, or a # comment. Retype it."
        )

    def _left_open(self, noticed: int) -> Mistake | None:
        """The TOML reader notices a missing ] or triple quote only further down."""
        if self.text.count('"""') % 2:
            line = self.text.count("\n", 0, self.text.rfind('"""')) + 1
            if line <= noticed:
                return Mistake(line, "The three closing quotes are missing.")
        opened: list[int] = []
        for token, _, line, _ in self._tokens():
            if line == noticed:
                break
            if token == "[":
                opened.append(line)
            elif token == "]" and opened:
                opened.pop()
        if opened and re.match(r"\s*(\[|[\w.]+\s*=)", self.text.split("\n")[noticed - 1]):
            return Mistake(opened[-1], "The list that starts here has no closing ].")
        return None

    def _tokens(self) -> Iterator[tuple[str, int, int, int]]:
        """Each string or other character, with its offset, its line and the brackets round it."""
        line, depth = 1, 0
        for match in _TOKEN.finditer(self.text + "\n"):
            token = match[0]
            depth -= token in "]}"
            if token[0] != "#":
                yield token, match.start(), line, depth
            depth += token in "[{"
            line += token.count("\n")

    @cached_property
    def _statements(self) -> list[_Statement]:
        """tomllib keeps no positions, so the text, known by now to be sound, is walked again."""
        found: list[_Statement] = []
        heading: Path = ()
        rows: dict[Path, int] = {}
        start, in_value, item_is_next = None, False, False
        for token, offset, line, depth in self._tokens():
            if token == "\n":
                if depth == 0 and start is not None and not in_value:
                    heading = _heading(self.text[start:offset], rows)
                    found.append(_Statement(heading, line, []))
                if depth == 0:
                    start, in_value = None, False
            elif start is None:
                start = offset
            elif in_value:
                if item_is_next:
                    found[-1].items.append(line)
                item_is_next = (token, depth) in (("[", 0), (",", 1))
            elif token == "=":
                keys = _keys(tomllib.loads(self.text[start:offset] + "= 0"))
                found.append(_Statement(heading + keys, line, []))
                in_value, item_is_next = True, False
        return found

    def line_of(self, path: Path) -> int:
        def shared(statement: _Statement) -> tuple[int, int]:
            return _in_common(_lower(statement.path), _lower(path)), _in_common(
                statement.path, path
            )

        best = max(self._statements, key=shared, default=None)
        if best is None or not shared(best)[0]:
            return 1
        item = path[len(best.path)] if len(path) > len(best.path) else None
        return best.items[item] if isinstance(item, int) and item < len(best.items) else best.line


def decoded(file: str | bytes) -> str:
    data = file.encode(errors="surrogatepass") if isinstance(file, str) else file
    if len(data) > limits.FILE_BYTES:
        raise Mistake(1, f"A rulebook is at most {limits.FILE_BYTES:,} bytes. Shorten it.")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise Mistake(
            data.count(b"\n", 0, error.start) + 1,
            "This is not UTF-8 text. In your editor choose Save As, and the encoding UTF-8.",
        ) from None


def _lower(path: Path) -> Path:
    return tuple(part.lower() if isinstance(part, str) else part for part in path)


def _in_common(first: Path, second: Path) -> int:
    pairs = list(zip(first, second, strict=False))
    return next((n for n, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _keys(nested: Any) -> Path:
    keys = []
    while isinstance(nested, dict) and nested:
        ((key, nested),) = nested.items()
        keys.append(key)
    return tuple(keys)


def _heading(text: str, rows: dict[Path, int]) -> Path:
    """A heading's path. `rows` holds the latest row of each list that has [[headings]]."""
    path: Path = ()
    keys = _keys(tomllib.loads(text))
    for place, key in enumerate(keys, 1):
        path += (key,)
        if place == len(keys) and text.startswith("[["):
            rows[path] = rows.get(path, -1) + 1
        if path in rows:
            path += (rows[path],)
    return path


@dataclass(frozen=True)
class Place:
    """Where something stands in the file."""

    source: Source
    path: Path = ()

    def __truediv__(self, part: str | int) -> "Place":
        return Place(self.source, (*self.path, part))

    def __str__(self) -> str:
        return ".".join(map(str, self.path))

    @property
    def line(self) -> int:
        return self.source.line_of(self.path)

    def mistake(self, problem: str) -> Mistake:
        return Mistake(self.line, problem)
