"""How well a typed name fits someone, and who among several it fits best."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from engine.names import look, plain
from engine.phrases import listing
from engine.refusal import Refusal
from engine.state import Avatar, Fighter
from service.text import clip, fold, username_of

# In `tank +2` the number is an amount. Folding drops signs, and would make it the name Tank 2.
_SIGNED_NUMBER = re.compile(r"(?:^|\s)[-+−–]\s?\d")
_MOST_LISTED = 6


class Candidate(NamedTuple):
    id: str
    name: str
    username: str

    @classmethod
    def of(cls, someone: Avatar | Fighter) -> "Candidate":
        if isinstance(someone, Avatar):
            return cls(someone.key, someone.shown, someone.username)
        return cls(someone.id, someone.name, someone.username)


class Fit(IntEnum):
    """From the best to the worst. The examples are what `zoe` fits."""

    ID = 0
    # A username comes before a display name, which anyone can copy.
    USERNAME = 1
    EXACT_NAME = 2  # Zoe
    NAME = 3  # Zoë, .:Zoe:., Zoe Smith
    FIRST_NAME = 4  # Zoë Smith, and the username zoe.smith
    LATER_WORD = 5  # Lady Zoe
    START = 6  # Zoey
    LATER_START = 7  # Lady Zoey

    @property
    def is_whole(self) -> bool:
        return self < Fit.START


def _spelling(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def fit_of(text: str, candidate: Candidate) -> Fit | None:
    typed, name = _spelling(text), _spelling(candidate.name)
    if fold(text) == candidate.id:
        return Fit.ID
    if candidate.username and candidate.username == username_of(text):
        return Fit.USERNAME
    if typed == name:
        return Fit.EXACT_NAME
    if name.startswith(f"{typed} "):
        return Fit.NAME
    folds = plain(text) and not _SIGNED_NUMBER.search(text)
    if folds and (fit := _folded_fit(plain(text), candidate)):
        return fit
    # What folding drops can still be typed: an ornament, or a word in another script.
    if typed in name.split():
        return Fit.LATER_WORD
    return Fit.START if typed and not folds and name.startswith(typed) else None


def _folded_fit(words: str, candidate: Candidate) -> Fit | None:
    name, username = plain(candidate.name), plain(candidate.username)
    if words.replace(" ", "") in (look(name), look(username)):
        return Fit.NAME
    if any(each.startswith(f"{words} ") for each in (name, username)):
        return Fit.FIRST_NAME
    if f" {words} " in f"{name} ":
        return Fit.LATER_WORD
    if words.rpartition(" ")[2].isdigit():
        # Guard 1 is not short for Guard 12.
        return None
    if any(each.startswith(words) for each in (name, username, look(name), look(username))):
        return Fit.START
    return Fit.LATER_START if f" {words}" in name else None


def best_matches(text: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those whom the text fits best."""
    return closest(text, candidates)


def closest(text: str, *circles: Sequence[Candidate]) -> list[Candidate]:
    """The best matches among circles of people, given from the likeliest outwards.

    A whole name is looked for in all of them. The start of one goes to the first circle it fits.
    """
    ranked = [
        ((fit, place, fit) if fit.is_whole else (Fit.START, place, fit), candidate)
        for place, circle in enumerate(circles)
        for candidate in circle
        if (fit := fit_of(text, candidate)) is not None
    ]
    best = min((rank for rank, _ in ranked), default=None)
    matches = list({each.id: each for rank, each in ranked if rank == best}.values())
    # Whoever takes the trouble to type `zoë` means Zoëlle rather than Zoey.
    as_typed = [each for each in matches if _spelling(text) in _spelling(each.name)]
    return as_typed if as_typed and not text.isascii() else matches


def whole_matches(text: str, *circles: Sequence[Candidate]) -> list[Candidate]:
    """As `closest`, but never for the mere start of a name."""
    matches = closest(text, *circles)
    return matches if fits(text, matches, Fit.LATER_WORD) else []


def fits(text: str, candidates: Sequence[Candidate], at_least: Fit) -> bool:
    """Whether the text fits any of them that well."""
    return any((fit := fit_of(text, each)) is not None and fit <= at_least for each in candidates)


def _told_apart(candidate: Candidate) -> str:
    """The username, after the display name where that alone would not say who it is."""
    name, username = candidate.name, candidate.username
    if not username:
        return name
    return username if look(username).startswith(look(name)) else f"{name} ({username})"


def the_one(text: str, matches: Sequence[Candidate]) -> str:
    if len(matches) == 1:
        return matches[0].id
    if not matches:
        raise Refusal(
            "unknown_name",
            f"I know nobody called '{clip(text, 40)}'. Check the name. Do they wear the HUD?",
        )
    listed = matches[:_MOST_LISTED]
    names = [_told_apart(each) for each in listed] + ["others"] * (listed != matches)
    raise Refusal(
        "ambiguous_name", f"'{clip(text, 40)}' could be {listing(names, 'or')}. Say which."
    )
