"""Opening, joining and closing a mission, its factions, and their secret orders."""

from typing import Any

from engine import entering, order, pacing, scenes
from engine.entering import require_free as require_free
from engine.march import casualties, forces, phases
from engine.march.pieces import (
    Piece,
    factions_of,
    in_play,
    issue_ammo,
    mission_of,
    require_gm,
    soldier_of,
)
from engine.march.rules import MAX_FACTIONS
from engine.march.shapes import ENEMY, TANKS
from engine.march.state import Faction, MarchTable, Mission, Unit
from engine.names import look
from engine.phrases import duration
from engine.refusal import Refusal
from engine.state import Fight


def open_mission(table: MarchTable, key: str, title: str, trusted: bool) -> None:
    scenes.open_scene(table, key, title, trusted)


def name_factions(table: MarchTable, key: str, names: list[str]) -> None:
    """Replace the list of factions. One that has taken the field has to stay on it."""
    fight = require_gm(table, key)
    mission = fight.state
    known = {look(name): name for name in mission.factions}
    wanted = list({look(name): known.get(look(name), name) for name in names}.values())
    if ENEMY in wanted:
        raise Refusal("bad_name", f"{ENEMY} is the name for NPCs of no faction. Pick another.")
    if not 1 <= len(wanted) <= MAX_FACTIONS:
        raise Refusal("bad_number", f"A mission has from 1 to {MAX_FACTIONS} factions.")
    used = [*mission.order, *(f.side for f in fight.fighters if not _may_return(fight, f.id))]
    if dropped := [side for side in used if side not in (*wanted, ENEMY)]:
        raise Refusal("faction_in_use", f"{dropped[0]} has taken the field. Keep it in the list.")
    mission.factions = {name: mission.factions.get(name, Faction()) for name in (*wanted, ENEMY)}
    mission.named = True
    table.emit("factions", key, factions=wanted)


def obvious_faction(table: MarchTable) -> str | None:
    """Where a newcomer who names no faction goes, unless there is a real choice."""
    factions, fielded = factions_of(table), phases.fielded(table)
    undivided = not mission_of(table).named and fielded in ([], factions[:1])
    return factions[0] if undivided or len(factions) == 1 else None


def _may_return(fight: Fight[Mission], who: str) -> bool:
    return who in fight.state.units and fight.state.units[who].may_return


def require_can_join(table: MarchTable, key: str, side: str) -> None:
    """Refuse unless this avatar may join the table's mission on this side."""
    require_free(table, key)
    fight = order.require_present(table, key)
    table.ruleset.check_fit(table, key)
    if fight.state.locked:
        raise Refusal("locked", f"The mission is locked. Ask {table.name(fight.judge)}.")
    if before := fight.fighter(key):
        if not _may_return(fight, key):
            raise Refusal(
                "no_rejoin", "You are out of that mission and cannot rejoin. Join another."
            )
        knows = fight.state.units[key].briefed and before.side in fight.state.factions
        if knows and side != before.side:
            raise Refusal("no_rejoin", f"You have read the orders of {before.side}. Join them.")
    if sum(piece.is_soldier for piece in in_play(table)) >= table.common.max_fighters:
        raise Refusal("fight_full", f"A mission holds at most {table.common.max_fighters} players.")
    forces.require_listable(table)


def join(table: MarchTable, key: str, fight: Fight[Mission], side: str) -> None:
    table.sit(fight)
    require_can_join(table, key, side)
    sheet, before = table.sheet(key), fight.state.units.get(key)
    sheet.hp = sheet.max_hp = table.rules.soldier_hp
    fighter = entering.enlist(table, key, side)
    fight.fighters = [*(other for other in fight.fighters if other.id != key), fighter]
    unit = Unit(table.rules.kit_name(sheet.kit), issued=before.issued if before else {})
    fight.state.units[key] = unit
    soldier = Piece(table, fighter, unit)
    rolls = issue_ammo(soldier)
    facts = {"faction": side, "kit": unit.kind, "ammo": dict(unit.ammo), "practice": fight.practice}
    table.emit("join", key, None, rolls, None, **facts)
    _brief(table, side, [soldier])
    phases.move_on(table)


def _own_soldier(table: MarchTable, key: str) -> Piece:
    if table.require_fight().judge == key:
        raise Refusal("not_a_fighter", "You are the GM. To be done, say: mission close")
    return soldier_of(table, key)


