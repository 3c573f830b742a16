"""Reading what players type: stats, stances, weapons and head-shot factors."""

import re
from collections.abc import Mapping
from typing import get_args

from marshmallow import Schema, fields

from engine.names import look
from engine.phrases import listing
from engine.refusal import Refusal
from engine.vos.headshots import CIRCUMSTANCES, DISTANCES
from engine.vos.rules import MAX_HITS, MAX_STAT, STATS, Stance, Stat
from engine.vos.sheets import label
from engine.vos.state import Pronoun
from service.play.command import switch
from service.play.npc_fields import NpcFields
from service.play.numbers import new_value
from service.text import clip, mentions_as_keys
from service.text.validation import Whole

PRONOUNS: tuple[Pronoun, ...] = get_args(Pronoun)
_STANCES: dict[Stance, str] = {
    "bare": r"bare(?:[ -]?hand(?:s|ed)?)?|unarmed|fists|hands",
    "melee": r"melee(?: weapons?)?",
    "firearm": r"firearms?|guns?|projectiles?|ranged",
    "dual": r"dual(?:[ -]?wield(?:ing)?)?",
}
_FACTOR_PHRASES = {
    r"point[ -]?blank(?: range)?": "pointblank",
    r"pot[ -]?shot|quick[ -]?draw": "potshot",
    r"\(?(?:non|not|no)[ -]?sniper\)?": "",
    r"\(sniper\)": "sniper",
    r"(?:mid\.?|medium)(?:[ -]?range)?": "mid",
    r"(short|long)[ -]?range": r"\1",
    r"(?:target )?(?:behind|in) cover": "cover",
    r"(moving|immobile) target": r"\1",
    r"surprised?(?: attack)?": "surprise",
}
_TWO_WORD_STATS = re.compile(r"\b(martial|dirty)[ _-]?(?:arts?|pool)\b", re.IGNORECASE)

VosNpcSchema = Schema.from_dict(
    {
        **{stat: Whole(0, MAX_STAT) for stat in STATS},
        "hits": Whole(1, MAX_HITS, metadata={"description": "Hits that it takes to defeat"}),
        "ambidextrous": fields.Boolean(),
    },
    name="VosNpcSchema",
)
NPC_SHORT_FORMS: dict[str, str] = {
    **{stat[:end]: stat for stat in STATS for end in range(3, len(stat))},
    **{"ambidextrous"[:end]: "ambidextrous" for end in range(4, 12)},
    **{"hp": "hits", "all": "all"},
}


def words_of(text: str) -> list[str]:
    """Split so that each stat is one word, whatever punctuation comes before its number."""
    return re.sub(r"[,;=:]", " ", _TWO_WORD_STATS.sub(r"\1", mentions_as_keys(text))).split()


def split_at(word: str, text: str) -> tuple[str, str]:
    """What comes before and after the last such word. Without one, all of it comes before."""
    match = re.fullmatch(rf"(?:(.*) )?{word} (.+)", text, re.IGNORECASE)
    return (match[1] or "", match[2]) if match else (text, "")


def find_stat(word: str) -> Stat | None:
    """Three letters are enough."""
    word = word.casefold()
    return next((stat for stat in STATS if len(word) >= 3 and stat.startswith(word)), None)


def stat_named(word: str) -> Stat:
    if stat := find_stat(word):
        return stat
    known = listing(map(label, STATS))
    raise Refusal("unknown_stat", f"There is no stat '{clip(word, 20)}'. They are {known}.")


def stat_values(words: list[str], now: Mapping[str, int] | None = None) -> dict[Stat, int]:
    """From `agility 45 dodge to 20`. A signed number adds to what the stat is `now`."""
    words = [word for word in words if word.casefold() not in ("to", "and")]
    values = {}
    for at in range(0, len(words), 2):
        stat = stat_named(words[at])
        if stat in values:
            raise Refusal("bad_number", f"You gave {label(stat)} twice. Give it once.")
        values[stat] = _number(stat, words[at + 1 : at + 2], now or {})
    return values


def _number(field: str, words: list[str], now: Mapping[str, int]) -> int:
    name = label(field)
    if not words:
        raise Refusal("bad_number", f"Give a number after {name}, such as: {name} 40")
    number = new_value(words[0], now.get(field, 0), name.capitalize())
    # Any more words are an unknown stat, or one with no number. This refuses either.
    stat_values(words[1:])
    return number


def npc_values(text: str, now: Mapping[str, int] | None = None) -> tuple[str, dict[str, int]]:
    """The name, and the sheet after it, from `Gate guard all 40 agility 60 hits 2 ambidextrous`."""
    name, typed = NpcFields(VosNpcSchema(), NPC_SHORT_FORMS).split(text)
    now, values = now or {}, {}
    # `all 40 agility +10` is 50, so `all` comes first.
    if "all" in typed:
        words = words_of(typed.pop("all"))
        values = {str(stat): _number(stat, words, now) for stat in STATS}
    for field, said in typed.items():
        if field == "ambidextrous":
            values[field] = int(switch(said, False))
        else:
            values[field] = _number(field, words_of(said), {**now, **values})
    return name, values


def stance_and_weapon(text: str) -> tuple[Stance, str]:
    for stance, pattern in _STANCES.items():
        if match := re.fullmatch(rf"(?:{pattern})(?: (?:with )?(.+))?", text, re.IGNORECASE):
            return stance, match[1] or ""
    raise Refusal(
        "unknown_stance", f"There is no stance '{clip(text, 20)}'. Say {listing(_STANCES, 'or')}."
    )


def weapon_and_pronoun(text: str) -> tuple[str, Pronoun | None]:
    """`his katana` sets both; the line supplies the pronoun, so `my` and `a` are dropped."""
    first, _, rest = text.partition(" ")
    pronoun = next((each for each in PRONOUNS if each == first.casefold()), None)
    if rest and (pronoun or first.casefold() in ("my", "a", "an", "the")):
        return rest, pronoun
    return text, None


def factor_words(text: str) -> list[str]:
    text = re.sub(r"[,;+]", " ", text.casefold())
    for phrase, word in _FACTOR_PHRASES.items():
        text = re.sub(rf"(?<!\S)(?:{phrase})(?!\S)", word, text)
    return list(dict.fromkeys(word for word in text.split() if word not in ("and", "at")))


def leading_name(text: str, names: set[str]) -> tuple[str, str]:
    """The longest of `names` that the text starts with, if any, and the rest.

    A `the` in front of the name is kept with it.
    """
    names = names | {f"the {name}" for name in names}
    words, looks = text.split(), {look(name) for name in names}
    for length in range(min(len(words), 40), 0, -1):
        name = " ".join(words[:length])
        # Folding drops signs, so in `Guard +2` the amount would make it the name Guard 2.
        if name.casefold() in names or (words[length - 1][0] not in "+-−" and look(name) in looks):
            return name, " ".join(words[length:])
    return "", text


def name_and_factors(text: str, names: set[str]) -> tuple[str, list[str]]:
    """`names` are taken whole, so that an NPC called Long John or Sniper can be shot."""
    words = text.replace(",", " ").split()[:40]
    name, rest = leading_name(" ".join(words), names)
    if name:
        return name, factor_words(rest)
    for length in range(len(words)):
        factors = factor_words(" ".join(words[length:]))
        if factors and factors[0] in DISTANCES + CIRCUMSTANCES:
            return " ".join(words[:length]), factors
    return " ".join(words), []
