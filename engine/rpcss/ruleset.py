"""How RPCSS hooks into the shared fight machinery."""

from typing import Any

from engine import ambush, cast, order
from engine.phrases import duration
from engine.refusal import Refusal
from engine.rpcss import posts, recovery, wounds
from engine.rpcss.roles import FOUNDLING, track_of
from engine.rpcss.rules import RpcssRules
from engine.rpcss.state import Faction, RpcssSheet, RpcssState, RpcssTable
from engine.state import Character, Exit, Fighter
from engine.table import Ruleset


class Rpcss(Ruleset[RpcssSheet, RpcssRules, RpcssState]):
    name = "rpcss"
    title = "RPCSS"
    sheet_type = RpcssSheet
    rules_type = RpcssRules
    state_type = RpcssState
    ledger_type = Faction
    how_to_start = "Attack someone near you to start one."
    one_character = True
    lasting = ("hp", "max_hp", "healing_since", "seconds_per_hp", "wound_pace", "needs_treatment")
    adds_marks = True

    def stock_npcs(self, rules: RpcssRules) -> dict[str, dict[str, Any]]:
        return {"Thug": {}, "Guard": {"role": "agent-warlord"}, "Captain": {"role": "head-warlord"}}

    def allows_ambush(self, rules: RpcssRules) -> bool:
        return True

    def new_sheet(self, rules: RpcssRules) -> RpcssSheet:
        return RpcssSheet(rules.row(FOUNDLING).hp, rules.row(FOUNDLING).hp)

    def reset(self, table: RpcssTable, character: Character[RpcssSheet]) -> None:
        sheet = character.sheet
        recovery.set_hp(sheet, sheet.max_hp, table.rules, table.now)
        sheet.needs_treatment = sheet.ambushed = False

    def refresh(self, character: Character[RpcssSheet], rules: RpcssRules, now: int) -> None:
        sheet = character.sheet
        if character.fight is None:
            # When the realm changes the table, the unhurt stay unhurt and the hurt are not healed.
            max_hp = rules.row(sheet.role).hp
            sheet.hp = max_hp if sheet.hp == sheet.max_hp else min(sheet.hp, max_hp)
            sheet.max_hp = max_hp
        recovery.catch_up(sheet, now)

    def check_fit(self, table: RpcssTable, key: str) -> None:
        sheet = table.sheet(key)
        if sheet.hp > 0:
            return
        if due := recovery.next_hp_at(sheet):
            advice = f"The first HP returns in {duration(due - table.now)}."
        else:
            advice = "Wait for the wound roll." if sheet.defeat else "Find a healer."
        raise Refusal("beaten", f"{table.name(key)} cannot fight at 0 HP. {advice}")

    def unsettled(self, table: RpcssTable, key: str) -> str:
        if table.sheet(key).defeat:
            return "Your wound has yet to be rolled or spared. Wait for that."
        if wounds.at_mercy_of(table, key):
            return "You have someone at your mercy. First say: wound (or spare)"
        return ""

    def lasting_harm(self, table: RpcssTable, key: str) -> str:
        sheet = table.sheet(key)
        return "has not recovered yet" if sheet.hp < sheet.max_hp or sheet.needs_treatment else ""

    def obligation(self, table: RpcssTable, key: str) -> str:
        return "holds a post" if track_of(table.sheet(key).role) else ""

    def is_decided(self, table: RpcssTable) -> bool:
        return ambush.are_settled(table.require_fight())

    def on_enter(self, table: RpcssTable, fighter: Fighter) -> None:
        # A scene has its sides drawn, so it needs no quarrels.
        if table.require_fight().judge is None:
            ambush.enter(table.require_fight(), fighter)

    def set_health(self, table: RpcssTable, fighter: Fighter, hp: int) -> None:
        recovery.set_hp(table.sheet(fighter.id), hp, table.rules, table.now)

    def on_click(self, table: RpcssTable, key: str) -> None:
        table.sheet(key).ambushed = False

    def on_out(self, table: RpcssTable, fighter: Fighter, how: Exit, by: str | None) -> None:
        if fighter.npc or table.require_fight().practice:
            return
        if how == "defeated" and by:
            wounds.offer(table, table.require_fight().avatar_of(by), fighter.id)
        elif how == "yielded" and (victor := _victor_over(table, fighter)):
            wounds.offer(table, victor, fighter.id)
        elif how == "forfeited" and (victor := _victor_over(table, fighter)):
            cast.hold_forfeit(table, fighter.id, victor)
            table.emit("wound_waits", victor, fighter.id)

    def on_forfeit_confirmed(self, table: RpcssTable, key: str, by: str) -> None:
        """The wound is rolled at once. An offer would lapse, since the winner may be offline."""
        table.require_out_of_fights(key)
        wounds.inflict(table, by, key, table.rules)

    def on_erase(self, table: RpcssTable, key: str) -> None:
        posts.strike_off(table, key)


def _victor_over(table: RpcssTable, loser: Fighter) -> str | None:
    """Whoever has the best claim, if still standing; otherwise their first foe who is."""
    fight = table.require_fight()
    opponents = [fighter.id for fighter in order.foes(fight, loser)]
    claimant = fight.state.yields_to.get(loser.id)
    victor = claimant if claimant in opponents else next(iter(opponents), None)
    return fight.avatar_of(victor) if victor else None


RULESET = Rpcss()
