"""Refusing the words that a command has no use for, rather than acting on the part before them."""

import re
from collections.abc import Iterable

from engine.refusal import Refusal
from service.text import clip, fold

# Words that can be ignored after a command: `stop the fight`, `pass my turn`, `begin now`.
_FILLER = frozenset(
    {"a", "the", "my", "our", "this", "it", "now", "please"}
    | {"fight", "duel", "combat", "scene", "mission", "turn", "round", "phase"}
)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))


def is_filler(rest: str, expected: Iterable[str] = ()) -> bool:
    return _words(rest) <= _FILLER | _words(" ".join(expected))


def refuse_leftovers(command: str, rest: str, expected: Iterable[str] = ()) -> None:
    """`expected` holds other words that add nothing here, such as `tank` after `repair`."""
    if not is_filler(rest, expected):
        raise Refusal(
            "extra_words",
            f"Nothing was done, because {command} cannot use '{clip(rest, 40)}'. "
            f"If you meant it alone, say: {command}",
        )
