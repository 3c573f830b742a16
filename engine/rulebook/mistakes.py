"""What goes wrong with a rulebook: at upload, a `Mistake`; in play, a `RuleFailed`."""

from collections.abc import Iterable
from difflib import get_close_matches

from engine.phrases import listing
from engine.refusal import Refusal
from engine.rulebook import slips


class Mistake(Refusal):
    """The file cannot be loaded. `problem` says what is wrong on `line`, and the likely mend."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__("bad_rulebook", f"Line {line}: {problem}")
        self.line = line
        self.problem = problem


class RuleFailed(Refusal):
    """A rule could not be worked out in play. It is no fault of the player's: tell staff."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(
            "rule_failed",
            f"Line {line} of the rulebook failed. {problem} Nothing has changed. "
            "Staff must mend it.",
        )
        self.line = line
        self.problem = problem


def quoted(text: str) -> str:
    """A piece of the file, made short and printable for a message."""
    shown = "".join(char if char.isprintable() else " " for char in text[:40])
    return f"'{shown}{'…' * (len(text) > 40)}'"


def mend(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of `known`, or else lists them."""
    choices = list(known)
    if (meant := slips.USUALLY_MEANT.get(wrong)) in choices:
        return f"Did you mean '{meant}'?"
    if close := get_close_matches(wrong.lower()[:40], choices, n=1):
        return f"Did you mean '{close[0]}'?"
    if not choices:
        return "The file has none yet, so add it."
    return f"Use {listing(choices[:20], 'or')}{', or another' * (len(choices) > 20)}."


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    return f"There is no {kind} {quoted(name)}. {mend(name, known)}"
