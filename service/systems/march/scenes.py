"""A mission as the shared scene commands see it."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from marshmallow import Schema, fields

from engine import npcs
from engine.march import forces
from engine.march.shapes import MAX_HP
from engine.march.state import MarchTable
from engine.refusal import Refusal
from service.play.command import Handler
from service.play.scene_kit import SceneKit, Values
from service.play.system import AnySystem
from service.systems.march import reading
from service.systems.march.reading import MarchContext
from service.text.validation import Whole


class MarchNpcSchema(Schema):
    kind = fields.String(metadata={"description": "A kind of unit, such as infantry or jeep"})
    size = Whole(1, MAX_HP, metadata={"description": "For a group of troops, how many are in it"})
    hp = Whole(1, MAX_HP, metadata={"description": "For one tough NPC, or a vehicle or gun"})


def _as(command: str, context: MarchContext, rest: str) -> None:
    verb, _, start = command.partition(" ")
    context.commands.find(verb).run(context, f"{start} {rest}".strip())


def _open(context: MarchContext, rest: str) -> None:
    _as("mission open", context, rest or "Skirmish")


def _end(context: MarchContext, rest: str) -> None:
    _as("closing" if rest == "?" else "mission close", context, rest)


class MarchScenes(SceneKit):
    example = "Infantry x20, or: Tiger kind heavy tank, or: Colonel hp 5"
    opens = ""

    def npc_schema(self, system: AnySystem) -> Schema:
        return MarchNpcSchema()

    def verbs(self) -> Mapping[str, Handler]:
        same = {"": "mission", "edit": "set", "side": "transfer", "remove": "dismiss"}
        verbs: dict[str, Handler] = {verb: partial(_as, own) for verb, own in same.items()}
        return verbs | {"quiet": partial(_as, "quiet"), "open": _open, "end": _end}

    def add(
        self,
        system: AnySystem,
        table: MarchTable,
        key: str,
        name: str,
        number: int | None,
        ready_made: Values,
        text: str = "",
        reserved: Collection[str] = (),
    ) -> list[str]:
        """For the enemy. A count of plain troops is the size of their group, as in `spawn`."""
        npcs.require_name(name)
        values = ready_made | self.load(system, self.split(system, text)[1] if text else {})
        kind = _kind(table, values.get("kind", ""), name)
        is_troops = table.rules.units[kind].armour == "troops"
        size, hp = values.get("size"), values.get("hp")
        if size and (hp or not is_troops):
            raise Refusal("bad_stat", "Only a group of troops has a size, and a group has no hp.")
        if is_troops and not (size or hp or "kind" in values or _kinds_called(table, name)):
            hp = 1
        first = len(table.require_fight().fighters)
        name = f"{name} 2" if reserved else name
        if size and number is not None and not 1 <= number <= table.rules.max_units:
            raise Refusal("bad_number", f"Add from 1 to {table.rules.max_units} of those.")
        for _ in range(number or 1) if size else [0]:
            forces.spawn(table, key, kind, size or number, name=name, hp=hp)
        return [fighter.id for fighter in table.require_fight().fighters[first:]]


def _kinds_called(table: MarchTable, name: str) -> list[str]:
    wanted = reading.squashed(name)
    rows: Mapping[str, Any] = reading.rows(table.rules.units)
    return [kind for kind in rows if wanted in map(reading.squashed, (kind, *rows[kind]))]


def _kind(table: MarchTable, given: str, name: str) -> str:
    """The kind given, else the one that the name spells, else the rules' first kind of troops."""
    units = table.rules.units
    if given or _kinds_called(table, name):
        return reading.choose(given or name, reading.rows(units), "kind of unit")
    for kind, row in units.items():
        if row.armour == "troops":
            return kind
    raise Refusal("bad_stat", f"Say what it is, as in: npc {name} kind {next(iter(units))}")
