"""VOS chain combat on the HUD."""

from typing import Any, ClassVar

from marshmallow import Schema, fields

from engine import order
from engine.refusal import Refusal
from engine.state import Event
from engine.vos import headshots, rounds, sheets
from engine.vos.rules import MAX_HITS, MAX_STAT, STATS, VosRules
from engine.vos.ruleset import RULESET
from engine.vos.state import VosSheet, VosState, VosTable, sheet_of
from service.play import fight_commands
from service.play.command import Commands
from service.play.context import AnyContext
from service.play.menus import Menu
from service.play.odds import OddsTable
from service.play.system import System
from service.systems.vos import (
    combat_commands,
    headshot_commands,
    odds,
    pacing_commands,
    scene_commands,
    sheet_commands,
    status,
    wording,
)
from service.systems.vos.practice import GUIDE
from service.text import clean, is_key
from service.text.validation import Whole

_WEAPONS = ("melee_weapon", "firearm_weapon")
_STAT_USES = {
    "strength": "For grappling, and for holding a pin",
    "agility": "Decides the strikes in a round; also for sweeps and escapes",
    "perception": "For recovering from a stun",
    "willpower": "For recovering from a stun",
    "martial_arts": "Added to bare-handed strikes; resists a stun",
    "melee": "Added to strikes with a melee weapon",
    "firearms": "Added to shots",
    "dodge": "Taken off every strike at them",
    "dirty_pool": "For blinding and stunning",
}

VosSheetSchema = Schema.from_dict(
    {
        "hp": Whole(0, MAX_HITS, metadata={"description": "Hits left before defeat"}),
        **{s: Whole(0, MAX_STAT, metadata={"description": _STAT_USES[s]}) for s in STATS},
        "ambidextrous": fields.Boolean(
            metadata={"description": "Gets shots for each hand with two guns"}
        ),
        "dead": fields.Boolean(metadata={"description": "The dead cannot fight"}),
        **{
            name: fields.String(metadata={"description": "What chat calls this weapon"})
            for name in _WEAPONS
        },
    },
    name="VosSheetSchema",
)


class VosSystem(System[VosSheet, VosRules, VosState]):
    ruleset = RULESET
    commands = Commands(
        combat_commands.commands,
        headshot_commands.commands,
        fight_commands.challenges,
        sheet_commands.commands,
        scene_commands.commands,
        pacing_commands.commands,
        fight_commands.joining,
        fight_commands.in_fight,
    )
    script = "vos_ccs_roller.lsl"
    channel = wording.CHANNEL
    colour = "#1f80b3"
    die_sides = 10
    sheet_schema = VosSheetSchema
    scenes = scene_commands.VosScenes()
    guide = GUIDE
    wordings: ClassVar = wording.WORDINGS
    personal_kinds = System.personal_kinds | {"stats", "ambidextrous", "stance"}

    def default_roll(self, table: VosTable) -> str:
        return "d100"

    def health(self, table: VosTable, who: str) -> str:
        sheet, fight = sheet_of(table, who), table.fight
        if sheet.dead:
            return "Dead"
        if fight and is_key(who) and not (fight.round and fight.fighter(who)):
            # About to enter a fight, which they will start fresh.
            return wording.health(table.rules.max_hp, table.rules.max_hp, 0, bool(table.rules.hits))
        taken = fight.state.hits_taken.get(who, 0) if fight else 0
        return wording.health(sheet.hp, sheet.max_hp, taken, bool(table.rules.hits))

    def summary(self, table: VosTable, who: str) -> str:
        return status.stats_line(sheet_of(table, who))

    def line(self, table: VosTable) -> str:
        return wording.line(table)

    def news(self, table: VosTable, event: Event) -> tuple[str, str] | None:
        if event.kind == "death" and event.facts["lasting"]:
            return "death", f"{table.name(event.target)} has been shot dead."
        return super().news(table, event)

    def nudge(self, table: VosTable, key: str) -> str:
        asked = any(event.kind in ("ask_head_shot", "approve") for event in table.events)
        if asked and (question := headshot_commands.question(table, key)):
            yes = "approve" if key == table.require_fight().judge else "consent"
            return f"{question.text} Type {self.typed(yes)} or {self.typed('refuse')}."
        answered = any(e.kind == "no_head_shot" or e.facts.get("head_shot") for e in table.events)
        if answered and table.fight and table.fight.turn == key and not table.turn_began:
            return "It is still your turn."
        return super().nudge(table, key)

    def prompt(self, context: AnyContext) -> Menu | None:
        return headshot_commands.question(context.table, context.me) or super().prompt(context)

    def attack_targets(self, context: AnyContext) -> list[str]:
        return combat_commands.open_to(context, rounds.require_strike)

    def hover(self, table: VosTable, key: str) -> str:
        lines = super().hover(table, key).split("|")
        fight = table.fight
        if fight is None or fight.phase == "over":
            return "|".join(lines)
        on_turn = fight.fighter(fight.turn) if fight.phase == "active" else None
        if waiting := headshots.waiting_for(table):
            lines.append(f"Head shot waits for {'you' if waiting == key else table.name(waiting)}")
        elif on_turn and fight.player_of(on_turn) == key and order.targets(fight, on_turn):
            lines.append(wording.round_so_far(table).removesuffix("."))
        return "|".join(lines)

    def status(self, table: VosTable, who: str, viewer: str) -> list[str]:
        lines = super().status(table, who, viewer)
        if table.fight is None and not table.sheet(who).dead:
            lines[0] += f" {self.health(table, who)}."
        return lines + status.lines(table, who)

    def odds(self, rules: VosRules) -> list[OddsTable]:
        return odds.tables(rules)

    def odds_line(self, context: AnyContext, who: str) -> str:
        fight = context.table.fight
        if fight and fight.judge == context.me and fight.turn not in fight.state.npcs:
            raise Refusal(
                "no_odds",
                "A judge has no character in the scene. Ask on an NPC's turn for its odds.",
            )
        return odds.line(context.table, context.me, who)

    def edit(self, table: VosTable, key: str, changes: dict[str, Any]) -> None:
        changes = {n: clean(value) if n in _WEAPONS else value for n, value in changes.items()}
        for name in _WEAPONS:
            sheets.check_name(changes.get(name, ""), name, sheets.MAX_WEAPON_NAME)
        sheet = table.sheet(key)
        if changes.get("dead", sheet.dead):
            if changes.setdefault("hp", 0):
                raise Refusal("bad_value", "hp: the dead have none. Set dead to false as well.")
        elif sheet.dead:
            changes.setdefault("hp", sheet.max_hp)
        super().edit(table, key, changes)
        if sheet.hp:
            rounds.review(table)


SYSTEM = VosSystem()
