"""Seeing fights, and stepping in."""

import re
from typing import Any

import msgspec

from engine import entering, order, pacing, scenes
from engine.phrases import listing
from engine.refusal import NotFound, Refusal
from engine.state import Document, Fight, Fighter
from engine.table import AnyTable
from service import catalogue
from service.operations import preview
from service.operations.house_rules import ignored_rules
from service.operations.lookup import find_avatar, find_region, find_system
from service.play.action import Action
from service.play.system import AnySystem
from service.store import layout
from service.store.codec import decode
from service.store.transaction import Transaction
from service.store.world import fight_type, stored_fights
from service.text import clean, clip, fold, mentions_as_keys
from service.text.names import Candidate, Fit, best_matches, fits

FIGHT_ID = re.compile(r"[0-9a-f]{20}")


class FightHead(Document):
    """What can be read of a fight before its system is known."""

    id: str
    system: str
    region: str


def under_way(tx: Transaction, system: str = "", region: str = "") -> list[dict[str, Any]]:
    """The fights, challenges and scenes that are not over, the latest to move first.

    Those of a system that is not loaded are left out: nobody can play them until it is back.
    """
    systems = catalogue.systems(tx)
    system = find_system(system, tx).name if system else ""
    region = fold(find_region(tx, region).name) if region else ""
    found = []
    for fight_id, raw in stored_fights(tx):
        head = decode(raw, FightHead)
        wanted = system in ("", head.system) and region in ("", fold(head.region))
        if wanted and head.system in systems:
            table = preview.of_fight(tx, systems[head.system], fight_id)
            if table.fight and table.fight.phase != "over":
                found.append(_view(systems[head.system], table, table.fight))
    return sorted(found, key=lambda fight: (-fight["last_active"], fight["id"]))


def show(tx: Transaction, name: str) -> dict[str, Any]:
    """One fight, under way or over, with the state that its system keeps."""
    system, fight_id = find_fight(tx, name)
    ended = tx.peek(layout.ARCHIVE, fight_id, fight_type(system.ruleset))
    table = preview.table(tx, system, ended) if ended else preview.of_fight(tx, system, fight_id)
    fight = table.fight or table.require_fight()
    rules = msgspec.json.decode(fight.rules)
    return _view(system, table, fight) | {
        "rules": rules,
        "ignored_rules": ignored_rules.in_rules(rules),
        "state": msgspec.to_builtins(fight.state),
    }


def _head(tx: Transaction, name: str) -> FightHead | None:
    """The fight with this id. None if the name is not shaped like an id."""
    fight_id = name.strip().lower()
    if not FIGHT_ID.fullmatch(fight_id):
        return None
    for collection in (layout.FIGHTS, layout.ARCHIVE):
        if raw := tx.raw(collection, fight_id):
            return decode(raw, FightHead)
    raise NotFound("unknown_fight", f"There is no fight {fight_id}. List those under way.")


def find_fight_id(tx: Transaction, name: str) -> str:
    """Like `find_fight`, for reading the log, which does not need the fight's system."""
    head = _head(tx, name)
    return head.id if head else find_fight(tx, name)[1]


def find_fight(tx: Transaction, name: str) -> tuple[AnySystem, str]:
    """The system and id of a fight, named by its id or by anyone who is in it."""
    systems = catalogue.systems(tx)
    if head := _head(tx, name):
        if head.system not in systems:
            problem = f"That fight is kept, but its system, {head.system}, is not loaded."
            raise NotFound("unknown_system", problem)
        return systems[head.system], head.id
    avatar = find_avatar(tx, name)
    found = [
        (system, fight.id)
        for system in systems.values()
        if tx.raw(layout.characters(system.name), avatar.key)
        and (fight := preview.of_character(tx, system, avatar.key).fight)
    ]
    if not found:
        raise NotFound("unknown_fight", f"{avatar.shown} is not in a fight.")
    if len(found) > 1:
        ids = listing([f"{each} ({system.name})" for system, each in found], "or")
        raise Refusal("ambiguous_name", f"{avatar.shown} is in several fights. Use an id: {ids}.")
    return found[0]


