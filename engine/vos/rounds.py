"""One fighter's round: how many strikes it has, whom they may go to, and when it is over."""

from engine import order, pacing
from engine.phrases import count
from engine.refusal import Refusal
from engine.state import Fighter
from engine.vos import effects
from engine.vos.state import VosTable, sheet_of, state_of


def allowance(table: VosTable, who: str) -> int:
    """Strikes in this fighter's present or next round."""
    sheet = sheet_of(table, who)
    strikes = table.rules.strikes(sheet.stance, sheet.agility, sheet.ambidextrous)
    lost = table.rules.sweep.strikes_lost if effects.find(table, "swept", on=who) else 0
    return max(strikes - lost, 0)


def explain_allowance(table: VosTable, who: str) -> str:
    """Such as `agility 49 gives 4 strikes at one per 10, less 1 for the sweep`."""
    sheet, rules = sheet_of(table, who), table.rules
    per = rules.style(sheet.stance).agility_per_strike
    strikes = rules.strikes(sheet.stance, sheet.agility, sheet.ambidextrous)
    text = f"agility {sheet.agility} gives {count(strikes, 'strike')}"
    if sheet.stance == "dual" and sheet.ambidextrous and sheet.agility >= per:
        text += f" at one per {per} for each hand"
    elif strikes > sheet.agility // per:
        text += ", the least allowed"
    else:
        text += f" at one per {per}"
    if lost := strikes - allowance(table, who):
        text += f", less {lost} for the sweep"
    return text


def strikes_left(table: VosTable, who: str) -> int:
    fight = table.fight
    used = fight.state.round.strikes if fight and fight.turn == who else 0
    return max(allowance(table, who) - used, 0)


def targets(table: VosTable, attacker: Fighter) -> list[Fighter]:
    """Whom the next strike may go to. Only firearms change target within a round."""
    fight = table.require_fight()
    chosen = fight.state.round.target if fight.turn == attacker.id else None
    free = chosen is None or sheet_of(table, attacker.id).shoots
    return [target for target in order.targets(fight, attacker) if free or target.id == chosen]


def require_striker(table: VosTable, key: str) -> Fighter:
    """The fighter on turn, provided that this avatar plays them and they have a strike left."""
    fight = order.require_active(table)
    if fight.state.spent == key and fight.turn != key:
        raise Refusal(
            "not_your_turn",
            f"Your strikes for this round are used: {explain_allowance(table, key)}. "
            f"It is {table.name(fight.turn)}'s turn.",
        )
    attacker = order.require_turn(table, key)
    if not strikes_left(table, attacker.id):
        advice = "Say: done" if fight.state.round.strikes else "Try another stance, or say: done"
        reason = explain_allowance(table, attacker.id)
        raise Refusal("no_strikes", f"{attacker.name} has no strike left: {reason}. {advice}")
    return attacker


def require_strike(table: VosTable, key: str, target_id: str) -> tuple[Fighter, Fighter]:
    attacker = require_striker(table, key)
    target = order.require_target(table, attacker, target_id)
    if target not in targets(table, attacker):
        chosen = table.name(state_of(table).round.target)
        raise Refusal(
            "target_fixed",
            f"Only firearms change target within a round. Strike {chosen} again, or say: done",
        )
    return attacker, target


def spend_strike(table: VosTable, attacker: Fighter, target: Fighter, failure: int = 0) -> None:
    current = state_of(table).round
    current.strikes += 1
    current.chain = table.rules.chained(sheet_of(table, attacker.id).stance, current.chain, failure)
    current.target, current.fresh_hit, current.head_shot = target.id, False, None


def follow_ups(table: VosTable) -> list[str]:
    """Which of grapple and sweep the last hit allows, leaving out any that could gain nothing."""
    fight = table.require_fight()
    current = fight.state.round
    if not current.fresh_hit:
        return []
    done_already = {
        "grapple": effects.find(table, "grappled", on=current.target, by=fight.turn),
        "sweep": effects.find(table, "swept", on=current.target),
    }
    return [move for move, effect in done_already.items() if not effect]


def pass_if_spent(table: VosTable, attacker: Fighter) -> None:
    """End this fighter's round if it has no strike and no follow-up left."""
    fight = table.fight
    if fight is None or fight.turn != attacker.id or follow_ups(table):
        return
    if not strikes_left(table, attacker.id) or not targets(table, attacker):
        order.end_turn(table)


def done(table: VosTable, key: str) -> None:
    fighter = order.require_turn(table, key)
    table.emit("done", fighter.id)
    order.end_turn(table)


def pass_round(table: VosTable, key: str) -> None:
    """As `done`, but under every system's limit on passes in a row."""
    fighter = order.require_turn(table, key)
    if pacing.is_idling(table, fighter):
        pacing.require_not_stalling(table, fighter)
        pacing.count_pass(table, fighter)
    done(table, key)


def review(table: VosTable) -> None:
    """After a change from outside the round: someone has left, or a sheet was edited."""
    fight = table.fight
    attacker = fight.fighter(fight.turn) if fight else None
    if fight is None or attacker is None or attacker.state != "standing":
        return
    current = fight.state.round
    open_to = [target.id for target in targets(table, attacker)]
    shot = current.head_shot
    if shot and (shot.target not in open_to or not strikes_left(table, attacker.id)):
        current.head_shot = None
    if current.target not in open_to:
        current.fresh_hit = False
    if current.strikes and not table.ruleset.is_decided(table):
        pass_if_spent(table, attacker)
