"""Fights that open with a blow. With no challenge to draw the sides, attacks and joins decide them.

A system that uses this has `ambushed` on its sheet, and clears it in `on_click`.
"""

from collections.abc import Collection
from typing import Any

from engine import entering, order
from engine.refusal import Refusal
from engine.state import Fight, Fighter
from engine.table import AnyTable


def require_ready(table: AnyTable, key: str) -> None:
    entering.require_free(table, key)
    table.ruleset.check_fit(table, key)


def require_can_engage(
    table: AnyTable, key: str, target: str, near: Collection[str]
) -> Fight[Any] | None:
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
    if fight and fight.judge and not entering.request_of(fight, target):
        gm = table.avatar(fight.judge)
        raise Refusal(
            "target_busy", f"{name} is in a scene. To take part, say: join {gm.username or gm.key}"
        )
    fighter = fight.fighter(target) if fight else None
    if fight is None or fighter is None:
        return None
    if fight.phase == "paused":
        raise Refusal("paused", f"{name} is in a paused fight. Wait until it goes on.")
    if fighter.away:
        raise Refusal("target_away", f"{name} is away and cannot be hit. Wait for them.")
    return fight


def barge_in(table: AnyTable, key: str, target: str, fight: Fight[Any]) -> None:
    """Join the target's fight, against them, at the end of the order."""
    table.sit(fight)
    entering.require_newcomer(table, key)
    newcomer = entering.enlist(table, key, key)
    newcomer.foes = [target]
    order.admit(table, newcomer)


def set_upon(table: AnyTable, key: str, target: str) -> Fight[Any]:
    """Open a fight between the two. The caller starts it and strikes the first blow."""
    # The target's request to join another fight is dropped, or asking would protect them.
    if (other := table.fight_of(target)) and (request := entering.request_of(other, target)):
        other.requests.remove(request)
    fight = table.open_fight(table.avatar(key).region)
    fight.fighters = [entering.enlist(table, who, who) for who in (key, target)]
    table.sheet(target).ambushed = True
    return fight


def enter(fight: Fight[Any], fighter: Fighter) -> None:
    """A newcomer who named no foe takes up their allies' quarrels, or with no ally, everyone's."""
    _fill_in_openers(fight)
    if fighter.foes is not None:
        return
    others = [other for other in fight.standing() if other is not fighter]
    if allies := [other for other in others if other.side == fighter.side]:
        others = [foe for ally in allies for foe in order.foes(fight, ally)]
    fighter.foes = list(dict.fromkeys(other.id for other in others))


def note_attack(attacker: Fighter, target: Fighter) -> None:
    if attacker.foes is not None and target.id not in attacker.foes:
        attacker.foes.append(target.id)


def are_settled(fight: Fight[Any]) -> bool:
    return not any(order.foes(fight, fighter) for fighter in fight.standing())


def _fill_in_openers(fight: Fight[Any]) -> None:
    """The first two fighters are each other's foes.

    A fight stored before foes were recorded gets them here too, when someone next joins. Its
    earlier joiners keep None, which stands for everyone.
    """
    openers = fight.fighters[:2]
    for fighter, other in zip(openers, reversed(openers), strict=True):
        if fighter.foes is None:
            fighter.foes = [other.id]
