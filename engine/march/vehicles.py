"""Getting, boarding, breaking and mending vehicles, and the training for guns."""

from engine import order
from engine.march import casualties, forces, phases
from engine.march.pieces import Piece, contest, issue_ammo, piece_of, require_gm, soldier_of
from engine.march.shapes import Kind
from engine.march.state import MarchTable, Vehicle
from engine.refusal import Refusal


def require_veteran(table: MarchTable, who: str) -> Piece:
    soldier = soldier_of(table, who)
    if table.sheet(who).recruit:
        raise Refusal("recruit", f"{soldier.name} is a recruit: no vehicle or training just yet.")
    return soldier


def grant(table: MarchTable, key: str, who: str, kind: str, name: str = "") -> None:
    """A personal vehicle, in place of any they had. In practice it is only lent."""
    if require_gm(table, key).practice:
        lend(table, key, who, kind, name)
        return
    soldier = require_veteran(table, who)
    withdraw_personal(soldier)
    vehicle = table.sheet(who).vehicle = Vehicle(kind, name, table.rules.units[kind].hp)
    table.emit("grant", key, who, unit=kind, name=name)
    if soldier.faction.support and soldier.unit.condition == "fit":
        _bring_personal(soldier, vehicle)
    phases.move_on(table)


def revoke(table: MarchTable, key: str, who: str) -> None:
    if require_gm(table, key).practice:
        raise Refusal("practice", "This is practice, so nothing lasting can be taken away.")
    soldier, sheet = soldier_of(table, who), table.sheet(who)
    if sheet.vehicle is None:
        raise Refusal("no_vehicle", f"{soldier.name} has no personal vehicle.")
    withdraw_personal(soldier)
    table.emit("revoke", key, who, unit=sheet.vehicle.kind)
    sheet.vehicle = None
    phases.move_on(table)


def withdraw_personal(soldier: Piece) -> None:
    soldier.unit.deployed = False
    for vehicle in casualties.vehicles_of(soldier.table, soldier.id):
        if vehicle.unit.personal:
            casualties.retire(vehicle, "removed")


def lend(table: MarchTable, key: str, who: str, kind: str, name: str = "") -> None:
    """A vehicle for this mission only."""
    require_gm(table, key)
    soldier = require_veteran(table, who)
    if soldier.unit.condition != "fit":
        raise Refusal("down", f"{soldier.name} is in no state to drive.")
    table.emit("lend", key, who, unit=kind)
    _bring(soldier, kind, name)
    phases.move_on(table)


def _bring(soldier: Piece, kind: str, name: str) -> Piece:
    vehicle = forces.place(soldier.table, kind, soldier.side, name)
    vehicle.unit.owner = soldier.id
    rolls = issue_ammo(vehicle)
    _seat(soldier, vehicle)
    soldier.table.emit("board", soldier.id, vehicle.id, rolls, drives=True)
    return vehicle


def _bring_personal(soldier: Piece, vehicle: Vehicle) -> None:
    unit = _bring(soldier, vehicle.kind, vehicle.name).unit
    unit.personal, unit.hp = True, min(vehicle.hp, unit.max_hp)
    soldier.unit.deployed = True


def _would_drive(soldier: Piece, vehicle: Piece) -> bool:
    """A gun is anyone's to crew; a vehicle is driven by its owner, or by the GM."""
    return vehicle.unit.owner == soldier.id or not (vehicle.kind.mobile or vehicle.unit.driver)


def _seat(soldier: Piece, vehicle: Piece) -> None:
    casualties.get_out(soldier)
    if _would_drive(soldier, vehicle):
        vehicle.unit.driver = soldier.id
    soldier.unit.aboard, soldier.unit.dodge = vehicle.id, None


def _require_free_to_move(table: MarchTable, key: str) -> Piece:
    """Changing seats is free, but only before one's action."""
    soldier = soldier_of(table, key)
    if order.require_present(table, key).phase != "gathering" or soldier.unit.condition != "fit":
        phases.require_turn(soldier)
    return soldier


def require_can_deploy(table: MarchTable, key: str) -> tuple[Piece, Vehicle]:
    soldier, vehicle = _require_free_to_move(table, key), table.sheet(key).vehicle
    if vehicle is None or vehicle.kind not in table.rules.vehicles():
        raise Refusal("no_vehicle", "You have no personal vehicle to bring. A GM can grant one.")
    if soldier.unit.deployed:
        raise Refusal(
            "already_deployed", "You have brought your vehicle already. To get in, say: board"
        )
    require_veteran(table, key)
    forces.require_room(table, soldier.side)
    return soldier, vehicle


def deploy(table: MarchTable, key: str) -> None:
    _bring_personal(*require_can_deploy(table, key))


