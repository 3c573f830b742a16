"""Reads the settings under one heading, and explains any that is of the wrong kind."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from engine.rulebook import limits
from engine.rulebook.mistakes import Mistake, mend, quoted, unknown
from engine.rulebook.source import Place

_NAME = re.compile(r"[a-z][a-z0-9_]*")
# Links and markup that a viewer would act on, and the `|` that separates a reply's fields.
_UNSAFE = re.compile(
    r"[\[\]<@|]|//|:/|^/|/$|www\.|(?<=[\w}])\.(?:[a-z]{2}|\{)|^\.\w"
    r"|\.(?:com|net|org|edu)\b",
    re.I,
)


def folded(text: str) -> str:
    """Letter case and spacing never matter."""
    return " ".join(text.lower().replace("’", "'").split())


def safe_text(text: str, place: Place, limit: int, checked: str | None = None) -> str:
    """Words that players will see. `checked` is the part of them that reaches chat as it is."""
    text = " ".join(text.split())
    if not text or len(text) > limit:
        raise place.mistake(f"Write from 1 to {limit} characters here.")
    if not text.isprintable():
        raise place.mistake("This text holds an invisible character. Retype it.")
    if found := _UNSAFE.search(text if checked is None else checked.strip()):
        advice = "Put a space after the full stop." if "." in found[0] else "Take it out."
        raise place.mistake(
            f"{quoted(found[0])} could make a link or a command in chat, which no rulebook may. "
            + advice
        )
    return text


def checked_name(name: str, place: Place) -> str:
    lower = name.lower()
    if not _NAME.fullmatch(lower):
        likely = re.sub(r"[^a-z0-9]+", "_", lower).lstrip("0123456789_").rstrip("_")
        raise place.mistake(
            f"{quoted(name)} cannot be a name. Use the letters a to z, then digits or _ if you "
            f"like, as in {quoted(likely or 'fire_bolt')}. A title may hold other letters."
        )
    if len(lower) > limits.NAME_LENGTH:
        raise place.mistake(f"A name has at most {limits.NAME_LENGTH} letters. Shorten it.")
    return lower


class Section:
    def __init__(self, data: Any, place: Place) -> None:
        if not isinstance(data, dict):
            heading = ".".join(part for part in place.path if isinstance(part, str))
            raise place.mistake(
                f"This needs settings of its own, under a heading in single brackets, "
                f"{quoted(f'[{heading}]')}, or between {{ and }}."
            )
        self.data: dict[str, Any] = data
        self.place = place

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def mistake(self, key: str, problem: str) -> Mistake:
        return (self.place / key).mistake(problem)

    def only(self, *keys: str) -> "Section":
        for key in self.data:
            if key not in keys:
                if key in ("format", "points") and self.place.path:
                    raise self.mistake(key, f"Move '{key}' to the top, above every [heading].")
                under = f"under {quoted(str(self.place))}" if self.place.path else "at the top"
                raise self.mistake(key, f"There is no setting {quoted(key)} {under}. "
                                   + mend(key, keys))  # fmt: skip
        return self

    def require(self, key: str, example: str) -> None:
        if key not in self.data:
            raise self.place.mistake(f"'{key}' is missing here. Add a line such as: {example}")

    def section(self, key: str) -> "Section":
        return Section(self.data.get(key, {}), self.place / key)

    def entries(self, limit: int = limits.ENTRIES) -> Iterator[tuple[str, str]]:
        """Each key as a name, and as it was written."""
        seen: set[str] = set()
        for key in self.data:
            name = checked_name(key, self.place / key)
            if name in seen:
                raise self.mistake(key, f"'{name}' is given twice. Keep one.")
            if len(seen) == limit:
                raise self.mistake(key, f"There can be at most {limit} of these. Take some out.")
            seen.add(name)
            yield name, key

    def named(self, limit: int = limits.ENTRIES) -> list[tuple[str, "Section"]]:
        return [(name, self.section(key)) for name, key in self.entries(limit)]

    def options(
        self, settings: Collection[str], limit: int = limits.ENTRIES
    ) -> list[tuple[str, "Section"]]:
        """The headings under this one. Whatever else is here must be one of `settings`."""
        inner = {key: value for key, value in self.data.items() if isinstance(value, dict)}
        Section({k: v for k, v in self.data.items() if k not in inner}, self.place).only(*settings)
        for key in inner.keys() & settings:
            raise self.mistake(key, f"An option cannot be called '{key}'. Rename it.")
        return Section(inner, self.place).named(limit)

    def whole(
        self, key: str, default: int, low: int = -limits.MAGNITUDE, high: int = limits.MAGNITUDE
    ) -> int:
        value = self.data.get(key, default)
        if type(value) is not int or not low <= value <= high:
            raise self.mistake(
                key, f"{quoted(key)} is a whole number from {low:,} to {high:,}, without quotes."
            )
        return value

    def flag(self, key: str) -> bool:
        value = self.data.get(key, False)
        if not isinstance(value, bool):
            raise self.mistake(key, f"'{key}' is true or false, without quotes.")
        return value

    def string(self, key: str, default: str = "") -> str:
        value = self.data.get(key, default)
        if not isinstance(value, str):
            raise self.mistake(key, f"{quoted(key)} is one piece of text, in double quotes.")
        return value

    def text(self, key: str, limit: int = limits.ABOUT_LENGTH) -> str:
        return safe_text(self.string(key), self.place / key, limit) if key in self else ""

    def title(self, name: str) -> str:
        """It may go on a button."""
        title = self.text("title", limits.NAME_LENGTH)
        if len(title.encode()) > limits.NAME_LENGTH:
            raise self.mistake("title", "That is too long for a button. Shorten it.")
        return title or name.replace("_", " ").capitalize()

    def word(self, key: str, *choices: str) -> str:
        """One of `choices`, and by default the first."""
        value = folded(self.string(key, choices[0]))
        if value not in choices:
            raise self.mistake(key, f"'{key}' cannot be {quoted(value)}. {mend(value, choices)}")
        return value

    def items(self, key: str) -> list[tuple[Any, Place]]:
        """A list's items. One alone needs no brackets."""
        value, place = self.data.get(key, []), self.place / key
        if not isinstance(value, list):
            return [(value, place)]
        if len(value) > limits.ROWS:
            raise place.mistake(f"A list has at most {limits.ROWS} items. Take some out.")
        return [(item, place / index) for index, item in enumerate(value)]

    def strings(self, key: str) -> list[tuple[str, Place]]:
        found = self.items(key)
        for item, place in found:
            if not isinstance(item, str):
                raise place.mistake(f"'{key}' is text in double quotes, or a [list] of such texts.")
        return found

    def names(self, key: str, kind: str, known: Collection[str]) -> tuple[str, ...]:
        for item, place in self.strings(key):
            if folded(item) not in known:
                raise place.mistake(unknown(kind, item, known))
        return tuple(folded(item) for item, _ in self.strings(key))
