"""Making out what was typed: pieces, factions, and rows of the tables, however they are spelt."""

import re
from collections.abc import Collection, Iterable, Mapping

from engine.march.pieces import factions_of, mission_of
from engine.march.rules import MarchRules
from engine.march.shapes import Kind, Kit, Weapon
from engine.march.state import MAX_LABEL, MarchSheet, Mission
from engine.names import look
from engine.phrases import listing
from engine.refusal import Refusal
from service.play.context import Context
from service.play.naming import tidied
from service.text import clip, fold, mentions_as_keys
from service.text.names import Candidate, Fit, best_matches, closest, fits, the_one

MarchContext = Context[MarchSheet, MarchRules, Mission]
Names = Mapping[str, Iterable[str]]

LONGEST_NAME = 6
# Room for 400 Cyrillic letters, and with the words around them still one line of chat.
_MAX_KEPT_BYTES = 800
_FILLER = re.compile(r"(?:an?|the|at|on|to|for|as|in)\s+(?=\S)", re.IGNORECASE)


def squashed(text: str) -> str:
    """`Anti-tank guns` and `antitank gun` are the same."""
    letters = "".join(char for char in look(text) if char.isalnum())
    return letters.removesuffix("s") or letters


def matching(text: str, options: Names) -> list[str]:
    """The options that the text spells. Failing that, those that it starts, or is a word of."""
    if exact := [name for name in options if name.casefold() == text.casefold()]:
        return exact
    spellings = {name: [squashed(each) for each in (name, *options[name])] for name in options}
    for wanted in filter(None, map(squashed, (text, without_filler(text)))):
        found = (
            [name for name in options if wanted == spellings[name][0]]
            or [name for name in options if wanted in spellings[name]]
            or [name for name in options if any(s.startswith(wanted) for s in spellings[name])]
            or [name for name in options if wanted in map(squashed, name.split())]
        )
        if found:
            return found
    return []


def choose(text: str, options: Names, what: str) -> str:
    found = matching(text, options)
    if len(found) == 1:
        return found[0]
    shown = clip(text, 40)
    if found:
        raise Refusal("ambiguous_name", f"'{shown}' could be {listing(found, 'or')}. Say which.")
    choices = listing(options, "or") or "none"
    raise Refusal("unknown_name", f"There is no {what} '{shown}'. Pick from: {choices}.")


def rows(table: Mapping[str, Kind | Kit | Weapon]) -> Names:
    return {name: row.also for name, row in table.items()}


def plain(names: Iterable[str]) -> Names:
    return dict.fromkeys(names, ())


def without_filler(text: str) -> str:
    filler = _FILLER.match(text)
    return text[filler.end() :] if filler else text


def cut(text: str, *words: str) -> tuple[str, str]:
    """The text before and after the first of these words."""
    parts = re.split(rf"(?:^|\s)(?:{'|'.join(words)})\s", text, maxsplit=1, flags=re.IGNORECASE)
    return parts[0].strip(), parts[1].strip() if len(parts) > 1 else ""


def label(text: str, what: str, limit: int = MAX_LABEL) -> str:
    """Text of a player's choosing, which is to be kept."""
    if len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1].strip()
    if len(text) > limit:
        raise Refusal("text_too_long", f"{what} is at most {limit} characters. Shorten it.")
    if len(text.encode()) > _MAX_KEPT_BYTES:
        raise Refusal("text_too_long", f"{what} that long will not fit in chat. Shorten it.")
    return text


def faction(context: MarchContext, text: str, enemy: bool = False) -> str:
    names = mission_of(context.table).factions if enemy else factions_of(context.table)
    return choose(text, plain(names), "faction")


def faction_first(context: MarchContext, text: str, enemy: bool = False) -> tuple[str | None, str]:
    """The faction that the text starts with, if any, and the rest."""
    names = plain(mission_of(context.table).factions if enemy else factions_of(context.table))
    words = text.split()
    for length in range(min(len(words), LONGEST_NAME), 0, -1):
        start = " ".join(words[:length])
        # Matching ignores signs, so `axis -` would otherwise swallow a word of the rest.
        if any(map(str.isalnum, words[length - 1])) and len(found := matching(start, names)) == 1:
            return found[0], " ".join(words[length:])
    return None, text


def pieces_called(
    context: MarchContext, text: str, likely: Collection[str] = ()
) -> list[Candidate]:
    fight = context.table.require_fight()
    everyone = [Candidate.of(fighter) for fighter in fight.fighters]
    if not fits(text, everyone, Fit.EXACT_NAME):
        text = tidied(text)
    if fold(text) in ("me", "myself"):
        return [Candidate.of(context.avatar)]
    players = [each for each in everyone if each.username]
    if fits(text, players, Fit.USERNAME):
        return best_matches(text, players)
    standing = [Candidate.of(fighter) for fighter in fight.standing()]
    sensible = [each for each in standing if each.id in likely]
    # `at the colonel` has two fillers, but in `the AT gun` the second is part of the name.
    shorter = without_filler(text)
    tried = (text, shorter, without_filler(shorter), text.removesuffix("s"))
    spellings = [each for each in dict.fromkeys(tried) if each]
    for spelling in spellings:
        # Sensible pieces first: `tank` is the enemy's Tank 2, even if one's own is just Tank.
        for circle in (sensible, standing):
            if fits(spelling, circle, Fit.FIRST_NAME):
                return best_matches(spelling, circle)
    found = (closest(spelling, sensible, standing, everyone) for spelling in spellings)
    named = next(filter(None, found), [])
    # A unit also answers to its kind: `tank` is the Panther rather than the Anti-tank gun.
    of_kind = _of_kind(context, text) or _of_kind(context, shorter)
    of_kind = [each for each in of_kind if each.id in likely] or of_kind
    if both := [each for each in named if each in of_kind]:
        return both
    only_hyphenated = all("-" in each.name and not each.username for each in named)
    return of_kind if of_kind and only_hyphenated else named


def _of_kind(context: MarchContext, text: str) -> list[Candidate]:
    """The NPCs of the kind named. With none of it, `AT gun` also finds a heavy anti-tank gun."""
    fight, kinds = context.table.require_fight(), matching(text, rows(context.table.rules.units))
    npcs = {Candidate.of(f): fight.state.units[f.id].kind for f in fight.standing() if f.npc}
    endings = tuple(f" {kind}" for kind in kinds)
    exact = [npc for npc, kind in npcs.items() if kind in kinds]
    return exact or [npc for npc, kind in npcs.items() if kind.endswith(endings)]


def piece(context: MarchContext, text: str, likely: Collection[str] = ()) -> str:
    """The id of whoever or whatever in the mission is meant."""
    if text and (matches := pieces_called(context, text, likely)):
        return the_one(tidied(text), matches)
    raise Refusal(
        "unknown_name", f"Nothing in the mission is called '{clip(text, 40)}'. See: status"
    )


def piece_first(context: MarchContext, text: str, likely: Collection[str] = ()) -> tuple[str, str]:
    """The piece that the text starts with, and the rest."""
    words = mentions_as_keys(text).split()
    for length in range(min(len(words), LONGEST_NAME), 1, -1):
        start = " ".join(words[:length])
        if matches := pieces_called(context, start, likely):
            return the_one(start, matches), " ".join(words[length:])
    return piece(context, words[0], likely), " ".join(words[1:])
