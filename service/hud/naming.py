"""Working out whom a player means."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.phrases import listing
from engine.refusal import Refusal
from engine.state import Avatar, Fighter
from service.text import clip, fold, username_of


class Candidate(NamedTuple):
    id: str
    name: str
    username: str

    @classmethod
    def of(cls, someone: Avatar | Fighter) -> "Candidate":
        if isinstance(someone, Avatar):
            return cls(someone.key, someone.shown, someone.username)
        return cls(someone.id, someone.name, someone.username)


def best_matches(text: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those who match most exactly. A username beats a display name, which anyone can copy."""
    wanted, username = fold(text), username_of(text)
    tests: tuple[Callable[[Candidate], bool], ...] = (
        lambda c: c.id == wanted,
        lambda c: bool(c.username) and c.username == username,
        lambda c: fold(c.name) == wanted,
        lambda c: fold(c.name).startswith(wanted) or c.username.startswith(username or wanted),
        lambda c: any(word.startswith(wanted) for word in fold(c.name).split()),
    )
    for test in tests:
        if matches := list({c.id: c for c in candidates if test(c)}.values()):
            return matches
    return []


def the_one(text: str, matches: Sequence[Candidate]) -> str:
    if len(matches) == 1:
        return matches[0].id
    if not matches:
        raise Refusal(
            "unknown_name",
            f"I know nobody called '{clip(text, 40)}'. Check the name. Do they wear the HUD?",
        )
    names = [c.username or c.name for c in matches[:6]] + ["others"] * (len(matches) > 6)
    raise Refusal(
        "ambiguous_name", f"'{clip(text, 40)}' could be {listing(names, 'or')}. Type more of it."
    )
