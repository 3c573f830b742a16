"""Finding a rulebook's names in what a player typed. A title does as well as a name."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from engine.names import plain
from engine.rulebook.model import Entry

EntryT = TypeVar("EntryT", bound=Entry)

# A name or title has at most 24 letters.
_MOST_WORDS = 12
_SPACE_BEFORE_A_WORD = re.compile(r" (?![0-9])")


def spelling(text: str) -> str:
    """`First aid`, `first_aid` and `firstaid` are one, but `skill 2` is not `skill2`."""
    return _SPACE_BEFORE_A_WORD.sub("", plain(text.replace("_", " "))) or text.casefold()


def leading(words: Sequence[str], entries: Iterable[EntryT]) -> tuple[EntryT | None, int]:
    """The entry that the most of the first words spell, and how many words that takes."""
    listed = list(entries)
    # Later ones win, so a name beats another entry's title.
    known = {spelling(entry.title): entry for entry in reversed(listed)}
    known |= {spelling(entry.name): entry for entry in listed}
    exact = {entry.name: entry for entry in listed}
    for length in range(min(len(words), _MOST_WORDS), 0, -1):
        typed = " ".join(words[:length])
        # A spelling has no signs or ornaments, so it would swallow `+2`, or a target called ★.
        if length > 1 and (words[length - 1][0] in "+-−#" or not plain(words[length - 1])):
            continue
        if entry := exact.get(typed.casefold()) or known.get(spelling(typed)):
            return entry, length
    return None, 0
