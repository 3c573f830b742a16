"""Grapples, sweeps and stuns. None of them deals a hit."""

from typing import Literal

from engine import order
from engine.refusal import Refusal
from engine.state import Fighter
from engine.vos import checks, effects, rounds
from engine.vos.rules import Stat
from engine.vos.state import Effect, VosTable, sheet_of, state_of

FollowUp = Literal["grapple", "sweep"]


def require_follow_up(
    table: VosTable, key: str, move: FollowUp, named: str | None = None
) -> tuple[Fighter, Fighter]:
    attacker = order.require_turn(table, key)
    current = state_of(table).round
    if sheet_of(table, attacker.id).shoots:
        raise Refusal(
            "wrong_stance", f"A {move} follows a bare-handed or melee hit. Shoot instead."
        )
    if not current.fresh_hit or current.target is None:
        raise Refusal(
            "needs_hit", f"A {move} comes straight after a hit, one to a hit. Land a strike first."
        )
    name = table.name(current.target)
    if named not in (None, current.target):
        raise Refusal("target_fixed", f"You hit {name}, so only they can take the {move}.")
    if move not in rounds.follow_ups(table):
        state = "grappled this round" if move == "grapple" else "swept"
        raise Refusal(
            "no_stacking", f"{name} is already {state}. That does not stack: try another move."
        )
    return attacker, order.require_target(table, attacker, current.target)


def grapple(table: VosTable, key: str, named: str | None = None) -> None:
    attacker, target = require_follow_up(table, key, "grapple", named)
    if _follow_up(table, "grapple", attacker, target, "strength", table.rules.grapple.at):
        # One hold at a time, and whoever pins their own holder has turned the pin round.
        for pin in effects.find(table, "pinned", by=attacker.id):
            if pin.on != target.id:
                _let_go(table, pin)
        effects.drop(table, "pinned", on=attacker.id, by=target.id)
        effects.add(table, "pinned", target.id, attacker.id)
        effects.add(table, "grappled", target.id, attacker.id)
    rounds.pass_if_spent(table, attacker)


def sweep(table: VosTable, key: str, named: str | None = None) -> None:
    attacker, target = require_follow_up(table, key, "sweep", named)
    if _follow_up(table, "sweep", attacker, target, "agility", table.rules.sweep.at):
        effects.add(table, "swept", target.id, attacker.id)
    rounds.pass_if_spent(table, attacker)


def _follow_up(
    table: VosTable, move: FollowUp, attacker: Fighter, target: Fighter, stat: Stat, at: int
) -> bool:
    state_of(table).round.fresh_hit = False
    contest = checks.contest(table, (attacker.id, stat), (target.id, stat), at)
    table.emit(
        move, attacker.id, target.id, contest.rolls, at=at, margins=contest.margins, won=contest.won
    )
    if not contest.won:
        percent = table.rules.stagger.chance
        roll, steady = checks.chance(table, attacker.id, percent)
        if not steady:
            effects.add(table, "staggered", attacker.id, target.id)
        table.emit("chance", attacker.id, target.id, [roll], percent=percent, staggered=not steady)
    return contest.won


def require_stun(table: VosTable, key: str, target_id: str) -> tuple[Fighter, Fighter]:
    attacker, target = rounds.require_strike(table, key, target_id)
    if effects.find(table, "open", "reeling", on=target.id, by=attacker.id):
        raise Refusal(
            "no_stacking",
            f"You have the stun's bonus on {table.name(target.id)} already, and it does not "
            "stack. Attack instead.",
        )
    return attacker, target


def stun(table: VosTable, key: str, target_id: str, blinding: bool = False) -> None:
    """Blinding and stunning differ only in the telling."""
    attacker, target = require_stun(table, key, target_id)
    at = table.rules.stun.at
    contest = checks.contest(table, (attacker.id, "dirty_pool"), (target.id, "martial_arts"), at)
    rounds.spend_strike(table, attacker, target)
    if contest.won:
        effects.add(table, "stunned", target.id, attacker.id)
        effects.add(table, "open", target.id, attacker.id)
    table.emit(
        "stun",
        attacker.id,
        target.id,
        contest.rolls,
        at=at,
        margins=contest.margins,
        won=contest.won,
        blinding=blinding,
    )
    rounds.pass_if_spent(table, attacker)


def require_pins(table: VosTable, key: str) -> list[Effect]:
    """The pins that this avatar's fighters hold."""
    order.require_active(table)
    holders = order.require_standing(table, key)
    pins = [pin for holder in holders for pin in effects.find(table, "pinned", by=holder.id)]
    if not pins:
        raise Refusal("no_pin", "You have nobody pinned, so there is nobody to let go.")
    return pins


def release(table: VosTable, key: str, held: str | None = None) -> None:
    """Let go of `held`, or of everyone. It needs no turn."""
    pins = [pin for pin in require_pins(table, key) if held in (None, pin.on)]
    if not pins:
        raise Refusal("no_pin", f"You do not have {table.name(held)} pinned. See: status")
    for pin in pins:
        _let_go(table, pin)


def _let_go(table: VosTable, pin: Effect) -> None:
    effects.drop(table, "pinned", "grappled", on=pin.on, by=pin.by)
    table.emit("release", pin.by, pin.on)
