"""Names as people see them: Zoë, ᴢᴏᴇ and .:Zoe:. are all `zoe`.

This is for comparing names. Stored keys keep their own spelling, which must never change.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from anyascii import anyascii

_WORD = re.compile(r"[a-z0-9]+")
_APOSTROPHES = str.maketrans("", "", "'`")
# Scripts whose letters are used in place of Latin ones. Others, as in ღRavenღ, are ornaments.
_LATIN_LOOKING = ("LATIN", "GREEK", "CYRILLIC", "COMBINING", "MODIFIER")
_LETTERS_OF_A_LATIN_NAME = 3
_ALPHABETS = {"LATIN", "GREEK", "CYRILLIC"}
# The Greek and Cyrillic letters that stand in for a Latin one because of their shape.
_STAND_INS = {
    "a": "ΛλΔДд",
    "b": "βВвЬьЪъ",
    "c": "ςСс",
    "e": "ΣξЄєЭэ",
    "h": "ΗНнЋћЂђ",
    "i": "Її",
    "j": "Јј",
    "n": "ηπИиПпЙй",
    "o": "σΘθΦφФф",
    "p": "ΡρРр",
    "r": "ГгЯя",
    "s": "Ѕѕ",
    "u": "υμЦц",
    "v": "νѴѵ",
    "w": "ωШшЩщ",
    "x": "ΧχХхЖж",
    "y": "γΨψУуЧч",
}
_BY_SHAPE = {ord(char): latin for latin, chars in _STAND_INS.items() for char in chars}
_LIKE_A_LETTER = str.maketrans("I10", "llo")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Lower-case ASCII words with single spaces between. Empty if the name is all ornament."""
    if not name.isascii():
        # Normalizing would turn ´ into a space, and ™ into letters.
        name = unicodedata.normalize("NFKC", name.replace("´", "'").replace("™", " "))
        name = (name.translate(_BY_SHAPE) if _mixes_alphabets(name) else name).casefold()
        latin = sum(_script(char) == "LATIN" for char in name) >= _LETTERS_OF_A_LATIN_NAME
        name = "".join(_spelt(char, latin) for char in name)
    return " ".join(_WORD.findall(name.lower().translate(_APOSTROPHES)))


def _script(char: str) -> str:
    return unicodedata.name(char, "").partition(" ")[0]


def _mixes_alphabets(name: str) -> bool:
    """No language does so within a word, so яανєη is read by shape, and Иван by sound."""
    words = re.findall(r"[^\W\d_]+", name)
    return any(len(_ALPHABETS.intersection(map(_script, word))) > 1 for word in words)


def _spelt(char: str, in_latin_name: bool) -> str:
    letters, kind = anyascii(char), unicodedata.category(char)[0]
    if kind in "LM":
        return " " if in_latin_name and letters and _script(char) not in _LATIN_LOOKING else letters
    # A symbol may stand for one letter, as ₳ does. An emoji would be spelt out as its name.
    return letters if kind == "N" or len(letters) == 1 else " "


@lru_cache(maxsize=4096)
def look(name: str) -> str:
    """What names that look alike have in common. Spacing and punctuation do not count."""
    return plain(name).replace(" ", "") or name.casefold()


def guises(name: str) -> set[str]:
    """Each `look` that a name could pass for: AIdric and A1dric for Aldric, Сора for Copa."""
    return {look(name), look(name.translate(_BY_SHAPE).translate(_LIKE_A_LETTER))}


def alike(text: str, names: Iterable[str]) -> list[str]:
    """The names that are spelt as `text` is or, if there are none, that look like it."""
    listed = list(names)
    exact = [name for name in listed if name.casefold() == text.casefold()]
    return exact or [name for name in listed if look(name) == look(text)]
