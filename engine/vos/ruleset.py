"""VOS as the shared fight machinery sees it."""

from typing import Any

from engine.refusal import Refusal
from engine.state import Character, Exit, Fight, Fighter
from engine.table import Ruleset, Terms
from engine.vos import effects, rounds, scenes
from engine.vos.rules import STATS, VosRules
from engine.vos.state import Round, VosSheet, VosState, VosTable, new_sheet, sheet_of, state_of


class Vos(Ruleset[VosSheet, VosRules, VosState]):
    name = "vos"
    title = "VOS"
    sheet_type = VosSheet
    rules_type = VosRules
    state_type = VosState
    how_to_start = "Challenge someone, or join a judge's scene."
    terms = Terms(gm="judge", run="judged", not_gm="judge_only")
    # Only death lasts, and a head shot in practice does not kill.
    lasting = ()

    def new_sheet(self, rules: VosRules) -> VosSheet:
        return new_sheet(rules)

    def is_sound(self, fight: Fight[VosState]) -> bool:
        current = fight.state.round
        named = [current.target, current.head_shot.target if current.head_shot else None]
        named += [who for effect in fight.state.effects for who in (effect.on, effect.by)]
        return all(who is None or fight.fighter(who) for who in named)

    def reset(self, table: VosTable, character: Character[VosSheet]) -> None:
        character.sheet.hp, character.sheet.dead = character.sheet.max_hp, False

    def refresh(self, character: Character[VosSheet], rules: VosRules, now: int) -> None:
        sheet = character.sheet
        if character.fight is None:
            sheet.hp = rules.max_hp if sheet.hp == sheet.max_hp else min(sheet.hp, rules.max_hp)
            sheet.max_hp = rules.max_hp

    def check_fit(self, table: VosTable, key: str) -> None:
        if table.sheet(key).dead:
            raise Refusal("dead", f"{table.name(key)} is dead. Ask staff for a reset.")

    def is_dead(self, character: Character[VosSheet]) -> bool:
        return character.sheet.dead

    def lasting_harm(self, table: VosTable, key: str) -> str:
        """None short of death, since each fight starts fresh."""
        return ""

    def on_enter(self, table: VosTable, fighter: Fighter) -> None:
        if not fighter.npc:
            sheet = table.sheet(fighter.id)
            sheet.hp = sheet.max_hp = table.rules.max_hp

    def npc_sheets(self, fight: Fight[VosState]) -> dict[str, Any]:
        return fight.state.npcs

    def stock_npcs(self, rules: VosRules) -> dict[str, dict[str, Any]]:
        return {"Guard": {}, "Elite": dict.fromkeys(STATS, 50)}

    def body(self, table: VosTable, who: str) -> VosSheet:
        if not table.rules.hits:
            raise Refusal("no_health", "Hits defeat nobody here: you do, with scene defeat.")
        return table.sheet(who)

    def set_health(self, table: VosTable, fighter: Fighter, hp: int) -> None:
        sheet = table.sheet(fighter.id)
        sheet.hp, state_of(table).hits_taken[fighter.id] = hp, sheet.max_hp - hp

    def effects(self, table: VosTable, fighter: Fighter) -> dict[str, bool]:
        offered = effects.for_judge(table, fighter).items()
        return {name: effect in state_of(table).effects for name, effect in offered}

    def set_effect(self, table: VosTable, fighter: Fighter, name: str, on: bool) -> None:
        effect = effects.for_judge(table, fighter)[name]
        if on:
            effects.add(table, effect.kind, effect.on, effect.by)
        elif effect.kind == "stunned":
            effects.drop(table, "stunned", "open", "reeling", on=effect.on)
        else:
            effects.drop(table, effect.kind, on=effect.on, by=effect.by)
        scenes.call_off_approved_shot(table, table.require_fight().judge)
        rounds.review(table)

    def may_pass(self, table: VosTable, fighter: Fighter) -> bool:
        if state_of(table).round.strikes:
            return True
        # A stance that gives no strike is no excuse for someone whose bare hands would give one.
        sheet, swept = table.sheet(fighter.id), effects.find(table, "swept", on=fighter.id)
        could = not swept and table.rules.strikes("bare", sheet.agility, sheet.ambidextrous)
        return not (could or rounds.allowance(table, fighter.id))

    def on_turn_start(self, table: VosTable, fighter: Fighter) -> None:
        effects.before_round(table, fighter.id)

    def on_turn_end(self, table: VosTable, fighter: Fighter) -> None:
        state = state_of(table)
        # `spent` lets a later refusal explain how many strikes they had. A sweep ends with
        # this round, so that explanation would be wrong for someone who was swept.
        plain = fighter.state == "standing" and not effects.find(table, "swept", on=fighter.id)
        spent = plain and state.round.strikes and not rounds.strikes_left(table, fighter.id)
        state.spent = fighter.id if spent else None
        state.round = Round()
        effects.after_round(table, fighter.id)

    def on_out(self, table: VosTable, fighter: Fighter, how: Exit, by: str | None) -> None:
        if how == "defeated":
            sheet_of(table, fighter.id).hp = 0
        effects.forget(table, fighter.id)
        rounds.review(table)

    def on_end(self, table: VosTable) -> None:
        state = state_of(table)
        state.effects, state.round, state.spent = [], Round(), None


RULESET = Vos()
