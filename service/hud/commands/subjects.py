"""Whom a GM's command is for: the names at the start of `bob, sue and wolves by 3`."""

import re
from typing import TypeVar

from engine import notation, rulings
from engine.names import look
from engine.refusal import Refusal
from engine.state import Fighter
from service.play.context import AnyContext
from service.play.naming import SEPARATORS, matches_for, tidied
from service.play.npc_names import listed_as
from service.text import clip, mentions_as_keys
from service.text.names import Candidate, Fit, fits

T = TypeVar("T")

_MOST_WORDS_IN_A_NAME = 6
_COMMA = re.compile(r"[,;](?=[^\W\d])")
_ONE_BEFORE_AN_AMOUNT = re.compile(r"1(?:, | (?:by|and|&|full|fully|[0-9]\S*)(?: |$))")
_JOINERS = ("and", "&", ",", ";")
_EXCEPT = re.compile(r"(?:but(?: not)?|except(?: for)?|apart from|other than) ", re.IGNORECASE)
_EXCEPT_WITHIN = re.compile(f",? {_EXCEPT.pattern}", re.IGNORECASE)
# Whether each word takes in players, and NPCs.
_GROUPS = {
    **dict.fromkeys(("all", "everyone", "everybody"), (True, True)),
    **dict.fromkeys(("players", "party"), (True, False)),
    "npcs": (False, True),
}


def read(context: AnyContext, text: str, amount: bool = True) -> tuple[list[Fighter], str]:
    """The fighters that the text starts with, and the rest, which may be an `amount`."""
    words = _COMMA.sub(r"\g<0> ", mentions_as_keys(text)).split()
    fighters, words = _listed(context, words, amount)
    if exception := _EXCEPT.match(rest := " ".join(words)):
        spared, words = _listed(context, rest[exception.end() :].split(), amount)
        fighters = _without(fighters, spared)
    if fighters[1:] and _spares_someone(context, " ".join(words)):
        raise Refusal("ambiguous_name", "Say 'but' once, straight after the group.")
    if words and _starts_with_someone(context, words):
        raise Refusal("ambiguous_name", "If you mean several, put commas between their names.")
    if words and not amount and fighters[-1].npc and re.fullmatch("[-0-9,]*[0-9],?", words[0]):
        name = clip(f"{_kinds(fighters[-1])[0]} {words[0]}", 60)
        raise Refusal("unknown_name", f"Nobody here is called '{name}'. See: status")
    return fighters, " ".join(words)


def several(context: AnyContext, text: str) -> list[str]:
    """The ids in a text that is only names and groups: `wolves and bob`, `npcs but ogre`."""
    text, spared = _cut_at_exception(context, text)
    parts = [] if _is_one_name(context, text) else SEPARATORS.split(text)
    groups = {part: group(context, part) for part in parts if part.strip()}
    if any(groups.values()):
        ids = [who for part, found in groups.items() for who in found or context.several(part)]
    else:
        ids = context.several(text)
    return _without(list(dict.fromkeys(ids)), spared)


def group(context: AnyContext, text: str) -> list[str]:
    """The ids meant by `wolves` or `npcs but ogre`. Empty for a text that starts with no group."""
    text, spared = _cut_at_exception(context, text)
    found = [] if _is_one_name(context, text) else _group(context, text.split())
    return _without([fighter.id for fighter in found], spared) if found else []


def _cut_at_exception(context: AnyContext, text: str) -> tuple[str, list[str]]:
    """The text before a `but`, and the ids after it. In Nothing but Bones, it is part of a name."""
    names = " | ".join(fighter.name for fighter in context.table.require_fight().fighters)
    cuts = [
        word
        for word in _EXCEPT_WITHIN.finditer(text)
        if (text[: word.start()].rpartition(" ")[2] + word[0]).casefold() not in names.casefold()
    ]
    if len(cuts) > 1:
        raise Refusal("ambiguous_name", "Say 'but' once, followed by everyone to leave out.")
    if not cuts:
        return text, []
    return text[: cuts[0].start()], several(context, text[cuts[0].end() :])


def _without(named: list[T], spared: list[T]) -> list[T]:
    if left := [each for each in named if each not in spared]:
        return left
    raise Refusal("nobody", "That leaves nobody. See: status")


def _is_one_name(context: AnyContext, text: str) -> bool:
    return _length_of_name(context, text.split()) == len(text.split())


def _listed(context: AnyContext, words: list[str], amount: bool) -> tuple[list[Fighter], list[str]]:
    """Everyone in the list of names that the words start with, and the words after it."""
    found: dict[str, Fighter] = {}
    while True:
        fighters, size = _first(context, words, amount)
        found |= {fighter.id: fighter for fighter in fighters}
        last, words = words[size - 1], words[size:]
        joined = _is_a_joiner(words)
        words = words[joined:]
        if not (joined or (last[-1] in ",;" and words)):
            break
        if last.strip(",;").isdecimal() and (sibling := _sibling(context, fighters[0], words[0])):
            words = sibling.split()[:-1] + words
        elif not joined and (_is_an_amount(words) or _EXCEPT.match(" ".join(words))):
            break
    return list(found.values()), words


