"""Head shots: asked for, confirmed by the judge, agreed to by a player target, then rolled."""

from collections.abc import Collection

from engine import order
from engine.phrases import listing
from engine.refusal import Refusal
from engine.state import Fighter
from engine.vos import effects, rounds, strikes
from engine.vos.rules import VosRules
from engine.vos.state import HeadShot, VosTable, sheet_of, state_of

DISTANCES = ("execution", "pointblank", "short", "mid", "long")
CIRCUMSTANCES = ("sniper", "cover", "potshot", "moving", "immobile", "surprise")


def check_factors(factors: Collection[str]) -> None:
    if unknown := [word for word in factors if word not in DISTANCES + CIRCUMSTANCES]:
        known = listing(DISTANCES + CIRCUMSTANCES)
        raise Refusal("bad_factors", f"'{unknown[0][:20]}' is no factor. They are {known}.")
    if sum(distance in factors for distance in DISTANCES) != 1:
        raise Refusal("bad_factors", f"Give exactly one distance: {listing(DISTANCES, 'or')}.")
    if "moving" in factors and "immobile" in factors:
        raise Refusal("bad_factors", "A target cannot be both moving and immobile. Pick one.")


def adjustments(rules: VosRules, factors: Collection[str]) -> dict[str, int]:
    """By row of the table. Sniper has no row of its own: it changes the three ranges."""
    rows = [
        f"{word}_sniper" if "sniper" in factors and word in ("short", "mid", "long") else word
        for word in DISTANCES + CIRCUMSTANCES
        if word in factors and word != "sniper"
    ]
    return {row: getattr(rules.head_shot, row) for row in rows}


def require_shooter(table: VosTable, key: str) -> Fighter:
    shooter = rounds.require_striker(table, key)
    if not sheet_of(table, shooter.id).shoots:
        raise Refusal(
            "wrong_stance", "A head shot needs a firearm. Before you strike, say: stance firearm"
        )
    if table.require_fight().judge is None:
        raise Refusal(
            "no_judge", "A head shot needs a judge, and this fight has none. Attack instead."
        )
    return shooter


def require_shot(table: VosTable, key: str, target_id: str) -> tuple[Fighter, Fighter]:
    require_shooter(table, key)
    shooter, target = rounds.require_strike(table, key, target_id)
    if target.id in state_of(table).round.unwilling:
        raise Refusal(
            "no_consent", f"{table.name(target.id)} has said no this round. Attack instead."
        )
    return shooter, target


def ask(
    table: VosTable, key: str, target_id: str, factors: Collection[str], trusted: bool = False
) -> None:
    """Rolled at once if nobody has to agree. `trusted` counts if the judge is the one asking."""
    shooter, target = require_shot(table, key, target_id)
    check_factors(factors)
    fight = table.require_fight()
    state = fight.state
    state.head_shots_asked += 1
    ordered = [word for word in DISTANCES + CIRCUMSTANCES if word in factors]
    state.round.head_shot = shot = HeadShot(state.head_shots_asked, target.id, ordered)
    if key == fight.judge or (target.npc and state.npc_head_shots_waived):
        shot.approved, shot.lasting = True, trusted and not fight.practice
    if shot.approved and target.npc:
        _fire(table, shot)
        return
    table.emit(
        "ask_head_shot",
        shooter.id,
        target.id,
        factors=adjustments(table.rules, ordered),
        difficulty=difficulty_of(table, shot),
        waiting=waiting_for(table),
    )


def difficulty_of(table: VosTable, shot: HeadShot) -> int:
    shooter = table.require_fight().turn or ""
    factors = adjustments(table.rules, shot.factors)
    return effects.difficulty(table, shooter, shot.target).total + sum(factors.values())


def pending(table: VosTable) -> HeadShot | None:
    fight = table.fight
    return fight.state.round.head_shot if fight and fight.phase == "active" else None


def waiting_for(table: VosTable) -> str | None:
    """The avatar whose answer is due: the judge first, then a player who is the target."""
    shot = pending(table)
    if shot is None:
        return None
    return shot.target if shot.approved else table.require_fight().judge


def require_pending(table: VosTable, number: int | None = None) -> HeadShot:
    order.require_active(table)
    shot = pending(table)
    if shot is None:
        raise Refusal("nothing_to_answer", "No head shot is waiting for an answer. See: status")
    if number not in (None, shot.number):
        raise Refusal("stale_menu", "That head shot has been changed. Click the dice to see it.")
    return shot


def approve(table: VosTable, key: str, trusted: bool, number: int | None = None) -> None:
    shot = require_pending(table, number)
    fight = order.require_present(table, key)
    if key != fight.judge:
        raise Refusal("judge_only", f"Only the judge, {table.name(fight.judge)}, can approve it.")
    if shot.approved:
        raise Refusal("already_agreed", f"It is approved. Wait for {table.name(shot.target)}.")
    shot.approved, shot.lasting = True, trusted and not fight.practice
    on_npc = shot.target in fight.state.npcs
    table.emit("approve", key, shot.target, waiting=None if on_npc else shot.target)
    if on_npc:
        _fire(table, shot)


def require_consent_due(table: VosTable, key: str) -> HeadShot:
    shot = require_pending(table)
    if shot.target != key:
        raise Refusal("not_the_target", "Only the target of a head shot can consent to it.")
    if not shot.approved:
        raise Refusal("not_approved", "The judge has not approved it yet. Wait for that.")
    order.require_present(table, key)
    return shot


def consent(table: VosTable, key: str) -> None:
    shot = require_consent_due(table, key)
    fight = table.require_fight()
    fight.turn_started = table.now
    table.emit("consent", key, fight.turn)
    _fire(table, shot)


def may_refuse(table: VosTable, key: str) -> bool:
    shot, fight = pending(table), table.fight
    return bool(shot and fight and key in (fight.judge, fight.turn, shot.target))


def refuse(table: VosTable, key: str) -> None:
    """The judge or the target says no, or the shooter thinks again. It costs no strike."""
    shot = require_pending(table)
    if not may_refuse(table, key):
        raise Refusal("nothing_to_answer", "That is for the judge, the shooter and the target.")
    fight = table.require_fight()
    fight.state.round.head_shot = None
    if key == shot.target:
        fight.state.round.unwilling.append(key)
    if key == shot.target and shot.approved:
        fight.turn_started = table.now
    table.emit("no_head_shot", key, fight.turn)


def require_not_held_up(table: VosTable, key: str) -> None:
    """A target must not stall over consent until the shooter can be skipped."""
    if (shot := pending(table)) and shot.approved:
        whose = "your" if key == shot.target else f"{table.name(shot.target)}'s"
        raise Refusal(
            "held_up",
            f"The turn waits for {whose} answer to a head shot. "
            "The target, the shooter or the judge can say: refuse",
        )


def _fire(table: VosTable, shot: HeadShot) -> None:
    fight = table.require_fight()
    shooter, target = fight.fighter(fight.turn), fight.fighter(shot.target)
    assert shooter and target, "a head shot is dropped when either of them leaves"
    if strikes.roll_strike(table, shooter, target, adjustments(table.rules, shot.factors)):
        # The scene may have turned to practice since the shot was approved.
        lasting = shot.lasting and not (target.npc or fight.practice)
        sheet_of(table, target.id).dead = lasting
        table.emit("death", shooter.id, target.id, lasting=lasting, npc=target.npc)
        order.take_out(table, target, "defeated", shooter.id)
    rounds.pass_if_spent(table, shooter)