def _require_not_pinned(soldier: Piece) -> None:
    """A soldier who is down may not walk away, or nobody would ever be killed or captured."""
    table, fight = soldier.table, soldier.table.require_fight()
    wait = phases.seconds_until_idle(table)
    if soldier.unit.condition == "down" and not fight.practice and wait > 0:
        raise Refusal(
            "down",
            f"You are down and cannot walk away. Wait for a comrade, or ask "
            f"{table.name(fight.judge)} to dismiss you. If nobody plays for {duration(wait)} "
            "more, say: leave",
        )


def require_can_leave(table: MarchTable, key: str) -> Piece:
    soldier = _own_soldier(table, key)
    if table.require_fight().phase == "active" and (wait := phases.seconds_until_idle(table)) > 0:
        _require_not_pinned(soldier)
        raise Refusal(
            "already_begun",
            f"The mission has begun. You may leave if nobody plays for {duration(wait)} more. "
            "To give up now, say: yield",
        )
    return soldier


def leave(table: MarchTable, key: str) -> None:
    """Step out, with no defeat, of a mission that has not begun or is lying idle."""
    soldier = require_can_leave(table, key)
    table.emit("leave", key)
    casualties.retire(soldier, "removed")
    soldier.unit.may_return = table.require_fight().phase == "gathering"
    phases.move_on(table)


def require_can_yield(table: MarchTable, key: str) -> None:
    soldier = _own_soldier(table, key)
    scenes.require_fighting(table, key)
    _require_not_pinned(soldier)


def give_up(table: MarchTable, key: str) -> None:
    require_can_yield(table, key)
    pacing.give_up(table, key)


def transfer(table: MarchTable, key: str, who: str, side: str) -> None:
    """Move a soldier to another faction, with their vehicles but without their passengers."""
    require_gm(table, key)
    soldier = soldier_of(table, who)
    if side in (soldier.side, ENEMY):
        raise Refusal("no_change", f"Name a faction that {soldier.name} is not in.")
    casualties.get_out(soldier)
    for vehicle in casualties.vehicles_of(table, who):
        for rider in vehicle.riders():
            casualties.get_out(rider)
        vehicle.fighter.side = side
        if not vehicle.faction.support:
            casualties.retire(vehicle, "removed")
    soldier.fighter.side = side
    table.emit("transfer", key, who, faction=side)
    _brief(table, side, [soldier])
    phases.move_on(table)


def name_leader(table: MarchTable, key: str, who: str) -> None:
    require_gm(table, key)
    soldier = soldier_of(table, who)
    soldier.faction.leader = who
    table.emit("leader", key, who, faction=soldier.side)


def give_orders(table: MarchTable, key: str, side: str, text: str) -> None:
    require_gm(table, key).state.factions[side].orders = text
    _brief(table, side, [piece for piece in in_play(table, side) if piece.is_soldier], key)


def _brief(table: MarchTable, side: str, soldiers: list[Piece], gm: str | None = None) -> None:
    if orders := mission_of(table).factions[side].orders:
        for soldier in soldiers:
            soldier.unit.briefed = True
        told = [soldier.id for soldier in soldiers] + ([gm] if gm else [])
        table.emit("orders", gm, audience=told, faction=side, orders=orders)


def close(table: MarchTable, key: str, victor: str | None = None) -> None:
    fight = require_gm(table, key)
    fight.state.victor = victor
    fight.winners = [f.id for f in fight.standing() if f.side == victor and not f.npc]
    order.finish(table, "closed", key)


def wind_up(table: MarchTable) -> None:
    """However the mission ends: sum it up, and send everyone home."""
    fight = table.require_fight()
    if fight.phase != "gathering":
        tallies = [_tally(table, side) for side in fight.state.factions]
        table.emit("summary", fight.judge, rounds=fight.round, factions=list(filter(None, tallies)))
    for piece in in_play(table):
        if piece.is_soldier:
            casualties.send_home(piece, served=True)


def _tally(table: MarchTable, side: str) -> dict[str, Any]:
    fight = table.require_fight()
    pieces = [Piece(table, f, fight.state.units[f.id]) for f in fight.fighters if f.side == side]
    pieces = [piece for piece in pieces if not piece.unit.may_return]
    if not pieces:
        return {}
    wrecks = [p for p in pieces if p.unit.condition == "destroyed" and p.kind.armour != "troops"]
    return {
        "faction": side,
        "kills": sum(piece.unit.kills for piece in pieces),
        **{
            condition: [piece.id for piece in pieces if piece.unit.condition == condition]
            for condition in ("dead", "captured", "carried", "down")
        },
        "yielded": [piece.id for piece in pieces if piece.fighter.state == "yielded"],
        "tanks_lost": [wreck.id for wreck in wrecks if wreck.kind.armour in TANKS],
        "others_lost": [wreck.id for wreck in wrecks if wreck.kind.armour not in TANKS],
    }