def _is_a_joiner(words: list[str]) -> bool:
    """Whether the first word stands between two names. In `bob + 2 blessed`, it does not."""
    first, second, *_ = [*words, "", ""]
    return bool(second) and (first.casefold() in _JOINERS or (first == "+" and second[0].isalpha()))


def _sibling(context: AnyContext, npc: Fighter, number: str) -> str | None:
    """The name Wolf 3, for the 3 of `wolf 2, 3`, if there is such an NPC."""
    name = f"{_kinds(npc)[0]} {number.strip(',;')}"
    fighters = context.table.require_fight().fighters
    return name if any(each.npc and each.name == name for each in fighters) else None


def _spares_someone(context: AnyContext, text: str) -> bool:
    """Whether a `but` comes too late, as in `on fire but ogre`. `hurt but calm` is an effect."""
    after = _EXCEPT_WITHIN.split(f" {text}".casefold())[1:]
    return any(_length_of_name(context, each.removeprefix("the ").split()) for each in after)


def _starts_with_someone(context: AnyContext, words: list[str]) -> bool:
    """An NPC counts only with its number, since Spider bite may be an effect beside a Spider."""
    size = _length_of_name(context, words)
    return (
        (size > 1 and words[size - 1].isdecimal())
        or words[0].casefold() in ("other", "others", "else")
        or fits(words[0], _players(context), Fit.FIRST_NAME)
    )


def _players(context: AnyContext) -> list[Candidate]:
    return [Candidate.of(each) for each in context.table.require_fight().standing() if not each.npc]


def _is_an_amount(words: list[str]) -> bool:
    first = words[0].casefold()
    return first in ("by", "fully") or first.isdecimal() or notation.starts_with_dice(first)


def _first(context: AnyContext, words: list[str], amount: bool) -> tuple[list[Fighter], int]:
    """Whom the first name or group is, and how many words it takes."""
    size = _length_of_name(context, words)
    for length in range(min(len(words), _MOST_WORDS_IN_A_NAME), size, -1):
        if group := _group(context, words[:length]):
            return group, length
    if words[1:] and words[0].casefold() == "the":
        # By itself, that word would be the start of Theo's name, or The Wanderer's first name.
        size = max(size, 1 + (_length_of_name(context, words[1:]) or 1))
    size = size or 1
    who = context.who(" ".join(words[:size]))
    fighter = rulings.require_subject(context.table, context.me, who)
    # Beside Rat 2, people call the first one Rat 1. In `rat 1 hp`, though, the 1 is an amount.
    after = " ".join(words[size:]).casefold()
    numbered = _ONE_BEFORE_AN_AMOUNT.match(after) if amount else re.match(r"1,?(?: |$)", after)
    if fighter.npc and numbered and not fighter.name[-1].isdigit():
        size += 1
    return [fighter], size


def _length_of_name(context: AnyContext, words: list[str]) -> int:
    """How many of the first words are someone's whole name, or else 0."""
    everyone = [Candidate.of(each) for each in context.table.require_fight().fighters]
    for length in range(min(len(words), _MOST_WORDS_IN_A_NAME), 0, -1):
        name = tidied(" ".join(words[:length]))
        # Names are compared without signs, so `Wolf -2` would otherwise be the name Wolf 2.
        if words[length - 1][0] in "+-−?&,;":
            continue
        named = everyone + matches_for(context, name) if length > 1 else everyone
        # Zed, Lord of Ash may be one NPC, but `mary, ann` is never Mary Ann.
        if fits(name, [each for each in named if "," in each.name or "," not in name], Fit.NAME):
            return length
    return 0


def _group(context: AnyContext, words: list[str]) -> list[Fighter]:
    """Those meant by `everyone`, `the players`, `axis` or `all wolves`."""
    text = re.sub(r"^(?:all (?:of )?)?(?:the )?", "", tidied(" ".join(words)).casefold())
    if not text[-1:].isalpha():
        return []
    fight = context.table.require_fight()
    standing = fight.standing()
    if text in _GROUPS:
        return _some([fighter for fighter in standing if _GROUPS[text][fighter.npc]])
    if side := [fighter for fighter in standing if look(fighter.side) == look(text)]:
        return side
    # Only `all` makes several of a name in the singular.
    is_all = words[0].casefold() == "all"
    of_that_kind = [
        fighter
        for fighter in fight.fighters
        if fighter.npc and listed_as(text, _kinds(fighter), plural=True)
        if is_all or not listed_as(text, _kinds(fighter))
    ]
    return _some([each for each in of_that_kind if each in standing]) if of_that_kind else []


def _some(standing: list[Fighter]) -> list[Fighter]:
    if not standing:
        raise Refusal("nobody", "None of them is standing here. See: status")
    return standing


def _kinds(npc: Fighter) -> list[str]:
    """Dire Wolf 2 is a Dire Wolf, and a Wolf."""
    words = re.sub(r" [0-9]+$", "", npc.name).split()
    return [" ".join(words[start:]) for start in range(len(words))]
