"""Finding what staff have named. Unlike in chat, the start of a name is not enough."""

import difflib
import re

from engine.names import alike, look, plain
from engine.phrases import listing
from engine.refusal import NotFound, Refusal
from engine.state import Avatar
from service import catalogue
from service.play.system import AnySystem
from service.store import directory
from service.store.directory import Region
from service.store.transaction import Transaction
from service.text import clean, clip, is_key, mentions_as_keys, username_of
from service.text.names import Candidate, best_matches

_DOTTED_USERNAME = re.compile(r"[^\s.]+\.[^\s.]+")


def find_avatar(tx: Transaction, who: str, by_character: bool = True) -> Avatar:
    """By key, `bob.smith`, `Bob Smith`, `bob`, `bob.resident` or `Bob Resident`.

    Failing those, by the whole name of one of their characters. Anyone can name a character after
    someone who has yet to come, so turn that off before giving powers or erasing.
    """
    who = clip(mentions_as_keys(clean(who)), 100)
    username = username_of(who)
    if is_key(username):
        found = directory.avatars(tx, [username])
    elif username:
        found = directory.with_username(tx, username) or _with_folded_username(tx, who)
        if by_character and not found and not _DOTTED_USERNAME.fullmatch(who):
            found = _with_character(tx, who)
    else:
        raise NotFound("unknown_avatar", "Say who: give a username or an avatar key.")
    if len(found) > 1:
        keys = listing([avatar.key for avatar in found], "or")
        raise Refusal(
            "ambiguous_name", f"Several avatars have been called {who}. Use a key: {keys}."
        )
    if found:
        return found[0]
    if players := [avatar.username or avatar.key for avatar in _with_character(tx, who)]:
        problem = (
            f"'{who}' is no player's username here, but {players[0]} has a character so named."
        )
        raise NotFound("unknown_avatar", f"{problem} Give a username or an avatar key.", players)
    close = _near_matches(tx, who)
    hint = f"Did you mean {listing(close, 'or')}?" if close else "Have they worn a HUD yet?"
    raise NotFound("unknown_avatar", f"Nobody here is called '{who}'. {hint}", close)


def _with_folded_username(tx: Transaction, who: str) -> list[Avatar]:
    """`d’arcy` for the username `d'arcy`, unless it could as well be someone's display name."""
    namesakes = [
        avatar
        for avatar in directory.with_name_starting(tx, who)
        if look(who) in (look(avatar.username), look(avatar.name))
    ]
    only = len(namesakes) == 1 and plain(namesakes[0].username) == plain(who)
    return namesakes if only else []


def _with_character(tx: Transaction, name: str) -> list[Avatar]:
    found = directory.with_character_like(tx, [name])
    return [avatar for avatar in found if look(name) in map(look, avatar.character_names())]


def _near_matches(tx: Transaction, who: str) -> list[str]:
    """Usernames to suggest, the likeliest first."""
    if not who:
        return []
    starting = [Candidate.of(avatar) for avatar in directory.with_name_starting(tx, who)]
    by_look = {
        look(name): avatar.username
        for length in (1, 2, 4)
        for avatar in directory.with_name_starting(tx, look(who)[:length])
        for name in (avatar.shown, avatar.username)
    }
    close = [each.username for each in best_matches(who, starting) + starting]
    close += [by_look[each] for each in difflib.get_close_matches(look(who), by_look, n=5)]
    return list(dict.fromkeys(filter(None, close)))[:5]


def find_system(name: str, tx: Transaction | None = None) -> AnySystem:
    """Among the realm's systems, or with no `tx` among the built-in ones."""
    return catalogue.named(catalogue.systems(tx) if tx else catalogue.built_in(), name)


def find_region(tx: Transaction, name: str) -> Region:
    if region := directory.region(tx, clean(name)):
        return region
    regions = {region.name: region for region in directory.regions(tx)}
    known = list(regions)
    if len(matches := alike(clean(name), known)) == 1:
        return regions[matches[0]]
    if matches:
        choices = listing(matches, "or")
        raise Refusal("ambiguous_name", f"'{clip(clean(name), 64)}' could be {choices}. Say which.")
    hint = f"Known regions: {', '.join(known)}." if known else "No HUD or announcer has called yet."
    raise NotFound(
        "unknown_region", f"No region is called '{clip(clean(name), 64)}'. {hint}", known
    )
