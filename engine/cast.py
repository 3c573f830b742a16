"""An avatar's characters in one system: making, switching and removing them, and their XP.

All of them live in one document, so a switch is one change and nothing else has to move. Moves see
only the active one. What belongs to the avatar, such as being AFK, stays where it is.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from engine import entering
from engine.refusal import Refusal
from engine.state import Benched, Character
from engine.table import AnyTable

MAX_CHARACTERS = 20
MAX_XP = 999_999_999


def everyone(character: Character[Any]) -> list[Benched[Any]]:
    """The active character and the others, oldest first."""
    return sorted([_benched(character), *character.others], key=lambda each: each.number)


def names(character: Character[Any]) -> list[str]:
    """As `Avatar.characters` keeps them."""
    return [character.name, *(other.name for other in character.others)]


def _benched(character: Character[Any]) -> Benched[Any]:
    return Benched(character.number, character.name, character.sheet, character.xp)


def _exchange(character: Character[Any], number: int) -> None:
    members = everyone(character)
    chosen = next(each for each in members if each.number == number)
    character.others = [each for each in members if each is not chosen]
    character.number, character.name = chosen.number, chosen.name
    character.sheet, character.xp = chosen.sheet, chosen.xp


@contextmanager
def visiting(table: AnyTable, key: str, number: int) -> Iterator[Character[Any]]:
    """Treat any of an avatar's characters as the active one for a while.

    The table goes on calling the avatar by a benched character's name, for the sake of its events.
    """
    character = table.character(key)
    if number == character.number:
        yield character
        return
    active, fight, forfeit_to = character.number, character.fight, character.forfeit_to
    _exchange(character, number)
    character.fight = character.forfeit_to = None
    table.visited[key] = number, character.name
    table.ruleset.refresh(character, table.rules, table.now)
    try:
        yield character
    finally:
        _exchange(character, active)
        character.fight, character.forfeit_to = fight, forfeit_to


def hold_forfeit(table: AnyTable, loser: str, winner: str) -> None:
    """Keep a forfeit for staff. The winner is free to play someone else meanwhile."""
    character, theirs = table.character(loser), table.world.character(winner)
    character.forfeit_to, character.forfeit_number = winner, theirs.number if theirs else 0


@contextmanager
def as_winner(table: AnyTable, winner: str, number: int) -> Iterator[None]:
    """Visit the character who won a forfeit. If they were deleted, a blank one stands in."""
    character = table.world.character(winner)
    if character is None or not number:
        yield
        return
    deleted = number not in [each.number for each in everyone(character)]
    if deleted:
        character.others.append(Benched(number, "", table.ruleset.new_sheet(table.rules)))
    try:
        with visiting(table, winner, number):
            yield
    finally:
        if deleted:
            character.others = [other for other in character.others if other.number != number]


def is_dead(table: AnyTable, member: Benched[Any]) -> bool:
    return table.ruleset.is_dead(Character(avatar="", sheet=member.sheet))


def require_settled(table: AnyTable, key: str) -> None:
    """Refuse while anything is open that concerns the active character by name or by sheet."""
    entering.require_free(table, key)
    character = table.character(key)
    if character.forfeit_to:
        raise Refusal("busy", "Your forfeit waits for staff. Ask them to settle it first.")
    if problem := table.ruleset.unsettled(table, key):
        raise Refusal("busy", problem)
    # The end of a fight may still touch the sheets of those who are out of it.
    last = table.world.fight(character.last_fight) if character.last_fight else None
    fighter = last.fighter(key) if last and last.phase != "over" else None
    if fighter and fighter.state != "removed" and not table.ruleset.is_dead(character):
        raise Refusal("busy", "The fight that you were in is still going on. Wait for its end.")


def add(table: AnyTable, key: str, name: str) -> int:
    """Put a new character on the bench, and return its number."""
    character = table.character(key)
    character.made += 1
    character.others.append(Benched(character.made, name, table.ruleset.new_sheet(table.rules)))
    return character.made


def activate(table: AnyTable, key: str, number: int) -> None:
    character = table.character(key)
    left = character.sheet
    _exchange(character, number)
    character.last_fight = None
    table.ruleset.refresh(character, table.rules, table.now)
    table.ruleset.on_switch(table, key, left)


def remove(table: AnyTable, key: str, number: int) -> None:
    """Delete a character. The oldest living one takes an active one's place, or else a blank."""
    with visiting(table, key, number):
        table.ruleset.on_erase(table, key)
    character = table.character(key)
    if number == character.number:
        living = [other.number for other in character.others if not is_dead(table, other)]
        activate(table, key, living[0] if living else add(table, key, ""))
    character.others = [other for other in character.others if other.number != number]


def give_xp(table: AnyTable, key: str, amount: int) -> int:
    """Add to the active character's XP, or take from it, and return the total."""
    character = table.character(key)
    if not 0 <= character.xp + amount <= MAX_XP:
        raise Refusal(
            "bad_value",
            f"{table.name(key)} has {character.xp:,} XP, and it must stay from 0 to {MAX_XP:,}.",
        )
    character.xp += amount
    table.ruleset.refresh(character, table.rules, table.now)
    return character.xp
