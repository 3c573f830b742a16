"""Opening a fight, joining one, and the blow itself."""

from collections.abc import Collection

from engine import entering, order
from engine.refusal import Refusal
from engine.rpcss import quarrels, recovery
from engine.rpcss.state import RpcssState, RpcssTable
from engine.state import Fight, Fighter


def attack(table: RpcssTable, key: str, target: str, near: Collection[str] = ()) -> None:
    """Strike on one's turn; or, from outside a fight, open one or join the target's."""
    if table.fight and not entering.request_of(table.fight, key):
        attacker = order.require_turn(table, key)
        _strike(table, attacker, order.require_target(table, attacker, target))
    elif fight := require_can_engage(table, key, target, near):
        table.sit(fight)
        entering.require_newcomer(table, key)
        newcomer = entering.enlist(table, key, key)
        newcomer.foes = [target]
        order.admit(table, newcomer)
    else:
        _open(table, key, target)


def require_ready(table: RpcssTable, key: str) -> None:
    entering.require_free(table, key)
    table.ruleset.check_fit(table, key)


def require_can_engage(
    table: RpcssTable, key: str, target: str, near: Collection[str]
) -> Fight[RpcssState] | None:
    """Refuse unless this player may set upon `target`. Gives the fight they would be joining."""
    require_ready(table, key)
    name = table.name(target)
    if target == key:
        raise Refusal("self_target", "You cannot attack yourself. Pick someone else.")
    if target not in near:
        raise Refusal("not_near", f"{name} is not within chat range. Go closer.")
    entering.require_available(table, target)
    table.ruleset.check_fit(table, target)
    if table.sheet(target).ambushed:
        raise Refusal(
            "protected", f"{name} has not clicked since the last opening blow. Wait until they do."
        )
    fight = table.fight_of(target)
    fighter = fight.fighter(target) if fight else None
    if fight is None or fighter is None:
        return None
    if fight.phase == "paused":
        raise Refusal("paused", f"{name} is in a paused fight. Wait until it goes on.")
    if fighter.away:
        raise Refusal("target_away", f"{name} is away and cannot be hit. Wait for them.")
    return fight


def _open(table: RpcssTable, key: str, target: str) -> None:
    # The target's request to join another fight is dropped, or asking would protect them.
    if (other := table.fight_of(target)) and (request := entering.request_of(other, target)):
        other.requests.remove(request)
    fight = table.open_fight(table.avatar(key).region)
    fight.fighters = [entering.enlist(table, who, who) for who in (key, target)]
    order.start(table)
    table.sheet(target).ambushed = True
    _strike(table, *fight.fighters)


def _strike(table: RpcssTable, attacker: Fighter, target: Fighter) -> None:
    rules, sheet = table.rules, table.sheet(target.id)
    attack, defence = rules.row(table.sheet(attacker.id).role).attack, rules.row(sheet.role).defence
    blow = table.dice.roll(attacker.id, attack.dice, attack.sides, attack.bonus)
    guard = table.dice.roll(target.id, defence.dice, defence.sides, defence.bonus)
    hit = blow.total > guard.total
    if hit:
        recovery.set_hp(sheet, sheet.hp - rules.hp_per_hit, rules, table.now)
    quarrels.note_attack(attacker, target)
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
