"""A player's own sheet: kit, weapon, bio, and starting again after death."""

from typing import Literal

from engine import cast
from engine.march import missions
from engine.march.pieces import find, issue_ammo
from engine.march.rules import MarchRules
from engine.march.state import MarchSheet, MarchTable
from engine.refusal import Refusal


def new_sheet(rules: MarchRules) -> MarchSheet:
    return MarchSheet(rules.soldier_hp, rules.soldier_hp, rules.first_kit)


def require_alive(table: MarchTable, key: str) -> None:
    if table.sheet(key).dead:
        raise Refusal("dead", "Your soldier is dead. For a new one, say: recruit")


def require_own_sheet(table: MarchTable, key: str) -> None:
    require_alive(table, key)
    if find(table, key) and table.require_fight().phase != "gathering":
        raise Refusal("busy", "Your sheet is fixed once the mission begins. Change it afterwards.")


def choose_kit(table: MarchTable, key: str, kit: str) -> None:
    require_own_sheet(table, key)
    equip(table, key, kit)


def equip(table: MarchTable, key: str, kit: str) -> None:
    sheet, soldier = table.sheet(key), find(table, key)
    before, sheet.kit = sheet.kit, kit
    rolls = []
    if soldier and soldier.unit.kind != kit:
        soldier.unit.kind = kit
        rolls = issue_ammo(soldier)
    table.emit("kit", key, None, rolls, kit=kit, before=before)


def describe(table: MarchTable, key: str, field: Literal["weapon", "bio"], text: str) -> None:
    require_own_sheet(table, key)
    setattr(table.sheet(key), field, text)
    table.emit("describe", key, field=field, value=text)


def require_can_recruit(table: MarchTable, key: str) -> None:
    if not table.sheet(key).dead:
        raise Refusal("not_dead", "Your soldier is alive. A recruit only replaces the dead.")
    missions.require_free(table, key)


def recruit(table: MarchTable, key: str, keep_dead: bool = False) -> None:
    """A new, unnamed soldier. They take the dead one's place, unless that is to be kept."""
    require_can_recruit(table, key)
    dead = table.character(key).number
    cast.activate(table, key, cast.add(table, key, ""))
    if not keep_dead:
        cast.remove(table, key, dead)
        # `remove` marked this move as being about the dead soldier, but it is about the recruit.
        del table.visited[key]
    table.emit("recruit", key, missions=table.sheet(key).recruit)
