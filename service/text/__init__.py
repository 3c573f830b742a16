"""The one place where users' text is made harmless, and where text is cut to a size in bytes."""

import re
import unicodedata

MAX_NAME = 31
# How the key of someone who is known only by username starts. No grid gives out such a key.
STAND_IN_START = "00000000-0001-"

# In a viewer, `[url label]` hides a link, `<` opens a tag and `@` makes a mail link. In our own
# replies, `|` separates a directive's parts and curly quotes enclose a label.
_DEFUSED = str.maketrans(
    {"[": "(", "]": ")", "<": "‹", "@": "＠", "|": "¦", "“": "'", "”": "'", '"': "'"}
)
_SLASHES = re.compile(r"/{2,}")
_LINKED_HOST = re.compile(r"(?<=www)\.", re.IGNORECASE)
# `clean` takes the dot in awww.kitten for part of a web address.
_DEFUSED_USERNAME = re.compile(r"[a-z0-9]+www․[a-z0-9]+")
_KEY = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# A viewer's link to an avatar, bare or as `[link label]`, before or after `clean`.
_AGENT_LINK = rf"secondlife:/+app/agent/({_KEY.pattern})/[a-z]+"
_MENTION = re.compile(rf"[(\[]{_AGENT_LINK}[^)\]]*[)\]]|{_AGENT_LINK}", re.IGNORECASE)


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


def mentions_as_keys(text: str) -> str:
    """The text with each link to an avatar, such as an @mention, replaced by their key."""
    if "/" not in text:
        return text
    return " ".join(_MENTION.sub(lambda link: f" {(link[1] or link[2]).lower()} ", text).split())


def username_of(name: str) -> str:
    """`Bob Smith` is `bob.smith`; `Bob Resident` and `bob.resident` are `bob`."""
    username = ".".join(clean(name).casefold().split())
    if _DEFUSED_USERNAME.fullmatch(username):
        username = username.replace("․", ".")
    return username.removesuffix(".resident")


def fold(text: str) -> str:
    """A name as Redis keys and indexes spell it, so its results must never change.

    To compare what someone typed with a name, use `engine.names`.
    """
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()
