"""RPCSS on the HUD."""

from typing import Any, ClassVar

from engine.phrases import duration, listing
from engine.rpcss import wounds
from engine.rpcss.posts import post_title
from engine.rpcss.rules import RpcssRules
from engine.rpcss.ruleset import RULESET
from engine.rpcss.state import RpcssSheet, RpcssState, RpcssTable
from engine.state import Event
from service.play.context import AnyContext
from service.play.menus import Button, Menu
from service.play.odds import OddsTable
from service.play.scene_kit import SceneKit, Values
from service.play.system import AnySystem, System
from service.play.wording import fill, whose_turn
from service.systems.rpcss import odds, sheet
from service.systems.rpcss.commands import commands
from service.systems.rpcss.practice import GUIDE
from service.systems.rpcss.wording import POST_KINDS, WORDINGS, change_of_head, condition, notation


class RpcssScenes(SceneKit):
    npc_fields = ("role", "hp")
    example = "Wolf x3, or: Captain role head warlord hp 6"
    stakes = "wounds last"
    warning = "Wounds from this scene last, and its GM chooses for the NPC who beats you."

    def apply(self, system: AnySystem, table: RpcssTable, npc: str, values: Values) -> None:
        """An NPC has a role's dice and health, but holds no post in any faction."""
        own = table.sheet(npc)
        if "role" in values:
            full = table.rules.row(values["role"]).hp
            own.hp = full if own.hp == own.max_hp else min(own.hp, full)
            own.role, own.max_hp = values["role"], full
        if "hp" in values:
            own.hp = own.max_hp = values["hp"]


class RpcssSystem(System[RpcssSheet, RpcssRules, RpcssState]):
    ruleset = RULESET
    commands = commands
    script = "rpcss_dice.lsl"
    channel = 8
    colour = "#7340b3"
    die_sides = 8
    sheet_schema = sheet.RpcssSheetSchema
    scenes = RpcssScenes()
    guide = GUIDE
    opens_fate = frozenset({"offer", "wound_waits"})
    settles_fate = frozenset({"wound", "forfeit_waived"})
    wordings: ClassVar = WORDINGS
    personal_kinds = System.personal_kinds | {"promotable"}

    def default_roll(self, table: RpcssTable) -> str:
        pool = table.rules.roles.foundling.attack
        return f"{pool.dice}d{pool.sides}"

    def health(self, table: RpcssTable, who: str) -> str:
        return f"{table.sheet(who).hp}/{table.sheet(who).max_hp} HP"

    def summary(self, table: RpcssTable, who: str) -> str:
        own = table.sheet(who)
        row = table.rules.row(own.role)
        return (
            f"{post_title(own.role, own.faction)}, {'healer, ' * own.healer}"
            f"{self.health(table, who)}, attack {notation(row.attack)}, "
            f"defence {notation(row.defence)}"
        )

    def line(self, table: RpcssTable) -> str:
        # Leave out the start event, since the first blow shows that a fight has begun. Put the
        # offer to wound or spare last, after who won.
        events = [e for e in table.events if e.audience is None]
        if table.fight and table.fight.judge is None:
            events = [event for event in events if event.kind != "start"]
        texts = [event.text for event in sorted(events, key=lambda e: e.kind == "offer")]
        return " ".join(filter(None, [*texts, whose_turn(table)])) if texts else ""

    def news(self, table: RpcssTable, event: Event) -> tuple[str, str] | None:
        # News of a fight's start would give away an ambush.
        if event.kind == "start" or event.facts.get("spared"):
            return None
        if event.kind == "wound":
            return "wound", fill("{actor} has dealt {target} a grievous wound.", table, event)
        if event.kind in POST_KINDS:
            text = change_of_head(table, event)
            return ("post", text) if text else None
        return super().news(table, event)

    def nudge(self, table: RpcssTable, key: str) -> str:
        nudges = [
            f"Type {self.typed('wound')} or {self.typed('spare')} within {event.facts['lasts']}."
            for event in table.events
            if event.kind == "offer" and event.actor == key
        ]
        return " ".join(filter(None, [*nudges[:1], super().nudge(table, key)]))

    def prompt(self, context: AnyContext) -> Menu | None:
        table = context.table
        for loser in wounds.at_mercy_of(table, context.me):
            left = duration(table.sheet(context.me).offers[loser] - table.now)
            return Menu(
                f"You have beaten {table.name(loser)}. Roll a grievous wound, or spare them? "
                f"In {left} they are spared.",
                [Button("Wound", f"wound {loser}"), Button("Spare", f"spare {loser}")],
            )
        return super().prompt(context)

    def hover(self, table: RpcssTable, key: str) -> str:
        text = super().hover(table, key)
        if wounds.at_mercy_of(table, key):
            return f"{text}|Wound or spare?"
        return f"{text}|Needs treatment" if table.sheet(key).needs_treatment else text

    def status(self, table: RpcssTable, who: str, viewer: str) -> list[str]:
        first, *rest = super().status(table, who, viewer)
        notes = condition(table, who)
        if losers := wounds.at_mercy_of(table, who):
            notes.append(f"May wound or spare {listing(table.name(key) for key in losers[:4])}.")
        return [" ".join([first, *notes]), *rest]

    def odds(self, rules: RpcssRules) -> list[OddsTable]:
        return odds.tables(rules)

    def odds_line(self, context: AnyContext, who: str) -> str:
        return odds.line(context.table, context.me, who)

    def sheet_view(self, table: RpcssTable, key: str) -> dict[str, Any]:
        return sheet.view(table, key)

    def edit(self, table: RpcssTable, key: str, changes: dict[str, Any]) -> None:
        sheet.edit(table, key, changes)


SYSTEM = RpcssSystem()
