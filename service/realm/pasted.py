"""Finds the receipts in pasted chat, and compares the words with what the referee said."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from engine.refusal import Refusal
from service.realm.entry import RECEIPT_LENGTH, read_receipt, with_receipt
from service.text import clean

MAX_CHARACTERS = 20_000
MAX_RECEIPTS = 30

_CODE = rf"([0-9a-z]{{{RECEIPT_LENGTH}}})(?:-[0-9]+)?(?![0-9a-z])"
_MARKED_CODE = re.compile(rf"(?:# ?|(?<!\S)\S*/receipts/){_CODE}", re.IGNORECASE)
_BARE_CODE = re.compile(rf"(?<![0-9a-z#-]){_CODE}", re.IGNORECASE)
_TIME_STAMP = re.compile(
    r"[(\[](?:[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4},? )?"
    r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[ap]m)?[)\]]",
    re.IGNORECASE,
)
# What a viewer puts before a line: the name of the object that said it.
_SPEAKER = re.compile(
    r"(?:[0-9/: -]{0,20}:[0-9]{2}\S{0,6} )?(?:[^:.!?]|\.(?! )){0,64}:|[0-9/: -]{1,20}:[0-9]{2}"
)
_ASKING = re.compile(r"\b(?:is|this|it|the|my|a|real|true|receipt|code|check|verify|please|roll)\b")
_QUOTES = str.maketrans("‘’‚„`«»", "'''''''", "\ufe0e\ufe0f")
_EDGES = " '.,!?*>()-"

Comparison = Literal["same", "amid", "part", "differs", "code_only"]


class Finding(NamedTuple):
    receipt: str
    # None if there is no such receipt.
    comparison: Comparison | None
    # The words that came with the code, and any that were beside a true line.
    pasted: str = ""
    beside: str = ""


# The texts that were said under a receipt, or None if there is no such receipt.
Lookup = Callable[[str], Sequence[str] | None]


def findings(text: str, lookup: Lookup) -> list[Finding]:
    """One for each receipt in the text, in order."""
    if len(text) > MAX_CHARACTERS:
        raise Refusal("text_too_long", f"Paste at most {MAX_CHARACTERS:,} characters at a time.")
    text = unicodedata.normalize("NFKC", text)
    codes = _codes(text, _MARKED_CODE)
    if len(codes) > MAX_RECEIPTS:
        raise Refusal("too_many_receipts", f"Check at most {MAX_RECEIPTS} results at a time.")
    if not codes:
        # With no #, a ten-letter word is a code only if it turns out to be one.
        bare = _codes(text, _BARE_CODE)[-MAX_RECEIPTS:]
        codes = [(code, match) for code, match in bare if lookup(code) is not None]
    found: list[Finding] = []
    # From the last, since a true line may itself quote a receipt, as an undo does.
    while codes:
        code, match = codes.pop()
        lines = lookup(code)
        quoted = _quoted_codes(text[: match.start()], lines or (), code)
        del codes[max(len(codes) - quoted, 0) :]
        start = codes[-1][1].end() if codes else 0
        before = text[start : match.start()]
        # Text between two codes is compared with the later code's line.
        after = "" if found else _first_line(text[match.end() :])
        if lines is None:
            found.append(Finding(code, None, _last_line(before)))
        else:
            found.append(_compare(code, before, after, lines))
    return found[::-1]


def codes_in(text: str) -> list[str]:
    """The receipts that are marked as such, without looking any up."""
    return [code for code, _ in _codes(text, _MARKED_CODE)]


def numbers_in(text: str) -> set[str]:
    return set(re.findall("[0-9]+", text))


def holds_line(text: str, line: str) -> bool:
    """Whether text with no code is this line, give or take a time stamp, a speaker and quotes."""
    return bool(line) and _compare("", text, "", [line]).comparison == "same"


def _codes(text: str, pattern: re.Pattern[str]) -> list[tuple[str, re.Match[str]]]:
    return [(code, match) for match in pattern.finditer(text) if (code := read_receipt(match[1]))]


def _quoted_codes(before: str, lines: Sequence[str], code: str) -> int:
    quoting = [line for line in lines if "#" in line or "/receipts/" in line]
    whole = [line for line in quoting if _tidy(before).endswith(_as_said(line, code))]
    return len(codes_in(whole[0])) if whole else 0


def _tidy(text: str) -> str:
    """Without the differences that copying, quoting and the HUD's own cleaning bring."""
    return clean(unicodedata.normalize("NFKC", text)).translate(_QUOTES).casefold().strip(_EDGES)


def _as_said(line: str, code: str) -> str:
    return _tidy(with_receipt(line, code).removesuffix(f" #{code}"))


def _first_line(text: str) -> str:
    return _TIME_STAMP.split(text.partition("\n")[0])[0].strip()


def _last_line(text: str) -> str:
    return _TIME_STAMP.split(text.rstrip().rpartition("\n")[2])[-1].strip()


def _compare(code: str, before: str, after: str, lines: Sequence[str]) -> Finding:
    pasted = _last_line(before)
    if _is_only_asking(pasted):
        if _is_only_asking(after):
            return Finding(code, "code_only")
        # The code came first.
        before, pasted, after = after, after, ""
    said = [_as_said(line, code) for line in lines]
    # A line may have been wrapped, or may hold something like a time stamp.
    for text in (_tidy(pasted), _tidy(_TIME_STAMP.split(before)[-1]), _tidy(before)):
        for line in filter(None, said):
            if text.endswith(line) and (lead := _lead(text.removesuffix(line))) is not None:
                beside = " … ".join(filter(None, [lead, "" if _is_only_asking(after) else after]))
                return Finding(code, "amid" if beside else "same", pasted, beside)
    words = _tidy(pasted)
    unspoken = words.partition(": ")[2]
    is_part = any(f" {words}" in f" {line}" and _ends_whole(line, words) for line in said)
    if not is_part and _SPEAKER.fullmatch(words.removesuffix(unspoken).strip()) and " " in unspoken:
        is_part = any(line.startswith(unspoken) and _ends_whole(line, unspoken) for line in said)
    return Finding(code, "part" if is_part else "differs", pasted)


def _ends_whole(line: str, part: str) -> bool:
    """`rolls d20: 1` is no part of `rolls d20: 17`."""
    return re.search(rf"{re.escape(part)}(?!\w)", line) is not None


def _is_only_asking(text: str) -> bool:
    return not any(char.isalnum() for char in _ASKING.sub("", text.casefold()))


def _lead(text: str) -> str | None:
    """What stands before a true line and is not just its speaker. None if it changes the line."""
    words = text.rstrip(" '*>(")
    if not words or _SPEAKER.fullmatch(words):
        return ""
    # `Jim Bob rolls` is not `Bob rolls`.
    if not (words.endswith((".", "!", "?", ":", ")")) or text.endswith(" '")):
        return None
    return "" if _is_only_asking(words) else words
