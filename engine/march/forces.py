"""Putting groups, vehicles and guns on the field, and taking anything off it."""

from engine import npcs
from engine.march import casualties, phases
from engine.march.pieces import Piece, in_play, issue_ammo, mission_of, piece_of, require_gm
from engine.march.shapes import ENEMY, MAX_HP
from engine.march.state import MarchTable, Unit
from engine.refusal import Refusal

# The fallen stay listed for the summary, so the list as a whole needs a bound.
MAX_LISTED = 200


def require_listable(table: MarchTable) -> None:
    if len(table.require_fight().fighters) >= MAX_LISTED:
        raise Refusal("fight_full", f"A mission lists at most {MAX_LISTED} in all. Open another.")


def require_room(table: MarchTable, side: str) -> None:
    if not mission_of(table).factions[side].support:
        raise Refusal("no_support", f"No support for {side} on this mission: soldiers only.")
    if sum(not piece.is_soldier for piece in in_play(table)) >= table.rules.max_units:
        raise Refusal(
            "fight_full",
            f"At most {table.rules.max_units} groups and vehicles can be in play. Dismiss some.",
        )
    require_listable(table)


def place(table: MarchTable, kind_name: str, side: str, name: str = "") -> Piece:
    """A new piece, under a name and id that no other in the mission has."""
    require_room(table, side)
    mission, kind = mission_of(table), table.rules.units[kind_name]
    # Commands use these words where they could also take a piece's name.
    reserved = [*mission.factions, "all", "round"]
    fighter = npcs.enrol(table, name or kind_name.capitalize(), side, reserved)
    mission.units[fighter.id] = unit = Unit(kind_name, kind.hp, kind.hp, bounces=kind.bounces)
    return Piece(table, fighter, unit)


def spawn(
    table: MarchTable,
    key: str,
    kind_name: str,
    number: int | None = None,
    side: str = ENEMY,
    name: str = "",
    hp: int | None = None,
) -> None:
    """`number` is the size of a group, or how many of anything else.

    With `hp`, each has that many hit points, so troops come as individuals and not as a group.
    """
    require_gm(table, key)
    grouped = table.rules.units[kind_name].armour == "troops" and hp is None
    if hp is not None and not 1 <= hp <= MAX_HP:
        raise Refusal("bad_number", f"Give it from 1 to {MAX_HP} HP.")
    most = MAX_HP if grouped else min(table.rules.max_units, 10)
    if number is not None and not 1 <= number <= most:
        raise Refusal("bad_number", f"Spawn from 1 to {most} of those at a time.")
    for _ in range(1 if grouped else number or 1):
        piece = place(table, kind_name, side, name)
        if grouped and number:
            piece.unit.hp = piece.unit.max_hp = number
        elif hp:
            piece.unit.hp = piece.unit.max_hp = hp
            piece.unit.individual = piece.kind.armour == "troops"
        rolls = issue_ammo(piece)
        table.emit("spawn", key, piece.id, rolls, unit=kind_name, hp=piece.unit.hp, faction=side)
    phases.move_on(table)


def dismiss(table: MarchTable, key: str, who: str) -> None:
    """Take a soldier or anything else out of the mission, with no harm done."""
    require_gm(table, key)
    piece = piece_of(table, who)
    table.emit("dismiss", key, who)
    casualties.retire(piece, "removed")
    phases.move_on(table)


def set_support(table: MarchTable, key: str, sides: list[str], support: bool) -> None:
    """Without support a faction has only its soldiers, so anything else that it has goes."""
    require_gm(table, key)
    gone = []
    for side in sides:
        mission_of(table).factions[side].support = support
        for piece in () if support else in_play(table, side):
            if piece.is_soldier:
                piece.unit.deployed = False
            else:
                gone.append(piece.id)
                casualties.retire(piece, "removed")
    table.emit("support", key, factions=sides, support=support, withdrawn=gone)
    phases.move_on(table)