def skip(action: Action, name: str) -> dict[str, Any]:
    """Move the turn on, with no wait and no mark against the fighter."""
    system, table, fight = _sit(action, name)
    pacing.pass_over(table)
    return _view(system, table, fight)


def remove(action: Action, name: str, who: str) -> dict[str, Any]:
    """Take out a player or an NPC, with no harm done. Removing the judge ends the scene."""
    system, table, fight = _sit(action, name)
    key = _participant(table, fight, who)
    if fight.phase == "challenge" or entering.request_of(fight, key):
        # Otherwise the line would read as if they had backed out themselves.
        table.emit("remove", None, key)
    pacing.remove(table, key)
    return _view(system, table, fight)


def end(action: Action, name: str) -> dict[str, Any]:
    """End a fight with no winner. Sheets stay as they are."""
    system, table, fight = _sit(action, name)
    attending = fight.attending()
    order.finish(table, "staff")
    # The event has no actor or target. This files it under each of them, for the log and undo.
    table.events[-1].facts["affected"] = attending
    return _view(system, table, fight)


def hand_over(action: Action, name: str, to: str) -> dict[str, Any]:
    """Give a scene to another GM, without asking either. Unless they are listed, it is practice."""
    system, table, fight = _sit(action, name)
    key = find_avatar(action.tx, to).key
    action.world(system).ensure_character(key)
    scenes.hand_over(table, key, action.realm.trusts(key), by_staff=True)
    return _view(system, table, fight)


def _sit(action: Action, name: str) -> tuple[AnySystem, AnyTable, Fight[Any]]:
    system, fight_id = find_fight(action.tx, name)
    table = action.table(system)
    fight = table.world.fight(fight_id)
    if fight is None:
        raise Refusal("fight_over", "That fight is over. To reopen it, undo its last action.")
    return system, table, table.sit(fight)


def _participant(table: AnyTable, fight: Fight[Any], who: str) -> str:
    present = [Candidate.of(table.avatar(key)) for key in fight.attending()]
    present += [Candidate.of(fighter) for fighter in fight.standing() if fighter.npc]
    who = mentions_as_keys(clean(who))
    matches = best_matches(who, present)
    if len(matches) == 1 and fits(who, matches, Fit.NAME):
        return matches[0].id
    choices = [c.username or c.id for c in matches or present]
    problem = f"'{clip(who, 40)}' names no one fighter here. Use {listing(choices, 'or')}."
    raise NotFound("unknown_fighter", problem, choices)


def _view(system: AnySystem, table: AnyTable, fight: Fight[Any]) -> dict[str, Any]:
    return {
        "id": fight.id,
        "system": fight.system,
        "region": fight.region,
        "title": fight.title,
        "phase": fight.phase,
        "round": fight.round,
        "turn": fight.turn,
        "turn_started": fight.turn_started,
        "opened": fight.opened,
        "last_active": fight.last_active,
        "judge": fight.judge,
        "practice": fight.practice,
        "winners": fight.winners,
        "fighters": [_fighter(system, table, fight, fighter) for fighter in fight.fighters],
        "asking_to_join": [request.fighter.id for request in fight.requests],
    }


def _fighter(
    system: AnySystem, table: AnyTable, fight: Fight[Any], fighter: Fighter
) -> dict[str, Any]:
    # Once someone has left, their sheet no longer describes this fight, and may have been erased.
    here = fight.phase != "over" and fighter.state in ("standing", "invited")
    return {
        "id": fighter.id,
        "name": fighter.name,
        "username": fighter.username,
        "side": fighter.side,
        "state": fighter.state,
        "npc": fighter.npc,
        "away": fighter.away,
        "health": system.health(table, fighter.id) if here else None,
    }
