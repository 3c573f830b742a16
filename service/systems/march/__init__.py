"""The Long March on the HUD."""

from functools import partial
from typing import Any, ClassVar

from engine.march import combat, phases, vehicles
from engine.march.pieces import find
from engine.march.rules import MarchRules
from engine.march.ruleset import RULESET
from engine.march.state import MarchSheet, MarchTable, Mission
from engine.state import Event, Fight, Fighter
from service.play import prompts
from service.play.command import Commands
from service.play.fight_commands import allowed
from service.play.menus import Button, Menu
from service.play.odds import OddsTable
from service.play.system import Card, System
from service.systems.march import (
    cards,
    enlisting,
    fighting,
    managing,
    npcs,
    odds,
    options,
    running,
    scenes,
    sheet,
    status,
    wording,
)
from service.systems.march.practice import GUIDE
from service.systems.march.reading import MarchContext, pieces_called
from service.text.names import Candidate

_TURNS = ("attack", "pass", "revive", "carry", "capture")


class MarchSystem(System[MarchSheet, MarchRules, Mission]):
    ruleset = RULESET
    commands = Commands(
        fighting.commands, enlisting.commands, npcs.commands, running.commands, managing.commands
    )
    script = "long_march.lsl"
    channel = wording.CHANNEL
    colour = "#617a33"
    sheet_schema = sheet.MarchSheetSchema
    scenes = scenes.MarchScenes()
    guide = GUIDE
    wordings: ClassVar = wording.WORDINGS
    personal_kinds = System.personal_kinds | {"describe"}

    @property
    def fight_name(self) -> str:
        return "Long March mission"

    def card(self, fight: Fight[Mission], fighter: Fighter) -> Card:
        return cards.card(fight, fighter, super().card(fight, fighter))

    def verdict(self, fight: Fight[Mission]) -> str:
        return cards.verdict(fight)

    def default_roll(self, table: MarchTable) -> str:
        return f"d{table.rules.player_die}"

    def health(self, table: MarchTable, who: str) -> str:
        return status.health(table, who)

    def summary(self, table: MarchTable, who: str) -> str:
        return status.summary(table, who)

    def hover(self, table: MarchTable, key: str) -> str:
        return "|".join(filter(None, [self.title, *status.hover(table, key)]))

    def status(self, table: MarchTable, who: str, viewer: str) -> list[str]:
        running_it = table.fight and table.fight.phase != "over" and table.fight.judge == who
        own = [] if running_it else [f"{table.name(who)}: {self.summary(table, who)}."]
        return own + status.lines(table, who, viewer)

    def news(self, table: MarchTable, event: Event) -> tuple[str, str] | None:
        return super().news(table, event) if event.kind == "reset" else wording.news(table, event)

    def nudge(self, table: MarchTable, key: str) -> str:
        fight = table.fight
        if text := prompts.scene_nudge(self, table, key):
            return text
        if any(event.kind == "death" and event.target == key for event in table.events):
            return f"For a new soldier, type {self.typed('recruit')}." * table.sheet(key).dead
        if fight and allowed(partial(vehicles.require_can_repair, table, key)):
            return f"To try mending your vehicle, type {self.typed('repair')}."
        if fight is None or fight.phase != "active":
            return ""
        parts = []
        dodged = any(event.kind == "attack" and event.target == key for event in table.events)
        if dodged and find(table, key) and allowed(lambda: combat.require_can_relocate(table, key)):
            parts.append(f"You dodged. To try for cover, type {self.typed('relocate')}.")
        if any(key in event.facts.get("skipped", ()) for event in table.events):
            parts.append("When you are back, click the dice.")
        awaited = phases.awaited(table, fight.state.acting)
        by_gm = [piece.run_by_gm for piece in awaited]
        only_npcs_left = all(by_gm) and any(event.kind in _TURNS for event in table.events)
        if table.turn_began and any(piece.player == key for piece in awaited):
            parts.append("Your turn.")
        elif key == fight.judge and any(by_gm) and (table.turn_began or only_npcs_left):
            moves = f"{self.typed('npc')} or {self.typed('next')}"
            parts.append(f"The NPCs of {fight.state.acting} wait for you. Type {moves}.")
        return " ".join(parts)

    def prompt(self, context: MarchContext) -> Menu | None:
        return prompts.scene_offer(context) or fighting.relocation_offer(context)

    def buttons(self, context: MarchContext) -> list[Button]:
        return npcs.turn_buttons(context)

    def attack_targets(self, context: MarchContext) -> list[str]:
        return options.targets(options.own_piece(context))

    def also_called(self, context: MarchContext, text: str) -> list[Candidate]:
        return pieces_called(context, text) if context.table.fight else []

    def odds(self, rules: MarchRules) -> list[OddsTable]:
        return odds.tables(rules)

    def odds_line(self, context: MarchContext, who: str) -> str:
        return odds.line(context, who)

    def sheet_view(self, table: MarchTable, key: str) -> dict[str, Any]:
        return sheet.view(table, key)

    def edit(self, table: MarchTable, key: str, changes: dict[str, Any]) -> None:
        sheet.edit(table, key, changes)


SYSTEM = MarchSystem()
