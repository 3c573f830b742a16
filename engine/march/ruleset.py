"""The Long March, as the shared fight machinery and staff tools see it."""

from typing import Any

from engine.march import casualties, missions, phases, soldiers
from engine.march.pieces import Piece, mission_of, piece_of
from engine.march.rules import MarchRules
from engine.march.shapes import ENEMY
from engine.march.state import Faction, MarchSheet, MarchTable, Mission
from engine.state import Character, Exit, Fight, Fighter, Sheet
from engine.table import Ruleset, Terms


class March(Ruleset[MarchSheet, MarchRules, Mission]):
    name = "march"
    title = "The Long March"
    sheet_type = MarchSheet
    rules_type = MarchRules
    state_type = Mission
    how_to_start = "To join a GM's mission, say: join NAME. To run one: mission open NAME"
    takes_turns = False
    terms = Terms(
        scene="mission",
        to_open="mission open NAME",
        to_close="mission close",
        opening="open",
        npc_prefix="",
    )

    def new_sheet(self, rules: MarchRules) -> MarchSheet:
        return soldiers.new_sheet(rules)

    def reset(self, table: MarchTable, character: Character[MarchSheet]) -> None:
        sheet = character.sheet
        sheet.hp, sheet.dead = sheet.max_hp, False
        if sheet.vehicle and sheet.vehicle.kind in table.rules.units:
            sheet.vehicle.hp = table.rules.units[sheet.vehicle.kind].hp

    def refresh(self, character: Character[MarchSheet], rules: MarchRules, now: int) -> None:
        sheet = character.sheet
        if character.fight is None and sheet.max_hp != rules.soldier_hp:
            sheet.max_hp = rules.soldier_hp
            sheet.hp = 0 if sheet.dead else sheet.max_hp

    def check_fit(self, table: MarchTable, key: str) -> None:
        soldiers.require_alive(table, key)

    def is_dead(self, character: Character[MarchSheet]) -> bool:
        return character.sheet.dead

    def lasting_harm(self, table: MarchTable, key: str) -> str:
        """None short of death: hits refill, and a damaged vehicle goes with its owner."""
        return ""

    def on_switch(self, table: MarchTable, key: str, left: MarchSheet) -> None:
        """Whoever is played after a death serves as the recruit."""
        sheet = table.sheet(key)
        owed = table.rules.recruit_missions if left.dead else left.recruit
        sheet.recruit, left.recruit = max(sheet.recruit, owed), 0

    def is_sound(self, fight: Fight[Mission]) -> bool:
        mission = fight.state
        return all(f.side in mission.factions and f.id in mission.units for f in fight.standing())

    def is_beaten(self, table: MarchTable, key: str) -> bool:
        """Never: an edit to no hit points puts a soldier down, as a shot would."""
        return False

    def is_decided(self, table: MarchTable) -> bool:
        """Never: only its GM, or staff, close a mission."""
        return False

    def on_out(self, table: MarchTable, fighter: Fighter, how: Exit, by: str | None) -> None:
        piece = Piece(table, fighter, mission_of(table).units[fighter.id])
        casualties.clear_away(piece, served=False)
        phases.move_on(table)

    def on_scene_open(self, table: MarchTable) -> None:
        mission_of(table).factions = {name: Faction() for name in (*table.rules.factions, ENEMY)}

    def stock_npcs(self, rules: MarchRules) -> dict[str, dict[str, Any]]:
        return {kind.capitalize(): {"kind": kind} for kind in rules.units}

    def body(self, table: MarchTable, who: str) -> Sheet:
        body = piece_of(table, who).body
        return Sheet(body.hp, body.max_hp)

    def set_health(self, table: MarchTable, fighter: Fighter, hp: int) -> None:
        piece = piece_of(table, fighter.id)
        casualties.set_hp(piece, hp)
        casualties.fall_if_spent(piece, None)
        phases.move_on(table)

    def effects(self, table: MarchTable, fighter: Fighter) -> dict[str, bool]:
        piece = piece_of(table, fighter.id)
        if piece.is_soldier:
            return {"down": piece.unit.condition != "fit"}
        return {"stalled": piece.unit.stalled} if piece.kind.seats else {}

    def set_effect(self, table: MarchTable, fighter: Fighter, name: str, on: bool) -> None:
        piece = piece_of(table, fighter.id)
        if name == "stalled":
            piece.unit.stalled = on
        elif on:
            casualties.put_down(piece, None)
        else:
            piece.unit.condition = "fit"
        phases.move_on(table)

    def on_pass_over(self, table: MarchTable) -> None:
        phases.end_phase(table, None)

    def on_end(self, table: MarchTable) -> None:
        missions.wind_up(table)


RULESET = March()
