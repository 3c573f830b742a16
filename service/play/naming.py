"""Working out whom a player means: in their fight, in chat range, in the region, in the realm."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from engine.refusal import Refusal
from engine.state import Fight
from service.store import directory
from service.text import clip, fold, is_key, mentions_as_keys
from service.text.names import Candidate, Fit, closest, fits, the_one, whole_matches

if TYPE_CHECKING:
    from service.play.context import AnyContext

SEPARATORS = re.compile(r"\s*[,;&+]\s*(?:and\s+)?|\s+and\s+", re.IGNORECASE)
_MOST_WORDS_IN_A_NAME = 4


def tidied(text: str) -> str:
    """A typed name without the punctuation around it, and a mention link as its key."""
    text = mentions_as_keys(text)
    return text.strip(" ,.!'＠") or text.strip(" ,＠")


def who(context: AnyContext, text: str) -> str:
    """The id meant by a key, a mention, a username, a display name, or the start of a name."""
    if not tidied(text):
        raise Refusal("name_needed", "Say whom you mean, by name or username.")
    matches = matches_for(context, text) or context.system.also_called(context, text)
    return the_one(tidied(text), matches or _first_of_its_name(context, tidied(text)))


def _first_of_its_name(context: AnyContext, text: str) -> list[Candidate]:
    """Beside Rat 2, people call the first NPC Rat 1, though its name has no number."""
    name, _, number = text.rpartition(" ")
    fighters = context.table.fight.fighters if context.table.fight and number == "1" else []
    npcs = [Candidate.of(each) for each in fighters if each.npc]
    return whole_matches(name, npcs) or whole_matches(_after_the(name), npcs)


def matches_for(context: AnyContext, text: str) -> list[Candidate]:
    """Everyone whom the text may mean. More than one is a question for the player."""
    name = tidied(text)
    if fold(name) in ("me", "myself"):
        return [Candidate.of(context.table.avatar(context.me))]
    if is_key(name.lower()):
        return [Candidate(name.lower(), "", "")]
    matches = _named(context, name) if name else []
    if name != (typed := text.strip()):
        # The punctuation may be part of the name, as in `.:Raven:.` beside Raven.
        exact = _named(context, typed)
        return exact if fits(typed, exact, Fit.EXACT_NAME) else matches
    return matches


def _named(context: AnyContext, text: str) -> list[Candidate]:
    fight = context.table.fight
    fighters = _fighters_named(context, fight, text) if fight else []
    if fits(text, fighters, Fit.FIRST_NAME):
        return fighters
    # `the ogre` is the NPC called Ogre rather than Grom the Ogre, but `the og` is The Ogress.
    name = _after_the(text)
    npcs = _npcs_named(fight, name) if fight and name else []
    if fits(text, fighters, Fit.LATER_WORD):
        return npcs if fits(name, npcs, Fit.EXACT_NAME) else fighters
    if fits(name, npcs, Fit.LATER_WORD):
        return npcs
    fighters = fighters or npcs
    if fighters and not context.action.staff:
        # A partly matched fighter loses only to a bystander's whole name. People farther away are
        # not considered, which saves a search of the store.
        return whole_matches(text, _bystanders(context)) or fighters
    return _others_named(context, text, fighters)


def _fighters_named(context: AnyContext, fight: Fight[object], text: str) -> list[Candidate]:
    everyone = [*fight.fighters, *(request.fighter for request in fight.requests)]
    me = [Candidate.of(each) for each in everyone if each.id == context.me]
    others = [each for each in everyone if each.id != context.me]
    standing = [Candidate.of(each) for each in others if each.state == "standing"]
    rest = [Candidate.of(each) for each in others if each.state != "standing"]
    if fits(text, me, Fit.USERNAME):
        return me
    # Others come before oneself, so that Bob's `attack bob` can mean Bob Jones.
    return whole_matches(text, standing, rest) or closest(text, standing, rest + me)


def _after_the(text: str) -> str:
    """The `ogre` of `the ogre`. Empty for a text that does not start with that word."""
    article, _, name = text.partition(" ")
    return name if article.casefold() == "the" else ""


def _npcs_named(fight: Fight[object], name: str) -> list[Candidate]:
    npcs = [each for each in fight.fighters if each.npc]
    standing = [Candidate.of(each) for each in npcs if each.state == "standing"]
    return closest(name, standing, [Candidate.of(each) for each in npcs])


def _bystanders(context: AnyContext) -> list[Candidate]:
    fight = context.table.fight
    keys = [key for key in context.near if not (fight and fight.fighter(key))]
    found = directory.avatars(context.action.tx, keys)
    return [Candidate.of(avatar.playing(context.system.name)) for avatar in found]


def _others_named(context: AnyContext, text: str, fighters: list[Candidate]) -> list[Candidate]:
    """Looks beyond the fight. `fighters` are those in it whose name starts with the text."""
    me = [Candidate.of(context.table.avatar(context.me))]
    if fits(text, me, Fit.USERNAME):
        return me
    found = directory.with_name_starting(context.action.tx, text)
    known = [avatar.playing(context.system.name) for avatar in found if avatar.key != context.me]
    near = [Candidate.of(avatar) for avatar in context.nearby()]
    region = [Candidate.of(a) for a in known if fold(a.region) == fold(context.avatar.region)]
    realm = [Candidate.of(avatar) for avatar in known]
    # With Samantha nearby, `sam` means her rather than a Sam in another region. Only a staff order
    # or a full name prefers someone far away.
    reaches_far = context.action.staff or " " in text or "." in text
    return (
        whole_matches(text, near, region)
        or whole_matches(text, me, realm if reaches_far else [])
        or closest(text, fighters, near, region)
        or closest(text, realm + me)
    )


def cut_between_names(context: AnyContext, text: str, *words: str) -> tuple[str, str]:
    """The text before and after the first of these words that is no part of a fighter's name."""
    names = [fighter.name for fighter in context.table.require_fight().fighters]
    spans = [found.span() for name in names for found in re.finditer(re.escape(name), text, re.I)]
    for found in re.finditer(rf"(?<!\S)(?:{'|'.join(words)})(?= )", text, re.I):
        if not any(start < found.start() and found.end() < end for start, end in spans):
            return text[: found.start()].strip(), text[found.end() :].strip()
    return text.strip(), ""


