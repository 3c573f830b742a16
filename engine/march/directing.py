"""The GM's hand on a mission: its conditions, its supplies, and any number in it."""

from typing import Literal

from engine.march import casualties, phases
from engine.march.pieces import Piece, controlled, issue_ammo, piece_of, require_gm
from engine.march.shapes import MAX_AMMO, MAX_HP
from engine.march.state import MarchTable
from engine.refusal import Refusal
from engine.scenes import make_practice as make_practice

Switch = Literal["quiet", "locked", "open_terrain"]
MAX_COUNT = 9999


def set_weather(table: MarchTable, key: str, sides: list[str], bonus: int, label: str = "") -> None:
    """The bonus goes on every attack and defence roll of these factions."""
    mission, most = require_gm(table, key).state, table.rules.max_weather
    if abs(bonus) > most:
        raise Refusal("bad_number", f"Weather gives from -{most} to +{most}.")
    for side in sides:
        mission.factions[side].weather = bonus
    table.emit("weather", key, factions=sides, bonus=bonus, label=label)


def set_switch(table: MarchTable, key: str, switch: Switch, on: bool) -> None:
    fight = require_gm(table, key)
    setattr(fight if switch == "quiet" else fight.state, switch, on)
    table.emit("setting", key, setting=switch, on=on)


def resupply(table: MarchTable, key: str, ids: list[str]) -> None:
    """Back to what each was issued. A soldier's vehicle is filled with them."""
    require_gm(table, key)
    for who in ids:
        piece = piece_of(table, who)
        issue_ammo(piece)
        issue_ammo(piece_of(table, piece.unit.aboard or who))
    table.emit("resupply", key, ids[0] if len(ids) == 1 else None, units=ids)


def numbers(piece: Piece) -> dict[str, tuple[int, int, int]]:
    """What the GM can correct: each number's value, and its least and most."""
    unit, body = piece.unit, piece.body
    # Troops have no fixed maximum, so the GM may raise them past the one they came with.
    most_hp = MAX_HP if piece.kind.armour == "troops" else body.max_hp
    found = {"hp": (body.hp, 0, most_hp), "max-hp": (body.max_hp, 1, MAX_HP)}
    found |= {pool: (left, 0, MAX_AMMO) for pool, left in unit.ammo.items()}
    found["kills"] = unit.kills, 0, MAX_COUNT
    found["acted"] = min(unit.shots, piece.kind.shots), 0, piece.kind.shots
    if piece.kind.armour == "troops":
        found["size"] = body.hp if piece.is_group else 1, 0, MAX_HP
    if piece.is_soldier:
        found["down"] = int(unit.condition != "fit"), 0, 1
    elif piece.kind.bounces:
        found["bounces"] = unit.bounces, 0, piece.kind.bounces
    return found


def correct(table: MarchTable, key: str, who: str, number: str, value: int) -> None:
    require_gm(table, key)
    piece = piece_of(table, who)
    before, least, most = numbers(piece)[number]
    if not least <= value <= most:
        raise Refusal("bad_number", f"{number} for {piece.name} is from {least} to {most}.")
    table.emit("correct", key, who, number=number, value=value, before=before)
    unit, body = piece.unit, piece.body
    if number in ("hp", "max-hp") and _is_a_character(piece):
        unit.individual = True
    elif number == "size" and unit.individual:
        unit.individual, body.max_hp = False, 1
    if number in ("hp", "size"):
        body.max_hp = max(body.max_hp, value)
        casualties.set_hp(piece, value)
    elif number == "max-hp":
        body.max_hp = value
        casualties.set_hp(piece, min(body.hp, value))
    elif number == "acted":
        controlled(piece).unit.shots = piece_of(table, piece.who).unit.shots = value
    elif number == "down":
        if not value:
            unit.condition = "fit"
        elif not before:
            casualties.put_down(piece, None)
    elif number in unit.ammo:
        unit.ammo[number] = value
    else:
        setattr(unit, number, value)
    casualties.fall_if_spent(piece, None)
    phases.move_on(table)


def _is_a_character(piece: Piece) -> bool:
    """A group of one with a name of its own. More hit points make them tougher, not several."""
    named = not piece.fighter.name.casefold().startswith(piece.unit.kind)
    return piece.is_group and piece.unit.max_hp == 1 and named


def correct_round(table: MarchTable, key: str, value: int) -> None:
    phases.require_can_end_phase(table, key)
    if not 1 <= value <= MAX_COUNT:
        raise Refusal("bad_number", f"The round is from 1 to {MAX_COUNT}.")
    fight = table.require_fight()
    for unit in fight.state.units.values():
        until, place = unit.hidden_until
        if until >= fight.round:
            unit.hidden_until = until + value - fight.round, place
        else:
            unit.hidden_until = 0, 0
    table.emit("correct", key, number="round", value=value, before=fight.round)
    fight.round = value
