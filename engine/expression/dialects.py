"""How other dice rollers, and plain English, spell what our grammar has one spelling for."""

import re
import unicodedata
from functools import lru_cache

from engine.refusal import Refusal

COUNT_WORDS = {
    word: number
    for number, word in enumerate(
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1
    )
}

DROPPING = ("drop", "dropping", "discard", "remove", "minus")

_SAME_AS = str.maketrans("−–‐‑‒➖➕×✕✖÷‹›[]{}", "------+***/<>()()")
_DIE = re.compile(r"([0-9]*)\s*[dwдк]\s*([0-9]+|%|f)(.*)")
_MODIFIER = re.compile(r"(![!po]?|[a-z]*)(>>|<<|[<>]=?|==?|[≥≤]|)([0-9]*)")
_COMPARATORS = {">>": ">=", "<<": "<=", "==": "=", "≥": ">=", "≤": "<="}
_MARKS = {
    "k": "kh",
    "d": "dl",
    "pl": "dl",
    "ph": "dh",
    "rr": "r",
    "x": "!",
    "e": "!",
    "xo": "!o",
    "mi": "min",
    "ma": "max",
    "cs": "",
}
# The Dice Maiden bot's modifiers whose number is a threshold: `t7` is our `>=7`.
_THRESHOLDS = {"t": ">=", "ie": "!>=", "ir": "r<="}


def plain(text: str) -> str:
    """In lower case, with ordinary digits, letters and signs. Each character keeps its place."""
    return "".join(map(_plain_character, text))


@lru_cache(maxsize=1024)
def _plain_character(char: str) -> str:
    if char.isdecimal():
        return str(unicodedata.decimal(char))
    # A raised or circled digit is not one of the number before it.
    usual = char if char.isdigit() else unicodedata.normalize("NFKC", char).lower()
    return (usual if len(usual) == 1 else char).translate(_SAME_AS)


def comparator(symbol: str) -> str:
    return _COMPARATORS.get(symbol, symbol)


class TypedDice:
    """One group of dice, which later words may still modify."""

    def __init__(self, text: str) -> None:
        digits, self.sides, rest = _DIE.findall(text)[0]
        self.count = (digits.lstrip("0") or digits[:1])[:12]
        self.modifiers = ""
        self.modify(rest)

    def __str__(self) -> str:
        return f"{self.count}d{self.sides}{self.modifiers}"

    @property
    def is_single(self) -> bool:
        return self.count in ("", "1")

    def modify(self, text: str, spaced: bool = False) -> None:
        for match in _MODIFIER.finditer(text):
            if match[0]:
                self.modifiers += self._respelt(match[1], comparator(match[2]), match[3], spaced)

    def _respelt(self, mark: str, symbol: str, number: str, spaced: bool) -> str:
        typed, bare = f"{mark}{symbol}{number}", number if not symbol else ""
        if mark in _THRESHOLDS and bare:
            return _THRESHOLDS[mark] + number
        if mark == "x" and bare:
            raise Refusal(
                "bad_dice",
                f"'{typed[:20]}' could mean three things. Multiply as in 2d6*2, "
                "repeat as in 2x 2d6, or explode as in 2d6!",
            )
        # Dice Maiden means that face and all beyond it, and other rollers that face alone.
        if bare and (
            (mark == "e" and number != self.sides) or (spaced and mark in "rf" and number != "1")
        ):
            ours, beyond = ("!", ">=") if mark == "e" else (mark, "≤")
            raise Refusal(
                "bad_dice",
                f"Dice rollers differ on '{typed[:20]}'. Join it to the dice as "
                f"{ours}={number[:4]} for that face alone, or as {ours}{beyond}{number[:4]}.",
            )
        if mark == "cs" and self.is_single:
            raise Refusal("bad_dice", "I do not mark criticals, so leave out 'cs'. The face shows.")
        if mark == "r" and not number:
            return "r1"
        if mark == "cs" and bare:
            symbol = "="
        if mark == "d" and not number:
            return typed
        return f"{_MARKS.get(mark, mark)}{symbol}{number}"

    def roll_twice(self, better: bool) -> bool:
        """Give it advantage or disadvantage, if it is the kind of roll that can have it."""
        keep = "kh" if better else "kl"
        if self.count == "2" and self.modifiers in (keep, f"{keep}1"):
            return True
        if not (self.is_single or (self.count, self.sides) == ("2", "20")):
            return False
        self.count, self.modifiers = "2", f"{self.modifiers}{keep}1"
        return True


def keep_or_drop(verb: str, end: str, number: str) -> str:
    """Our modifier for `keep highest 3`, `drop lowest`, `best 3` and the like."""
    number = str(COUNT_WORDS.get(number, number))
    dropping = verb in (*DROPPING, "-")
    low = end.startswith(("l", "w")) if end else dropping
    return f"{'d' if dropping else 'k'}{'l' if low else 'h'}{number or 1}"
