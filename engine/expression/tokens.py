"""Cuts what someone typed into dice, numbers, signs and words."""

import re
from typing import NamedTuple

from engine.expression.dialects import COUNT_WORDS, DROPPING, plain

_COUNT = rf"(?:[0-9]++|{'|'.join(COUNT_WORDS)})"
_END = r"(?:highest|lowest|higher|lower|high|low|best|worst|top)"
_COMPARATOR = r"(?:>>|<<|[<>]=?|==?|[≥≤])"
# The end of a word, a number or some dice: not `1.5`, `1,000`, `5ft` or `50%`.
_WHOLE = r"(?![\w%]|[.,][0-9])"
_DIE = r"(?:(?:[0-9]++\s*+)?d\s*+(?:[0-9]++|%)|[0-9]*+(?:df(?![a-ce-jl-z])|[wдк][0-9]++))"
_TOUCHING_MODIFIER = (
    rf"(?:![!po]?|{_COMPARATOR}[0-9]++(?![dw])|(?!adv|dis)[a-z]{{1,3}}+(?![a-z])|[0-9]++)"
)
_LETTER = r"[^\W\d_]"
_ADVANTAGE = r"(?:(?:dis)?adv(?:antage)?|dis)"
_WITH = r"(?:(?:with|at|w/)\s*+(?:an?\s++)?)?"

# The first kind that fits wins.
_KINDS = {
    # `3x d20`, Rollem's `3#d20`, and Dice Maiden's `6 4d6`.
    "times": rf"(?:twice|thrice|{_COUNT}\s++times)(?=\s*+$|\s++{_DIE})|"
    rf"[0-9]++\s*+[x#](?=[\s(]*+{_DIE})|^[0-9]++(?=\s++[0-9]++d[0-9%f])",
    "comment": r"(?:\#|!\s++(?=" + _LETTER + r")).*",
    "quote": r"""(?<!\w)(?:'[^']*+'|"[^"]*+"|“[^”]*+”)(?!\w)""",
    "emote": rf"(?<!\S)\*{_LETTER}[^*0-9]*+\*|[:;]-?[()](?!\S)|-+>|=>",
    "advantage": rf"{_WITH}{_ADVANTAGE}(?![\w'-]{_LETTER}|\w)|\({_WITH}{_ADVANTAGE}\)",
    "dice": rf"{_DIE}{_TOUCHING_MODIFIER}*+(?:{_WHOLE}|(?={_ADVANTAGE}\b))",
    "keep": (
        rf"(?:(?:keep|keeping|take|{'|'.join(DROPPING)})\s++(?:the\s++)?"
        rf"(?:{_END}(?:\s++{_COUNT})?|(?<!minus ){_COUNT}(?:\s++{_END})?)"
        rf"|{_END}\s++{_COUNT}|(?:highest|lowest)(?=\s*+$)|-\s*+[lh]){_WHOLE}(?!-{_LETTER}|')"
    ),
    "reroll": rf"re-?roll(?:ing)?\s++(?:[0-9]++'?s?|ones)(?:\s++once)?{_WHOLE}",
    "explode": r"explod(?:e|es|ing)\b",
    "modifier": (
        rf"(?:(?:[kdp][hl]|k)(?:\s*+[0-9]++|\b)|![!po]?(?:{_COMPARATOR}?[0-9]++)?"
        rf"|x\s*+[0-9]++|(?:ro|rr|ir|ie|xo|cs|cf|min?|max?|[rtfe]){_COMPARATOR}?[0-9]++)"
        rf"{_TOUCHING_MODIFIER}*+{_WHOLE}(?!-{_LETTER}|')"
    ),
    "number": rf"[0-9]++{_WHOLE}(?!-(?!{_DIE}|[lh]\b){_LETTER})",
    "operator": rf"[-+*/—]|(?:plus|add|minus|subtract|times)(?=\s++(?:[0-9]|{_DIE}))",
    "comparator": _COMPARATOR,
    "open": r"\(",
    "close": r"\)",
    "pause": r"[,;:.]++(?![0-9])|[,;:]",
    # A word runs on through punctuation, but stops where arithmetic or dice would begin.
    "word": (
        rf"{_LETTER}{{1,2}}-[0-9]{{2,}}+{_WHOLE}"
        rf"|\S(?:(?![-+*]\s*+[0-9(]|[-+*/,;:=]{_DIE}|{_COMPARATOR}[0-9]|(?<={_LETTER})/[0-9]++$)"
        r"[^\s()+])*+"
    ),
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_ANOTHER_ROLLERS_COMMAND = re.compile(rf"\s*+[/!.]?(?:roll|r)\s++(?=\(*+{_DIE})")
_QUOTED_ROLL = re.compile(rf"^(['\"`])({_DIE}[^'\"`]*+)\1(?!\w)")
_BRACKETED = re.compile(r"\(([^()]*+)\)")
_ARITHMETIC = re.compile(rf"(?<!\w){_DIE}|[-+*]\s*+[0-9]|(?<!\w){_ADVANTAGE}\b")


class Token(NamedTuple):
    kind: str
    # In plain lower case.
    text: str
    start: int
    end: int


def tokens(typed: str) -> list[Token]:
    text = _QUOTED_ROLL.sub(r" \2 ", plain(typed))
    found: list[Token] = []
    habit = _ANOTHER_ROLLERS_COMMAND.match(text)
    position = habit.end() if habit else 0
    while match := _TOKEN.search(text, position):
        kind, (start, position) = match.lastgroup or "", match.span()
        note = _BRACKETED.match(text, start) if kind == "open" else None
        if note and _is_note(note[1], found):
            kind, position = "note", note.end()
        found.append(Token(kind, text[start:position], start, position))
    return found


def _is_note(inside: str, before: list[Token]) -> bool:
    """Whether brackets hold words, as in `2d6[fire]` or `attack (2)`, rather than arithmetic."""
    after_word = bool(before) and before[-1].kind == "word"
    has_words = after_word or re.search(_LETTER, inside) is not None
    return has_words and not _ARITHMETIC.search(inside)