def several(context: AnyContext, text: str) -> list[str]:
    """The ids meant by `susan`, `Susan Smith, bill`, `susan and bill` or `susan bill`."""
    text, most = mentions_as_keys(text), context.table.common.max_fighters
    if len(text.split()) > 3 * most:
        raise Refusal("fight_full", f"A fight holds at most {most}.")
    parts = [part for part in SEPARATORS.split(text) if part.strip()]
    if len(parts) > 1:
        # Salt & Pepper may be one person, but `mary, ann` is never Mary Ann.
        matches = [each for each in matches_for(context, text) if SEPARATORS.search(each.name)]
        if matches:
            return [the_one(text, matches)]
    return [key for part in parts for key in _people_in(context, part)] or [who(context, "")]


def _people_in(context: AnyContext, text: str) -> list[str]:
    """One name, or several with only spaces between them."""
    words = text.split()
    matches = matches_for(context, text) or _first_of_its_name(context, tidied(text))
    if matches or len(words) == 1:
        return [the_one(tidied(text), matches)]
    found = []
    while words:
        # The longest run of words that names someone, so that a surname is not a person.
        for length in range(min(len(words), _MOST_WORDS_IN_A_NAME), 0, -1):
            name = tidied(" ".join(words[:length]))
            matches = matches_for(context, name)
            if fold(name) in ("me", "myself") or fits(name, matches, Fit.FIRST_NAME):
                break
        else:
            raise _one_or_several(text)
        found.append((name, matches))
        del words[:length]
    if len(found) == len(text.split()) == 2 and _may_be_a_stranger(context, text):
        raise _one_or_several(text)
    return [the_one(name, matches) for name, matches in found]


def _may_be_a_stranger(context: AnyContext, text: str) -> bool:
    """Whether two words could be the name of someone in chat range who has never worn a HUD."""
    if any(is_key(word.lower()) or "." in word for word in text.split()):
        return False
    return len(directory.avatars(context.action.tx, list(context.near))) < len(context.near)


def _one_or_several(text: str) -> Refusal:
    return Refusal(
        "unknown_name",
        f"I know nobody called '{clip(text, 40)}'. Do they wear the HUD? "
        "If you mean several people, put commas between their names.",
    )
