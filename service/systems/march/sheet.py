"""A soldier's sheet as staff read and change it."""

from typing import Any

from marshmallow import Schema, fields, validate

from engine.march import casualties, phases, soldiers, vehicles
from engine.march.pieces import Piece, find
from engine.march.shapes import MAX_AMMO, MAX_HP
from engine.march.state import MAX_BIO, MAX_LABEL, MarchTable, Vehicle
from engine.refusal import Refusal
from service.systems.march import reading
from service.text import clean
from service.text.validation import Whole


def _text(limit: int, description: str) -> fields.String:
    return fields.String(validate=validate.Length(max=limit), metadata={"description": description})


class MarchSheetSchema(Schema):
    hp = Whole(0, MAX_HP, metadata={"description": "Hits left. In a mission, 0 puts them down"})
    kit = _text(40, "Such as rifleman, medic or machine gunner")
    weapon = _text(MAX_LABEL, "What they call their weapon")
    bio = _text(MAX_BIO, "A short bio")
    training = _text(200, "The guns they can crew, such as: anti-tank, artillery")
    vehicle = _text(40, "Their personal vehicle, such as medium tank. Leave it empty for none")
    vehicle_name = _text(MAX_LABEL, "What their vehicle is called")
    vehicle_hp = Whole(
        0, MAX_HP, metadata={"description": "Hit points that their vehicle has left"}
    )
    ammo = Whole(
        0, MAX_AMMO, metadata={"description": "Shots left for their main weapon, during a mission"}
    )
    recruit = Whole(0, 20, metadata={"description": "Missions still to serve as a recruit"})
    dead = fields.Boolean(
        metadata={"description": "The dead cannot play until they start again as a recruit"}
    )


def view(table: MarchTable, key: str) -> dict[str, Any]:
    sheet, piece = table.sheet(key), find(table, key)
    vehicle = sheet.vehicle
    return {
        "hp": sheet.hp,
        "max_hp": sheet.max_hp,
        "condition": "dead" if sheet.dead else piece.unit.condition if piece else "fit",
        "faction": piece.side if piece else None,
        "kit": piece.unit.kind if piece else table.rules.kit_name(sheet.kit),
        "weapon": sheet.weapon,
        "ammo": next(iter(piece.unit.ammo.values()), 0) if piece else 0,
        "bio": sheet.bio,
        "training": ", ".join(sheet.training),
        "vehicle": vehicle.kind if vehicle else "",
        "vehicle_name": vehicle.name if vehicle else "",
        "vehicle_hp": vehicle.hp if vehicle else 0,
        "recruit": sheet.recruit,
        "dead": sheet.dead,
    }


def edit(table: MarchTable, key: str, changes: dict[str, Any]) -> None:
    # A form sends every field, and those that it left alone must not undo the others.
    before = view(table, key)
    changes = {name: value for name, value in changes.items() if value != before[name]}
    sheet, piece, rules = table.sheet(key), find(table, key), table.rules
    for name in changes.keys() & {"weapon", "bio"}:
        setattr(sheet, name, clean(changes[name]))
    sheet.recruit = changes.get("recruit", sheet.recruit)
    if "kit" in changes:
        soldiers.equip(table, key, _row("kit", changes["kit"], reading.rows(rules.kits)))
    if "training" in changes:
        named = [name for name in changes["training"].split(",") if not _is_none(name)]
        guns = reading.plain(rules.trainings())
        sheet.training = list(dict.fromkeys(_row("training", name, guns) for name in named))
    _edit_vehicle(table, key, piece, changes)
    if "ammo" in changes:
        if piece is None or not piece.unit.ammo:
            raise Refusal("bad_value", "ammo: is issued for a mission, and they are in none.")
        piece.unit.ammo[next(iter(piece.unit.ammo))] = changes["ammo"]
    _edit_health(table, key, piece, changes)
    if piece:
        phases.move_on(table)


def _is_none(text: str) -> bool:
    return text.strip().casefold() in ("", "none")


def _row(field: str, text: str, names: reading.Names) -> str:
    try:
        return reading.choose(clean(text), names, field)
    except Refusal as refusal:
        raise Refusal("bad_value", f"{field}: {refusal.text}") from refusal


def _edit_vehicle(
    table: MarchTable, key: str, piece: Piece | None, changes: dict[str, Any]
) -> None:
    sheet, kinds = table.sheet(key), table.rules.vehicles()
    if "vehicle" in changes:
        if piece:
            vehicles.withdraw_personal(piece)
        sheet.vehicle = None
        if not _is_none(changes["vehicle"]):
            kind = _row("vehicle", changes["vehicle"], reading.rows(kinds))
            sheet.vehicle = Vehicle(kind, "", kinds[kind].hp)
    if not changes.keys() & {"vehicle_name", "vehicle_hp"}:
        return
    vehicle = sheet.vehicle
    if vehicle is None:
        if "vehicle" in changes:
            return
        raise Refusal("bad_value", "vehicle: they have none. Give them one first.")
    vehicle.name = clean(changes.get("vehicle_name", vehicle.name))
    if "vehicle_hp" in changes:
        most = kinds[vehicle.kind].hp if vehicle.kind in kinds else vehicle.hp
        if not 1 <= changes["vehicle_hp"] <= most:
            raise Refusal("bad_value", f"vehicle_hp: must be from 1 to {most} for this vehicle.")
        vehicle.hp = changes["vehicle_hp"]
        for deployed in casualties.vehicles_of(table, key) if piece else ():
            if deployed.unit.personal:
                deployed.unit.hp = min(vehicle.hp, deployed.unit.max_hp)


def _edit_health(table: MarchTable, key: str, piece: Piece | None, changes: dict[str, Any]) -> None:
    sheet = table.sheet(key)
    if "dead" in changes:
        sheet.dead = changes["dead"]
        sheet.hp = 0 if sheet.dead else sheet.max_hp
        if piece:
            piece.unit.condition = "dead"
            casualties.retire(piece, "defeated")
            return
    if "hp" in changes:
        if sheet.dead:
            raise Refusal("bad_value", "hp: they are dead. Set dead to false, or reset them.")
        if changes["hp"] > sheet.max_hp:
            raise Refusal("bad_value", f"hp: must be from 0 to {sheet.max_hp} for this character.")
        sheet.hp = changes["hp"]
        if piece:
            casualties.fall_if_spent(piece, None)
