"""The one place where users' text is made harmless, and where text is cut to a size in bytes."""

import re
import unicodedata

MAX_NAME = 31

# `[url label]` hides a link, `<icon>` and `</nolink>` are tags, `@` makes a mail link, `|` parts
# our own directives, and curly quotes are how a result sets a label apart from the dice.
_DEFUSED = str.maketrans(
    {"[": "(", "]": ")", "<": "‹", "@": "＠", "|": "¦", "“": "'", "”": "'", '"': "'"}
)
_SLASHES = re.compile(r"/{2,}")
_LINKED_HOST = re.compile(r"(?<=www)\.", re.IGNORECASE)
_KEY = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def clean(text: str) -> str:
    """One line with nothing in it that a viewer would act on, or that could pass for our own."""
    if not text.isprintable():
        text = "".join(
            char for char in text if char.isspace() or unicodedata.category(char) not in _INVISIBLE
        )
    text = " ".join(text.translate(_DEFUSED).split())
    if "/" in text:
        text = _SLASHES.sub("/", text).lstrip("/ ")
    return _LINKED_HOST.sub("․", text) if "." in text else text


_INVISIBLE = frozenset({"Cc", "Cf", "Cs"})


def clean_name(text: str) -> str:
    return clean(text)[:MAX_NAME].strip()


def clip(text: str, limit: int) -> str:
    """At most `limit` bytes of UTF-8, ending in an ellipsis if anything was cut."""
    data = text.encode()
    if len(data) <= limit:
        return text
    return data[: max(limit - 3, 0)].decode(errors="ignore").rstrip() + "…"


def is_key(text: str) -> bool:
    """Whether this is an avatar's or object's key, in lower case."""
    return _KEY.fullmatch(text) is not None


def username_of(name: str) -> str:
    """`Bob Smith` is `bob.smith`; `Bob Resident` and `bob.resident` are `bob`."""
    return ".".join(clean(name).casefold().split()).removesuffix(".resident")


def fold(text: str) -> str:
    """A name as it is compared: without letter case, or the fancy letters of display names."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()
