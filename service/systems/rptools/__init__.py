"""RP Tools on the HUD."""

from typing import Any, ClassVar

from marshmallow import Schema

from engine.phrases import count
from engine.refusal import Refusal
from engine.rptools import combat
from engine.rptools.combat import RpToolsSheet, RpToolsState, RpToolsTable
from engine.rptools.rules import MAX_LEVEL, RpToolsRules
from service.play.command import Commands
from service.play.context import AnyContext
from service.play.odds import OddsTable
from service.play.scene_kit import SceneKit
from service.play.system import System
from service.systems.rptools import odds
from service.systems.rptools.commands import commands, with_defence
from service.systems.rptools.practice import GUIDE
from service.systems.rptools.wording import WORDINGS, hearts
from service.text.validation import Whole


class RpToolsSheetSchema(Schema):
    hp = Whole(0, 20, metadata={"description": "Hearts left"})
    level = Whole(1, MAX_LEVEL, metadata={"description": "Decides how many hearts they have"})


class RpToolsScenes(SceneKit):
    example = "Wolf x3, or: Ogre level 200, or: Rat hp 1"
    stakes = "defeats count"
    warning = "A defeat in this scene counts as in any other fight."


class RpToolsSystem(System[RpToolsSheet, RpToolsRules, RpToolsState]):
    ruleset = combat.RULESET
    commands = commands
    script = "rp_tools_dice.lsl"
    channel = 7
    colour = "#bf292e"
    die_sides = 6
    sheet_schema = RpToolsSheetSchema
    scenes = RpToolsScenes()
    guide = GUIDE
    wordings: ClassVar = WORDINGS
    personal_kinds = System.personal_kinds | {"level"}

    def commands_at(self, table: RpToolsTable) -> Commands:
        return with_defence if table.rules.defender_rolls else commands

    def default_roll(self, table: RpToolsTable) -> str:
        return f"{table.rules.dice.dice}d{table.rules.dice.sides}"

    def health(self, table: RpToolsTable, who: str) -> str:
        sheet = table.sheet(who)
        return hearts(sheet.hp, sheet.max_hp)

    def summary(self, table: RpToolsTable, who: str) -> str:
        sheet = table.sheet(who)
        # Someone about to enter a fight will start it at full hearts.
        fighter = table.fight.fighter(who) if table.fight else None
        entering = table.fight and (not table.fight.round or fighter is None)
        left = "" if entering or sheet.hp == sheet.max_hp else f"{sheet.hp} of "
        return f"level {sheet.level}, {left}{count(sheet.max_hp, 'heart')}"

    def odds(self, rules: RpToolsRules) -> list[OddsTable]:
        return odds.tables(rules)

    def odds_line(self, context: AnyContext, who: str) -> str:
        return odds.line(context.table, context.me, who)

    def sheet_view(self, table: RpToolsTable, key: str) -> dict[str, Any]:
        view = super().sheet_view(table, key)
        del view["set_level"]
        return view

    def edit(self, table: RpToolsTable, key: str, changes: dict[str, Any]) -> None:
        level = table.sheet(key).level
        if table.rules.levels_follow_xp and changes.get("level", level) != level:
            raise Refusal("bad_value", "level: is decided by XP here. Award XP to change it.")
        if "level" in changes:
            combat.apply_level(table.sheet(key), changes["level"], table.rules)
        super().edit(table, key, changes)


SYSTEM = RpToolsSystem()
