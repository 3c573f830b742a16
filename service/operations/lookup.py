"""Finding what staff have named. Unlike players' names, these must be exact."""

import difflib

from engine.phrases import listing
from engine.refusal import Refusal
from engine.state import Avatar
from service.operations import NotFound
from service.store import directory
from service.store.directory import Region
from service.store.transaction import Transaction
from service.systems import SYSTEMS
from service.systems.base import AnySystem
from service.text import clean, clip, is_key, username_of


def find_avatar(tx: Transaction, who: str) -> Avatar:
    """By key, `bob.smith`, `Bob Smith`, `bob`, `bob.resident` or `Bob Resident`."""
    who = clip(clean(who), 100)
    username = username_of(who)
    if is_key(username):
        found = directory.avatars(tx, [username])
    else:
        found = directory.with_username(tx, username) if username else []
    if len(found) > 1:
        keys = listing([avatar.key for avatar in found], "or")
        raise Refusal(
            "ambiguous_name", f"Several avatars have been called {who}. Use a key: {keys}."
        )
    if found:
        return found[0]
    close = _near_matches(tx, who)
    hint = f"Did you mean {listing(close, 'or')}?" if close else "Have they worn a HUD yet?"
    raise NotFound("unknown_avatar", f"Nobody here is called '{who}'. {hint}", close)


def _near_matches(tx: Transaction, who: str) -> list[str]:
    if not who:
        return []
    starting = [avatar.username for avatar in directory.with_name_starting(tx, who)]
    pool = {
        avatar.username
        for length in (1, 2, 4)
        for avatar in directory.with_name_starting(tx, who[:length])
    }
    alike = difflib.get_close_matches(username_of(who), pool, n=5)
    return list(dict.fromkeys(filter(None, starting + alike)))[:5]


def find_system(name: str) -> AnySystem:
    if system := SYSTEMS.get(name.strip().lower()):
        return system
    raise NotFound(
        "unknown_system",
        f"There is no system '{clip(clean(name), 40)}'. Use {listing(SYSTEMS, 'or')}.",
        list(SYSTEMS),
    )


def find_region(tx: Transaction, name: str) -> Region:
    if region := directory.region(tx, clean(name)):
        return region
    known = [region.name for region in directory.regions(tx)]
    hint = f"Known regions: {', '.join(known)}." if known else "No HUD or announcer has called yet."
    raise NotFound(
        "unknown_region", f"No region is called '{clip(clean(name), 64)}'. {hint}", known
    )
