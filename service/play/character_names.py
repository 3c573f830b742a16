"""What a character may be called, and keeping the avatar's copy of the names up to date."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec import structs

from engine import cast
from engine.names import guises, look, plain
from engine.refusal import Refusal
from engine.state import Avatar, Character
from service.store import directory, layout
from service.store.transaction import Transaction
from service.text import MAX_NAME, clean, clip, username_of

# Words that stand for someone, in commands or in the referee's own lines.
_RESERVED = frozenset(
    {"me", "myself", "you", "all", "everyone", "someone", "nobody", "none", "unnamed", "scene"}
    | {"staff", "admin", "gm", "gamemaster", "judge", "referee", "server", "knucklebone"}
)
# Lines put a username in brackets, a receipt after # and a speaker before a colon.
_OUR_PUNCTUATION = re.compile(r"[()（）#＃]|\w[:：] ")


def read_name(text: str) -> str:
    """A name that was typed for a character, or a refusal that says what is wrong with it."""
    name = clean(text)
    if len(name) > 2 and name[0] == name[-1] == "'":
        name = clean(name[1:-1])
    if not re.search("[a-z]", plain(name)):
        problem = "A character's name needs a letter in it."
    elif len(name) > MAX_NAME:
        problem = f"A character's name has at most {MAX_NAME} letters, and that has {len(name)}."
    elif _OUR_PUNCTUATION.search(name):
        problem = "A character's name cannot hold brackets, a # or a colon."
    elif guises(name) & _RESERVED:
        problem = f"'{name}' already means something in commands and results."
    else:
        return name
    raise Refusal("bad_name", f"{problem} Choose another.")


class Register:
    """The names that some avatars go by, for checking a new one against."""

    def __init__(self, avatars: Iterable[Avatar] = ()) -> None:
        self._owners: dict[str, dict[str, str]] = defaultdict(dict)
        self._real_keys: dict[str, str] = {}
        for avatar in avatars:
            self.add(avatar.key, avatar.username, "username")
            for name in avatar.character_names():
                self.add(avatar.key, name)

    def add(self, key: str, name: str, what: str = "character") -> None:
        for guise in guises(name) if name else ():
            self._owners[guise][key] = what

    def same_player(self, stand_in: str, key: str) -> None:
        self._real_keys[stand_in] = key

    def taken_as(self, key: str, name: str) -> str:
        """What of another player's this name could pass for: "username", "character" or ""."""
        for guise in guises(name) | {look(username_of(name))}:
            for owner, what in self._owners.get(guise, {}).items():
                if key not in (owner, self._real_keys.get(owner)):
                    return what
        return ""

    def require_free(self, key: str, name: str) -> None:
        # It does not say whose, which would tie a character to its player.
        if what := self.taken_as(key, name):
            raise Refusal(
                "name_taken", f"'{name}' could pass for another player's {what}. Choose another."
            )


def claim(tx: Transaction, system: str, key: str, name: str, by_staff: bool = False) -> None:
    """Refuse a name that could pass for another player's, even one taken at this very moment."""
    directory.hold_names(tx)
    rivals = directory.possible_namesakes(tx, name)
    register = Register(rivals)
    for rival in () if by_staff else rivals:
        if rival.playing(system) is rival:
            # Their character has no name of its own, so it goes by their display name.
            register.add(rival.key, rival.name)
    register.require_free(key, name)
    mark_namesakes(tx, {name: key})


def mark_namesakes(tx: Transaction, players: dict[str, str]) -> None:
    """Characters have got these names, so others whose display name is one show their username."""
    given = Register()
    for name, key in players.items():
        given.add(key, name)
    for rival in directory.displayed_as(tx, players):
        copies = not rival.namesake and given.taken_as(rival.key, rival.name)
        if copies and (stored := tx.get(layout.AVATARS, rival.key, Avatar)):
            stored.namesake = True


def require_distinct(character: Character[Any], name: str, number: int | None = None) -> None:
    """Refuse a name that one of the same player's characters has, other than `number`."""
    for each in cast.everyone(character):
        if each.number != number and each.name and look(each.name) == look(name):
            problem = f"This player has a character called {clip(each.name, 100)} already."
            raise Refusal("name_taken", f"{problem} Choose another name.")


def is_namesake(tx: Transaction, avatar: Avatar) -> bool:
    """Whether their display name could pass for another player's character."""
    rivals = directory.with_character_like(tx, [avatar.name])
    return Register(rivals).taken_as(avatar.key, avatar.name) == "character"


def copy_to_avatar(tx: Transaction, system: str, key: str, to: Character[Any] | None) -> None:
    """Call this after any change to which characters an avatar has, or to their names."""
    names = cast.names(to) if to else []
    names = names if any(names) else []
    known = tx.peek(layout.AVATARS, key, Avatar)
    if known is None or known.characters.get(system, []) == names:
        return
    if avatar := tx.get(layout.AVATARS, key, Avatar):
        before = structs.replace(avatar)
        changed = avatar.characters | {system: names}
        avatar.characters = {name: held for name, held in changed.items() if held}
        directory.reindex(tx, before, avatar)
