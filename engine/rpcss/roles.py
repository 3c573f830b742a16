"""The names of the roles, and how people write them."""

import re

from engine.phrases import listing
from engine.refusal import Refusal

FOUNDLING = "foundling"
COMMONERS = (FOUNDLING, "slave", "servant")
TRACKS = ("warlord", "coin-master", "spy-master", "diplomat")
POSTS = tuple(f"{rank}-{track}" for rank in ("agent", "head") for track in TRACKS)
ROLES = (*COMMONERS, *POSTS)


def track_of(role: str) -> str | None:
    """None for a role that is no post."""
    return role.partition("-")[2] or None


def is_head(role: str) -> bool:
    return role.startswith("head-")


def is_agent(role: str) -> bool:
    return role.startswith("agent-")


def title(role: str) -> str:
    """A role or a track as the rulebook writes it, such as `Agent to Coin Master`."""
    return role.replace("-", " ").title().replace("Agent", "Agent to")


def _letters(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.casefold())
    return "".join(word for word in words if word not in ("to", "of", "the"))


# The rulebook's table spells it "Servent".
_ROLE_SPELLINGS = {_letters(role): role for role in ROLES} | {"servent": "servant"}
_TRACK_SPELLINGS = {_letters(track): track for track in TRACKS}


def read_role(text: str) -> str | None:
    return _ROLE_SPELLINGS.get(_letters(text))


def read_track(text: str) -> str:
    if track := _TRACK_SPELLINGS.get(_letters(text)):
        return track
    raise Refusal("bad_track", f"A track is {listing(TRACKS, 'or')}.")
