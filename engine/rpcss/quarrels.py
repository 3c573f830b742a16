"""Who is up against whom. With no challenge to draw the sides, attacks and joins decide it."""

from engine import order
from engine.rpcss.state import RpcssState
from engine.state import Fight, Fighter


def enter(fight: Fight[RpcssState], fighter: Fighter) -> None:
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


def are_settled(fight: Fight[RpcssState]) -> bool:
    return not any(order.foes(fight, fighter) for fighter in fight.standing())


def _fill_in_openers(fight: Fight[RpcssState]) -> None:
    """The first two fighters are each other's foes.

    A fight stored before foes were recorded gets them here too, when someone next joins. Its
    earlier joiners keep None, which stands for everyone.
    """
    openers = fight.fighters[:2]
    for fighter, other in zip(openers, reversed(openers), strict=True):
        if fighter.foes is None:
            fighter.foes = [other.id]
