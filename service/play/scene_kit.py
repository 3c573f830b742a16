"""What a system adds to the shared scene. The defaults suit any system with a post order."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from marshmallow import Schema, ValidationError, fields

from engine import npcs
from engine.names import look
from engine.phrases import listing
from engine.refusal import Refusal
from engine.table import AnyTable
from service.play.menus import Button
from service.play.npc_fields import NpcFields
from service.text import clip
from service.text.validation import describe, signed_step

if TYPE_CHECKING:
    from service.play.command import Handler
    from service.play.context import AnyContext
    from service.play.system import AnySystem

# An NPC's sheet, as far as it differs from a newcomer's, by the fields of `npc_schema`.
Values = dict[str, Any]

# The `strength 3` of `level 5 strength 3`.
_UNKNOWN_FIELD = re.compile(r"\S*[0-9],? ([^\W\d]\w*) .+")


class SceneKit:
    # The fields of a player's sheet that an NPC has too. With None, all of them.
    npc_fields: tuple[str, ...] | None = None
    # What a GM might type to add NPCs.
    example = "Wolf x3, or: Ogre hp 5"
    # What players are told about a scene that is not practice: in a status line, and on joining.
    stakes = "harm lasts"
    warning = "Harm done in this scene counts as in any other fight."
    # The main menu's button for opening one. Empty if the system has a button of its own.
    opens = "Run a scene"
    # Whether a plain `join` means the players' side, rather than a side of one's own.
    joins_party = True
    # Other words that a GM may type for an NPC's fields.
    short_forms: Mapping[str, str] = {}

    def npc_schema(self, system: AnySystem) -> Schema:
        return system.sheet_schema(only=self.npc_fields)

    def load(self, system: AnySystem, given: Mapping[str, Any]) -> Values:
        """Values from text or JSON, checked."""
        schema = self.npc_schema(system)
        if unknown := [name for name in given if name not in schema.load_fields]:
            raise self._no_such_field(system, unknown[0])
        typed = {
            name: re.split(r"\s*,\s*| and ", value)
            if isinstance(value, str) and isinstance(schema.load_fields[name], fields.List)
            else value
            for name, value in given.items()
        }
        try:
            values: Values = schema.load(typed)
        except ValidationError as error:
            problem = describe(error).replace(": must", " must").replace("_", " ")
            # A player's hp may be 0, but an NPC's is also its full health.
            problem = re.sub(r"\b(hp must be a whole number from) 0", r"\1 1", problem)
            raise Refusal("bad_stat", f"An NPC's {problem}.") from None
        if values.get("hp") == 0:
            raise Refusal("bad_stat", "An NPC's hp must be at least 1.")
        return values

    def _no_such_field(self, system: AnySystem, name: str) -> Refusal:
        known = listing(self.npc_schema(system).load_fields)
        return Refusal("bad_stat", f"An NPC has no '{clip(name, 30)}'. It has {known}.")

    def refuse_unknown_field(self, system: AnySystem, word: str) -> None:
        """Refuses a word that does not even begin the name of a field."""
        if not any(each.startswith(look(word)) for each in self._fields(system).spellings):
            raise self._no_such_field(system, word)

    def name_in(self, system: AnySystem, text: str) -> str:
        """The name in `Ogre level 120 hp 5`."""
        name = self.split(system, text)[0]
        words = name.split()
        spellings = self._fields(system).spellings
        # In `Ogre 3 might`, the number comes before its field.
        is_backwards = len(words) > 2 and words[1].isdecimal()
        is_backwards = is_backwards and look(" ".join(words[2:])) in spellings
        # `Ogre level high` lacks a number, but Big Magic Bear is a name.
        has_field = any(word.islower() and look(word) in spellings for word in words[1:-1])
        if is_backwards or has_field or any(word[-1].isdigit() for word in words[2:]):
            known = listing(self.npc_schema(system).load_fields, "or").replace("_", " ")
            raise Refusal(
                "bad_stat",
                f"I cannot tell name from numbers in '{clip(name, 40)}'. After the name, an NPC "
                f"takes {clip(known, 400)}, each followed by its value. Those that share a name "
                "are numbered for you.",
            )
        return name

    def values_in(self, system: AnySystem, table: AnyTable, npc: str, text: str) -> Values:
        """What the text sets on this NPC's sheet. A signed number adds."""
        typed: dict[str, Any] = dict(self.split(system, text)[1])
        sheet = system.sheet_view(table, npc)
        for name, value in typed.items():
            if isinstance(sheet.get(name), int) and (more := _UNKNOWN_FIELD.fullmatch(value)):
                raise self._no_such_field(system, more[1])
            if isinstance(sheet.get(name), int) and (step := signed_step(value)) is not None:
                typed[name] = sheet[name] + step
        return self.load(system, typed)

    def _fields(self, system: AnySystem) -> NpcFields:
        return NpcFields(self.npc_schema(system), self.short_forms)

    def split(self, system: AnySystem, text: str) -> tuple[str, dict[str, str]]:
        """The name, and the words that follow each field's name."""
        return self._fields(system).split(text)

    def apply(self, system: AnySystem, table: AnyTable, npc: str, values: Values) -> None:
        """Write checked values on an NPC's sheet. Its `hp` is also its full health."""
        system.edit(table, npc, {name: value for name, value in values.items() if name != "hp"})
        if "hp" in values:
            system.ruleset.set_npc_health(table.sheet(npc), values["hp"])

    def add(
        self,
        system: AnySystem,
        table: AnyTable,
        key: str,
        name: str,
        number: int | None,
        ready_made: Values,
        text: str = "",
        reserved: Collection[str] = (),
    ) -> list[str]:
        """Add NPCs from ready-made values, changed by what the GM typed. Gives their ids."""
        ids = npcs.add(table, key, name, 1 if number is None else number, reserved)
        typed: Values = {}
        for npc in ids:
            self.apply(system, table, npc, ready_made)
            typed = self.values_in(system, table, npc, text) if text else {}
            self.apply(system, table, npc, typed)
        npcs.tell_gm(table, key, ids, ready_made | typed)
        npcs.enter(table, ids)
        return ids

    def edit(self, system: AnySystem, table: AnyTable, key: str, npc: str, values: Values) -> None:
        """Change an NPC that is in the scene already."""
        table.emit("edit_npc", key, npc)
        self.apply(system, table, npc, values)
        npcs.tell_gm(table, key, [npc], values)

    def view(self, system: AnySystem, table: AnyTable, npc: str) -> Values:
        """What an NPC has now in each field that its GM may change."""
        sheet = system.sheet_view(table, npc)
        return {name: sheet[name] for name in self.npc_schema(system).load_fields if name in sheet}

    def npc_buttons(self, npc: str) -> list[Button]:
        """The system's own part of the menu for changing an NPC."""
        return []

    def notes(self, table: AnyTable) -> list[str]:
        """A few words on each of the system's own settings, for the scene's status line."""
        return []

    def verbs(self) -> Mapping[str, Handler]:
        """What else may follow `scene`. These win over the shared words."""
        return {}

    def buttons(self, context: AnyContext) -> list[Button]:
        """The system's own part of the GM's menu."""
        return []
