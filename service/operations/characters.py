"""Reading, editing and resetting one character, and settling their forfeit."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from engine import cast, order, pacing
from engine.names import look
from engine.refusal import NotFound, Refusal
from engine.state import Avatar
from engine.table import AnyTable
from service import catalogue
from service.operations import cast as members
from service.operations import sheet_edits
from service.play.action import Action
from service.play.fight_commands import allowed
from service.play.system import AnySystem
from service.store import layout
from service.text import username_of


def systems_of(action: Action, avatar: Avatar) -> list[AnySystem]:
    return [
        system
        for system in catalogue.systems(action.tx).values()
        if action.world(system).character(avatar.key)
    ]


def _require_character(action: Action, system: AnySystem, avatar: Avatar) -> None:
    if action.world(system).character(avatar.key) is None:
        played = [other.name for other in systems_of(action, avatar)]
        raise NotFound(
            "no_character",
            f"{avatar.shown} has no {system.name} character. "
            f"They have: {', '.join(played) or 'none'}.",
            played,
        )


@contextmanager
def at(action: Action, system: AnySystem, avatar: Avatar, number: int = 0) -> Iterator[AnyTable]:
    """A table about one of an avatar's characters: with no number, the active one."""
    _require_character(action, system, avatar)
    table = action.table(system)
    active = table.character(avatar.key).number
    with cast.visiting(table, avatar.key, number or active):
        if fight := table.fight_of(avatar.key):
            table.sit(fight)
        yield table


def find(action: Action, system: AnySystem, avatar: Avatar, name: str) -> members.Member:
    _require_character(action, system, avatar)
    return members.find(action.table(system), avatar, name)


def meant(action: Action, system: AnySystem, avatar: Avatar, who: str, name: str = "") -> int:
    """The number of the character called `name`, else of one called `who`, else the active one."""
    _require_character(action, system, avatar)
    if name:
        return find(action, system, avatar, name).number
    character = action.table(system).character(avatar.key)
    others = character.others if username_of(who) != avatar.username else []
    named = [other.number for other in others if other.name and look(other.name) == look(who)]
    return named[0] if named else character.number


def view(table: AnyTable, system: AnySystem, avatar: Avatar) -> dict[str, Any]:
    character = table.character(avatar.key)
    return {
        "key": avatar.key,
        "username": avatar.username,
        "name": avatar.called(character.name).shown,
        "region": avatar.region,
        "banned": avatar.banned,
        "system": system.name,
        "fight": character.fight,
        "afk": character.afk_until > table.now,
        "forfeit_to": character.forfeit_to,
        "character": character.name,
        "number": character.number,
        "active": avatar.key not in table.visited,
        "xp": character.xp,
        **system.sheet_view(table, avatar.key),
    }


def show(action: Action, system: AnySystem, avatar: Avatar, number: int = 0) -> dict[str, Any]:
    with at(action, system, avatar, number) as table:
        return view(table, system, avatar)


def show_everyone(action: Action, system: AnySystem, avatar: Avatar) -> list[dict[str, Any]]:
    everyone = cast.everyone(action.table(system).character(avatar.key))
    return [show(action, system, avatar, each.number) for each in everyone]


def as_played(action: Action, system: AnySystem, avatar: Avatar, number: int = 0) -> AnySystem:
    """The system to read an edit of this character with."""
    with at(action, system, avatar, number) as table:
        return system.as_played(table)


def edit(
    action: Action, system: AnySystem, avatar: Avatar, changes: dict[str, Any], number: int = 0
) -> dict[str, Any]:
    """Apply what `sheet_edits.read` has loaded, making the character if need be."""
    action.world(system).ensure_character(avatar.key)
    with at(action, system, avatar, number) as table:
        change(table, system, avatar.key, changes)
        return view(table, system, avatar)


