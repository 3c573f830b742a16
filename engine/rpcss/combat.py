"""Opening a fight, joining one, and the blow itself."""

from collections.abc import Collection

from engine import ambush, entering, order
from engine.ambush import require_can_engage, require_ready
from engine.rpcss import recovery
from engine.rpcss.state import RpcssTable
from engine.state import Fighter

__all__ = ["attack", "require_can_engage", "require_ready"]


def attack(table: RpcssTable, key: str, target: str, near: Collection[str] = ()) -> None:
    """Strike on one's turn; or, from outside a fight, open one or join the target's."""
    if table.fight and not entering.request_of(table.fight, key):
        attacker = order.require_turn(table, key)
        _strike(table, attacker, order.require_target(table, attacker, target))
    elif fight := require_can_engage(table, key, target, near):
        ambush.barge_in(table, key, target, fight)
    else:
        fight = ambush.set_upon(table, key, target)
        order.start(table)
        _strike(table, *fight.fighters)


def _strike(table: RpcssTable, attacker: Fighter, target: Fighter) -> None:
    rules, sheet = table.rules, table.sheet(target.id)
    attack, defence = rules.row(table.sheet(attacker.id).role).attack, rules.row(sheet.role).defence
    blow = table.dice.roll(attacker.id, attack.dice, attack.sides, attack.bonus + attacker.bonus)
    guard = table.dice.roll(target.id, defence.dice, defence.sides, defence.bonus + target.bonus)
    hit = blow.total > guard.total
    if hit:
        recovery.set_hp(sheet, sheet.hp - rules.hp_per_hit, rules, table.now)
    ambush.note_attack(attacker, target)
    yields_to = table.require_fight().state.yields_to
    # Only a hit takes over the right to wound someone who yields. If a miss did, a friend could
    # join, swing once, and spare them.
    if hit or target.id not in yields_to:
        yields_to[target.id] = attacker.id
    table.emit(
        "attack", attacker.id, target.id, [blow, guard], hit=hit, hp=sheet.hp, max_hp=sheet.max_hp
    )
    if sheet.hp == 0:
        order.take_out(table, target, "defeated", attacker.id)
    order.end_turn(table)
