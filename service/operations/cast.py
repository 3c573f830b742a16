"""Choosing among an avatar's characters, and making, renaming and removing them.

The events are kept from local chat and from public pages, because they name two characters of one
player.
"""

from typing import Any

from engine import cast, pacing
from engine.names import look
from engine.phrases import count, listing
from engine.refusal import NotFound, Refusal
from engine.state import Avatar, Benched
from engine.table import AnyTable
from service.play import character_names
from service.play.action import Action
from service.play.system import AnySystem
from service.text import clean, clip
from service.text.names import Candidate, best_matches

Member = Benched[Any]


def called(avatar: Avatar, member: Member) -> str:
    return avatar.called(member.name).shown


def find(table: AnyTable, avatar: Avatar, text: str, whole: bool = True) -> Member:
    """By name or by number. With `whole` off, the start of a name will do."""
    members, text = cast.everyone(table.character(avatar.key)), clean(text).strip("'")
    wanted = look(text.removeprefix("#"))
    matches = [each for each in members if wanted == str(each.number)]
    matches = matches or [each for each in members if wanted == look(each.name or "unnamed")]
    matches = matches or [each for each in members if wanted == look(called(avatar, each))]
    if not (matches or whole):
        names = [Candidate(str(each.number), called(avatar, each), "") for each in members]
        numbers = [each.id for each in best_matches(text, names)]
        matches = [each for each in members if str(each.number) in numbers]
    if len(matches) == 1:
        return matches[0]
    choices = [each.name or f"#{each.number}" for each in matches or members]
    if matches:
        problem = f"'{clip(text, 40)}' could be {listing(choices, 'or')}. Say which."
        raise Refusal("ambiguous_name", problem)
    problem = f"There is no character '{clip(text, 40)}'. Use {listing(choices, 'or')}."
    raise NotFound("unknown_character", problem, choices)


def require_room(action: Action, system: AnySystem, table: AnyTable, key: str) -> None:
    members, most = cast.everyone(table.character(key)), system.most_characters(action.realm)
    if len(members) >= most:
        dead = any(cast.is_dead(table, each) for each in members)
        raise Refusal(
            "too_many_characters",
            f"A player has at most {count(most, 'character')} in {system.title} here."
            + " The dead keep their place until staff release it." * dead,
        )


def record(action: Action, table: AnyTable, key: str, kind: str, text: str, *names: str) -> None:
    """Log a change and tell the player. By `names`, an erasure finds names that are long gone."""
    actor = action.avatar.key if action.avatar else None
    event = table.emit(kind, actor, key, audience=[key], names=list(filter(None, names)))
    event.text = text
    character_names.copy_to_avatar(action.tx, table.ruleset.name, key, table.character(key))


def rename(action: Action, system: AnySystem, avatar: Avatar, number: int, text: str) -> str:
    table, key, name = action.table(system), avatar.key, character_names.read_name(text)
    character_names.require_distinct(table.character(key), name, number)
    with cast.visiting(table, key, number) as character:
        was = character.name
        if character.fight:
            raise Refusal("busy", "That character is in a fight. Rename them after it.")
        if name == was:
            return name
        character_names.claim(action.tx, system.name, key, name, by_staff=bool(action.staff))
        character.name = name
    told = f"{avatar.called(was).shown} is now called {name}."
    record(action, table, key, "character_renamed", told, was, name)
    return name


def remove(action: Action, system: AnySystem, avatar: Avatar, member: Member) -> str:
    """Delete a character, whatever state it is in, and say what was done."""
    key, table = avatar.key, action.table(system)
    character = table.character(key)
    was_active = member.number == character.number
    if was_active:
        if fight := table.fight_of(key):
            table.sit(fight)
            pacing.remove(table, key)
        character.fight = character.forfeit_to = None
    cast.remove(table, key, member.number)
    text = f"{called(avatar, member)} is deleted{' by staff' * bool(action.staff)}."
    if was_active:
        text += f" Now playing: {character.name or 'an unnamed character'}."
    record(action, table, key, "character_deleted", text, member.name)
    return text