def require_in_version(table: AnyTable, system: AnySystem, key: str, names: Iterable[str]) -> None:
    """Refuse a field that is newer than the rules of this character's fight."""
    if system.as_played(table) is system:
        return
    sheet = system.sheet_view(table, key)
    if missing := [name for name in names if name not in sheet]:
        raise Refusal(
            "busy",
            f"{table.name(key)} is in a fight that keeps an earlier version of the rules, which "
            f"has no {sheet_edits.label(system, missing[0])}. Set it after the fight.",
        )


def change(table: AnyTable, system: AnySystem, key: str, changes: dict[str, Any]) -> None:
    before, earlier = system.sheet_view(table, key), len(table.events)
    played = system.as_played(table)
    require_in_version(table, system, key, changes)
    changes = sheet_edits.apply(played, table, key, changes)
    after = system.sheet_view(table, key)
    changed = {name: value for name, value in after.items() if value != before.get(name)}
    if changed or table.events[earlier:]:
        said = {name: value for name, value in changed.items() if name in changes} or changes
        text = sheet_edits.in_words(played, said, before)
        # The edit is told before its consequences, which the system has emitted already.
        table.emit("edit", None, key, changes=text, before={n: before.get(n) for n in changed})
        table.events.insert(earlier, table.events.pop())
    fight = table.fight
    fighter = fight.fighter(key) if fight and fight.phase in ("active", "paused") else None
    if fighter and fighter.state == "standing" and system.ruleset.is_beaten(table, key):
        order.take_out(table, fighter, "defeated")
    # Someone who waits to fight was checked only when they asked to.
    waits = fight and not fighter and key != fight.judge and system.ruleset.takes_turns
    if waits and not allowed(partial(system.ruleset.check_fit, table, key)):
        pacing.remove(table, key)


def reset(action: Action, system: AnySystem, avatar: Avatar, number: int = 0) -> dict[str, Any]:
    """Full health, no wounds or effects, out of any fight. Level, role and stats stay."""
    table = reset_table(action, system, avatar, number)
    with cast.visiting(table, avatar.key, number or table.character(avatar.key).number):
        return view(table, system, avatar)


def reset_table(action: Action, system: AnySystem, avatar: Avatar, number: int = 0) -> AnyTable:
    """Do a `reset`, and give the table that holds its events."""
    with at(action, system, avatar, number) as table:
        character = table.character(avatar.key)
        table.emit("reset", None, avatar.key)
        if table.fight:
            pacing.remove(table, avatar.key)
        character.fight, character.forfeit_to = None, None
        system.ruleset.reset(table, character)
        return table


def reset_everywhere(action: Action, avatar: Avatar) -> list[dict[str, Any]]:
    return [reset(action, system, avatar) for system in systems_of(action, avatar)]


def settle_forfeit(
    action: Action, system: AnySystem, avatar: Avatar, confirm: bool = True
) -> dict[str, Any]:
    """Allow the lasting harm that a forfeit has been holding back, or waive it."""
    _require_character(action, system, avatar)
    table = action.table_of(system, avatar.key)
    character = table.character(avatar.key)
    winner = character.forfeit_to
    if winner is None:
        raise Refusal("no_forfeit", f"{avatar.shown} has no forfeit waiting for staff.")
    with cast.as_winner(table, winner, character.forfeit_number):
        event = table.emit("forfeit_confirmed" if confirm else "forfeit_waived", winner, avatar.key)
        verb = "confirm" if confirm else "waive"
        event.text = f"Staff {verb} {table.name(avatar.key)}'s forfeit to {table.name(winner)}."
        if confirm:
            system.ruleset.on_forfeit_confirmed(table, avatar.key, winner)
    character.forfeit_to, character.forfeit_number = None, 0
    return view(table, system, avatar)


def tell(action: Action, key: str, text: str) -> None:
    """Mail a line to each of an avatar's characters."""
    for system in catalogue.systems(action.tx).values():
        if action.tx.raw(layout.characters(system.name), key):
            action.mail(system, key, text)
