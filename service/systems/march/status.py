"""How a soldier, a unit and a mission stand. A secret is shown only to those who hold it."""

from engine import order
from engine.march import phases
from engine.march.pieces import Piece, controlled, exposed, factions_of, find, in_play, mission_of
from engine.march.state import MarchSheet, MarchTable, Vehicle
from engine.phrases import count, listing
from service.systems.march.wording import CHANNEL, PRACTICE, ammunition
from service.text import is_key

_PER_LINE = 6


def health(table: MarchTable, who: str) -> str:
    unit = table.fight.state.units.get(who) if table.fight else None
    if not is_key(who) and unit:
        grouped = table.rules.units[unit.kind].armour == "troops" and not unit.individual
        return f"{unit.hp} left" if grouped else f"{unit.hp}/{unit.max_hp} HP"
    sheet, piece = table.sheet(who), find(table, who)
    if sheet.dead:
        return "dead"
    if piece and piece.unit.condition != "fit":
        return f"{piece.unit.condition}, {sheet.hp} HP"
    return f"{sheet.hp}/{sheet.max_hp} HP"


def _marks(piece: Piece) -> list[str]:
    unit = piece.unit
    marks = {"relocated": piece.hidden, "moving": unit.moving, "low": unit.low}
    marks |= {"broken down": unit.stalled, "away, so no target": piece.away}
    found = [mark for mark, holds in marks.items() if holds]
    return [*found, f"in {exposed(piece).name}"] if unit.aboard else found


def summary(table: MarchTable, who: str) -> str:
    piece = find(table, who)
    if is_key(who):
        sheet = table.sheet(who)
        kit = piece.unit.kind if piece else table.rules.kit_name(sheet.kit)
        parts = [f"recruit {kit}" if sheet.recruit else kit, health(table, who)]
        parts.insert(1, f"“{sheet.weapon}”" if sheet.weapon else "")
    else:
        unit = table.fight.state.units.get(who) if table.fight else None
        parts = [unit.kind, health(table, who)] if unit else ["not in this mission"]
    if piece:
        parts += [ammunition(piece.unit.ammo), *_marks(piece)]
        parts.append(f"{count(piece.unit.bounces, 'bounce')} left" if piece.unit.bounces else "")
    return ", ".join(filter(None, parts))


def _vehicle(table: MarchTable, vehicle: Vehicle) -> str:
    kind = table.rules.units.get(vehicle.kind)
    name = f" “{vehicle.name}”" if vehicle.name else ""
    return f"{vehicle.kind}{name}, {vehicle.hp}/{kind.hp if kind else vehicle.hp} HP"


def _record(table: MarchTable, sheet: MarchSheet, piece: Piece | None) -> list[str]:
    training = piece.training if piece else sheet.training
    parts = [
        f"Training: {listing(training)}." if training else "",
        f"Personal vehicle: {_vehicle(table, sheet.vehicle)}." if sheet.vehicle else "",
        f"A recruit for {count(sheet.recruit, 'more mission')}." if sheet.recruit else "",
        f"Bio: “{sheet.bio}”" if sheet.bio else "",
    ]
    return [" ".join(filter(None, parts))] if any(parts) else []


def lines(table: MarchTable, who: str, viewer: str) -> list[str]:
    """All but the first line of `status`."""
    piece, fight = find(table, who), table.fight
    found = _record(table, table.sheet(who), piece) if is_key(who) else []
    if fight is None or fight.phase == "over":
        dead = who == viewer and table.sheet(who).dead
        return found + [f"For a new soldier, type /{CHANNEL} recruit."] * dead
    if piece and piece.unit.aboard:
        found.append(f"{exposed(piece).name}: {summary(table, piece.unit.aboard)}.")
    if who in (viewer, fight.judge):
        found += _mission(table)
    elif is_key(who) and piece:
        found.append(f"With {piece.side} in {table.name(fight.judge)}'s mission.")
    for each in in_play(table):
        asked = who in (viewer, each.id) or (piece is not None and piece.unit.aboard == each.id)
        crew = (fight.judge, each.unit.owner or each.unit.driver)
        if each.unit.lost_parts and asked and viewer in crew:
            found.append(f"Secret: {each.name} has lost {listing(each.unit.lost_parts)}.")
    for side, faction in fight.state.factions.items():
        mine = viewer == fight.judge or (piece is not None and piece.side == side)
        if faction.orders and who == viewer and mine:
            found.append(f"Secret orders for {side}: “{faction.orders}”")
    return found


def _mission(table: MarchTable) -> list[str]:
    fight, mission = table.require_fight(), mission_of(table)
    head = [f"“{fight.title}”, run by {table.name(fight.judge)}."]
    if fight.phase == "gathering":
        head.append("Not yet begun.")
    else:
        waiting = phases.awaited_names(table) or "nobody"
        head.append(f"Round {fight.round}, {mission.acting} to act: {waiting}.")
        if phases.seconds_until_idle(table) <= 0:
            head.append(f"It is lying idle. To go home, type /{CHANNEL} leave.")
    flags = {"Open terrain.": mission.open_terrain, "Locked.": mission.locked}
    flags |= {"Quiet.": fight.quiet, PRACTICE: fight.practice}
    found = [" ".join([*head, *(flag for flag, holds in flags.items() if holds)])]
    for side, faction in mission.factions.items():
        notes = [f"weather {faction.weather:+d}"] * bool(faction.weather)
        notes += ["no support"] * (not faction.support)
        title = f"{side} ({', '.join(notes)})" if notes else side
        listed = [
            f"{piece.name} ({', '.join([health(table, piece.id), *_marks(piece)])})"
            for piece in in_play(table, side)
        ]
        if not listed and (notes or (mission.named and side in factions_of(table))):
            listed = ["nobody"]
        found += [
            f"{title}: {', '.join(listed[at : at + _PER_LINE])}."
            for at in range(0, len(listed), _PER_LINE)
        ]
    return found


def hover(table: MarchTable, key: str) -> list[str]:
    """The lines below the title."""
    fight, soldier = table.fight, find(table, key)
    if fight and fight.phase != "over" and fight.judge == key:
        stage = f"Round {fight.round}: {fight.state.acting}" if fight.round else "Not yet begun"
        return ["Game master", stage]
    if fight is None or soldier is None:
        return [health(table, key), "AFK" * (table.character(key).afk_until > table.now)]
    piece = controlled(soldier)
    main_ammo = ammunition(dict(list(piece.unit.ammo.items())[:1]))
    state = ", ".join(filter(None, [health(table, piece.id), main_ammo]))
    if soldier.away:
        here = order.is_present(table, key)
        stage = "Skipped: click to come back" if here else f"Skipped: go back to {fight.region}"
    elif fight.phase == "gathering":
        stage = f"{soldier.side}: not yet begun"
    elif soldier.side != fight.state.acting:
        stage = f"{fight.state.acting} to act"
    else:
        ready = soldier.unit.condition == "fit" and phases.shots_left(piece)
        stage = "Your turn" if ready else "Waiting for the others"
    return [state if piece is soldier else f"{piece.name} {state}", stage]
