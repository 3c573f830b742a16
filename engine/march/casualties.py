"""Taking harm, going down, and every way of leaving the field."""

from engine import order
from engine.march.pieces import Piece, find, in_play
from engine.march.state import MarchSheet, MarchTable
from engine.state import Exit


def lose_hp(piece: Piece, amount: int) -> int:
    """Returns what was lost: damage does not spill over. Call `fall_if_spent` after."""
    lost = min(amount, piece.body.hp)
    set_hp(piece, piece.body.hp - lost)
    return lost


def set_hp(piece: Piece, hp: int) -> None:
    piece.body.hp = hp
    sheet = _owners_sheet(piece)
    if sheet and sheet.vehicle:
        sheet.vehicle.hp = min(hp, piece.kind.hp)


def _owners_sheet(piece: Piece) -> MarchSheet | None:
    """Where a personal vehicle's damage is written down, unless this is practice."""
    owner, table = piece.unit.owner, piece.table
    lasting = piece.unit.personal and not table.require_fight().practice
    return table.sheet(owner) if owner and lasting else None


def fall_if_spent(piece: Piece, by: str | None) -> None:
    if piece.body.hp > 0:
        return
    if not piece.is_soldier:
        _destroy(piece, by)
    elif piece.unit.condition == "fit":
        put_down(piece, by)
    else:
        _kill(piece, by)


def put_down(soldier: Piece, by: str | None) -> None:
    unit, body = soldier.unit, soldier.body
    get_out(soldier)
    unit.condition, unit.medics_tried = "down", []
    unit.moving, unit.dodge, unit.hidden_until = False, None, (0, 0)
    body.hp = min(soldier.table.rules.down_hp, body.max_hp)
    soldier.table.emit("down", by, soldier.id, hp=body.hp)


def _kill(soldier: Piece, by: str | None) -> None:
    table = soldier.table
    practice = table.require_fight().practice
    soldier.unit.condition = "dead"
    table.sheet(soldier.id).dead = not practice
    if killer := find(table, by or ""):
        killer.unit.kills += 1
    table.emit("death", by, soldier.id, practice=practice)
    retire(soldier, "defeated")


def _destroy(piece: Piece, by: str | None) -> None:
    riders, armour = piece.riders(), piece.stance().kind.armour
    piece.unit.condition = "destroyed"
    if sheet := _owners_sheet(piece):
        sheet.vehicle = None
    crew = [rider.id for rider in riders]
    piece.table.emit("destroyed", by, piece.id, armour=armour, crew=crew)
    retire(piece, "defeated")
    if armour == "plane":
        for rider in riders:
            put_down(rider, by)


def get_out(soldier: Piece) -> None:
    vehicle = find(soldier.table, soldier.unit.aboard or "")
    if vehicle and vehicle.unit.driver == soldier.id:
        vehicle.unit.driver, vehicle.unit.dodge = None, None
    soldier.unit.aboard = None


def retire(piece: Piece, how: Exit) -> None:
    """Take a piece out of the mission. The caller has said why, in an event."""
    piece.fighter.state = how
    if piece.is_soldier:
        order.release(piece.table, piece.id)
    clear_away(piece, served=how == "defeated")


def clear_away(piece: Piece, served: bool) -> None:
    """Tidy up after a piece that is out. `served` is false for those who did not see it through."""
    table = piece.table
    if not piece.is_soldier:
        for rider in piece.riders():
            rider.unit.aboard = None
        piece.unit.driver = None
        return
    get_out(piece)
    for vehicle in vehicles_of(table, piece.id):
        retire(vehicle, "removed")
    send_home(piece, served)


def vehicles_of(table: MarchTable, key: str) -> list[Piece]:
    return [piece for piece in in_play(table) if piece.unit.owner == key]


def send_home(soldier: Piece, served: bool) -> None:
    """Hits refill between missions. A real one also counts for a recruit, and allows a repair."""
    table = soldier.table
    fight, sheet = table.require_fight(), table.sheet(soldier.id)
    sheet.max_hp = table.rules.soldier_hp
    sheet.hp = 0 if sheet.dead else sheet.max_hp
    if fight.practice or fight.phase == "gathering":
        return
    if served:
        sheet.recruit = max(sheet.recruit - 1, 0)
    if sheet.vehicle:
        # A yield earns no repair roll, or joining and yielding would earn endless repairs.
        sheet.vehicle.may_repair = soldier.fighter.state != "yielded"