def require_can_board(table: MarchTable, key: str, vehicle_id: str) -> tuple[Piece, Piece]:
    soldier, vehicle = _require_free_to_move(table, key), piece_of(table, vehicle_id)
    if not vehicle.kind.seats or vehicle.side != soldier.side:
        raise Refusal("cannot_board", f"{vehicle.name} is not a vehicle or gun of your faction.")
    if soldier.unit.aboard == vehicle.id:
        raise Refusal("already_aboard", f"You are in {vehicle.name} already.")
    drives = _would_drive(soldier, vehicle)
    driver_to_come = not drives and vehicle.unit.driver is None
    if len(vehicle.riders()) + driver_to_come >= vehicle.kind.seats:
        raise Refusal("no_seat", f"{vehicle.name} has no seat free. The GM can lend you a vehicle.")
    if drives and not phases.shots_left(vehicle):
        raise Refusal("already_acted", f"{vehicle.name} has fired this round. Wait for the next.")
    return soldier, vehicle


def board(table: MarchTable, key: str, vehicle_id: str) -> None:
    soldier, vehicle = require_can_board(table, key, vehicle_id)
    _seat(soldier, vehicle)
    table.emit("board", key, vehicle.id, drives=vehicle.unit.driver == key)


def require_can_dismount(table: MarchTable, key: str) -> Piece:
    soldier = _require_free_to_move(table, key)
    if soldier.unit.aboard is None:
        raise Refusal("on_foot", "You are on foot already.")
    return soldier


def dismount(table: MarchTable, key: str) -> None:
    soldier = require_can_dismount(table, key)
    table.emit("dismount", key, soldier.unit.aboard)
    casualties.get_out(soldier)


def train(table: MarchTable, key: str, who: str, training: str, trained: bool = True) -> None:
    """In practice it lasts for the mission only."""
    practice = require_gm(table, key).practice
    soldier = require_veteran(table, who) if trained else soldier_of(table, who)
    if trained and training in soldier.training:
        raise Refusal("no_change", f"{soldier.name} has {training} training already.")
    held = soldier.unit.training if practice else table.sheet(who).training
    if trained:
        held.append(training)
    elif training in held:
        held.remove(training)
    else:
        raise Refusal("no_change", f"{soldier.name} has no {training} training for you to take.")
    table.emit("train", key, who, training=training, trained=trained, lasting=not practice)


def require_can_break(table: MarchTable, key: str, who: str) -> Piece:
    require_gm(table, key)
    tank = piece_of(table, piece_of(table, who).unit.aboard or who)
    if not tank.kind.breaks_down:
        raise Refusal("reliable", f"{tank.name} is not a kind that breaks down.")
    if tank.unit.stalled:
        raise Refusal("broken_down", f"{tank.name} has broken down already.")
    return tank


def breakdown(table: MarchTable, key: str, who: str) -> None:
    """If the GM wins, the tank skips its next attack."""
    tank = require_can_break(table, key, who)
    die = table.rules.player_die if tank.player else table.rules.npc_die
    won, rolls = contest(table, tank.who, die)
    tank.unit.stalled = not won
    table.emit("breakdown", key, tank.who, rolls, target_unit=tank.id, broken=not won)


def require_can_repair(table: MarchTable, key: str) -> tuple[Vehicle, Kind]:
    if table.fight_of(key):
        raise Refusal("busy", "Repairs wait until the mission is over.")
    sheet = table.sheet(key)
    if sheet.dead or sheet.vehicle is None or sheet.vehicle.kind not in table.rules.units:
        raise Refusal("no_vehicle", "You have no personal vehicle to repair.")
    kind = table.rules.units[sheet.vehicle.kind]
    if sheet.vehicle.hp >= kind.hp:
        raise Refusal("not_damaged", "Your vehicle is not damaged.")
    if not sheet.vehicle.may_repair:
        raise Refusal(
            "already_tried",
            "You get one try after each mission that you do not yield. Play another.",
        )
    return sheet.vehicle, kind


def repair(table: MarchTable, key: str) -> None:
    vehicle, kind = require_can_repair(table, key)
    won, rolls = contest(table, key, table.rules.player_die)
    botched = rolls[-2].total == 1
    change = table.rules.repair_hp if won else -table.rules.botched_repair_hp if botched else 0
    vehicle.hp, vehicle.may_repair = max(0, min(vehicle.hp + change, kind.hp)), False
    if vehicle.hp == 0:
        table.sheet(key).vehicle = None
    facts = {"won": won, "botched": botched, "hp": vehicle.hp, "max_hp": kind.hp}
    table.emit("repair", key, None, rolls, None, unit=vehicle.kind, **facts)
