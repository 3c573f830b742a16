"""Telling an NPC's name from the fields typed after it, as in `Dire Wolf level 120 hp 5`."""

import re
from collections.abc import Collection, Mapping

from marshmallow import Schema, fields

from engine.names import look
from engine.refusal import Refusal
from service.play.numbers import join_signs

# Stands for a value that has yet to be asked for.
ASK = "?"

_HEALTH_WORDS = ("hp", "health", "hits", "hearts", "heart")
_HEALTH_LAST = re.compile(rf"(?:with )?([0-9]+) ?(?:{'|'.join(_HEALTH_WORDS)})$", re.IGNORECASE)
# Where `agility 60,dodge 5` and `level+5` lack a space.
_MISSING_SPACE = re.compile(r"(?<=[,;])(?=[^\W\d])|(?<=[^\W\d])(?=\+[0-9])")
_MEANT_AS_A_NUMBER = re.compile(
    r"(?:to )?(?:\S*[0-9?]|(?:one|two|three|four|five|six|seven|eight|nine|ten)\b)", re.IGNORECASE
)
_MOST_WORDS_IN_A_FIELD = 3


class NpcFields:
    def __init__(self, schema: Schema, short_forms: Mapping[str, str]) -> None:
        """`short_forms` gives the field, or the like, for each further word that may be typed."""
        self._fields = schema.load_fields
        titles = {each.metadata.get("label", name): name for name, each in self._fields.items()}
        words = {**short_forms, **titles, **{name: name for name in self._fields}}
        self.spellings = {look(word): name for word, name in words.items()}
        if health := self.spellings.get("hp"):
            self.spellings = dict.fromkeys(_HEALTH_WORDS, health) | self.spellings

    def split(self, text: str) -> tuple[str, dict[str, str]]:
        """The name, and the words that follow each field's name."""
        spaced = text
        if "hp" in self.spellings and _ends_in_health(text, self.spellings):
            spaced = _HEALTH_LAST.sub(r"hp \1", text)
        words = _MISSING_SPACE.sub(" ", re.sub(r"[=:]", " ", join_signs(spaced))).split()
        parts: dict[str, list[str]] = {"": words[:1]}
        field, at = "", 1
        while at < len(words):
            has_value = parts[field] or self._is_switch(field)
            size, found = self._field_at(words[at:], in_name=not field) if has_value else (1, "")
            if found in parts and found:
                raise Refusal("bad_stat", f"You gave {found} twice. Give it once.")
            if found:
                field, parts[found] = found, []
            elif not (field and words[at].casefold() == "to" and not parts[field]):
                parts[field].append(words[at])
            at += size
        said = {name: _trimmed(" ".join(part)) for name, part in parts.items()}
        name = said.pop("")
        said |= {each: "on" for each in said if self._is_switch(each) and not said[each]}
        return name if said else text, said

    def _is_switch(self, name: str) -> bool:
        return isinstance(self._fields.get(name), fields.Boolean)

    def _field_at(self, words: list[str], in_name: bool) -> tuple[int, str]:
        """How many of these words spell a field, and which. Otherwise one word, and no field."""
        for size in range(min(_MOST_WORDS_IN_A_FIELD, len(words)), 0, -1):
            # `look` drops punctuation, so the `-` of `level - 5` would pass as part of the name.
            if not all(word[0].isalpha() for word in words[:size]):
                continue
            found, after = self.spellings.get(look(" ".join(words[:size]))), " ".join(words[size:])
            if found and (self._is_switch(found) or self._takes(found, after, in_name)):
                return size, found
        return 1, ""

    def _takes(self, name: str, after: str, in_name: bool) -> bool:
        """Big Magic Bear is all name, even where magic is a stat."""
        known = self._fields.get(name)
        if in_name and (known is None or isinstance(known, fields.Integer)):
            return _MEANT_AS_A_NUMBER.match(after) is not None
        return bool(after)


def _ends_in_health(text: str, known: Collection[str]) -> bool:
    """True of `Ogre 5 hp`, but not of `Ogre level 5 hp`, where the number is the level."""
    found = _HEALTH_LAST.search(text)
    before = text[: found.start()] if found else ""
    words = before.split()
    return before.endswith(" ") and (len(words) == 1 or look(words[-1]) not in known)


def _trimmed(text: str) -> str:
    return re.sub(r"(?:[ ,;]+(?:with|and))?[ ,;]*$", "", text, flags=re.IGNORECASE)
