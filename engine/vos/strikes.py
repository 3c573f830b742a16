"""Strikes, one at a time or the whole chain."""

from engine import order
from engine.state import Fighter
from engine.vos import effects, rounds
from engine.vos.rules import ATTACK_DIE
from engine.vos.state import VosTable, sheet_of, state_of


def attack(table: VosTable, key: str, target_id: str) -> None:
    attacker, target = rounds.require_strike(table, key, target_id)
    _strike(table, attacker, target)
    rounds.pass_if_spent(table, attacker)


def chain(table: VosTable, key: str, target_id: str) -> None:
    """Every strike that is left, or as many as it takes; then the round is over."""
    attacker, target = rounds.require_strike(table, key, target_id)
    while target.state == "standing" and rounds.strikes_left(table, attacker.id):
        _strike(table, attacker, target)
    if table.fight and table.fight.turn == attacker.id:
        order.end_turn(table)


def _strike(table: VosTable, attacker: Fighter, target: Fighter) -> None:
    if roll_strike(table, attacker, target) and sheet_of(table, target.id).hp == 0:
        order.take_out(table, target, "defeated", attacker.id)


def roll_strike(
    table: VosTable, attacker: Fighter, target: Fighter, head_shot: dict[str, int] | None = None
) -> bool:
    """Roll one strike, count its hit and move the chain on. `head_shot` holds its factors."""
    state = state_of(table)
    mine, theirs = sheet_of(table, attacker.id), sheet_of(table, target.id)
    difficulty = effects.difficulty(table, attacker.id, target.id)
    difficulty.modifiers.update(head_shot or {})
    roll = table.dice.roll(attacker.id, 1, ATTACK_DIE, mine.skill - theirs.dodge)
    margin = roll.total - difficulty.total
    hit = margin > 0

    rounds.spend_strike(table, attacker, target, failure=max(-margin, 0))
    effects.drop(table, "open", on=target.id, by=attacker.id)
    if hit:
        state.round.fresh_hit = not mine.shoots
        state.hits_taken[target.id] = state.hits_taken.get(target.id, 0) + 1
        if head_shot is not None:
            theirs.hp = 0
        elif table.rules.hits:
            theirs.hp = max(theirs.hp - 1, 0)
    table.emit(
        "attack",
        attacker.id,
        target.id,
        [roll],
        hit=hit,
        difficulty=difficulty.total,
        margin=margin,
        base=difficulty.base,
        chain=difficulty.chain,
        modifiers=difficulty.modifiers,
        strike=state.round.strikes,
        stance=mine.stance,
        weapon=mine.weapon,
        head_shot=head_shot is not None,
        hp=theirs.hp,
        max_hp=theirs.max_hp,
        hits_taken=state.hits_taken.get(target.id, 0),
    )
    return hit
