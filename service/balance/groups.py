"""Every total that a group of dice can come to, with its exact chance."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from engine.expression.groups import FATE_OFFSET, Group

if TYPE_CHECKING:
    from icepool import Die

Chances = tuple[tuple[int, float], ...]

_MOST_PIPS = 1000
_MOST_DICE_TO_KEEP_FROM = 10
# Explosions are followed until they are this rare, which is far below what a page shows.
_NEGLIGIBLE = 1e-7
_LONGEST_CHAIN = 30


class Inexact(Exception):
    """There are too many ways for it to go. Estimate instead."""


@lru_cache(maxsize=256)
def chances_of(group: Group) -> Chances:
    # Imported late: it is large, and only a report needs it.
    import icepool

    if group.count * group.sides > _MOST_PIPS:
        raise Inexact
    die = icepool.d(group.sides) - FATE_OFFSET * group.fate
    if again := group.reroll:
        die = die.reroll(again.faces.include, depth=1 if again.once else "inf")
    if group.keep is None:
        total = group.count @ _one_die(group, die)
    elif group.target or group.explode or group.count > _MOST_DICE_TO_KEEP_FROM:
        raise Inexact
    else:
        pool = _one_die(group, die).pool(group.count)
        total = (pool.highest if group.highest else pool.lowest)(group.keep).sum()
    return tuple((worth, ways / total.denominator()) for worth, ways in total.items() if ways)


def _one_die(group: Group, die: Die[int]) -> Die[int]:
    """What one die adds to the group, with any that it explodes into."""
    explode = group.explode
    if explode is None:
        return die.map(lambda face: _score(group, face))
    chance = float(die.map(explode.faces.include).probability(True))
    lengths = range(1, _LONGEST_CHAIN)
    length = 1 if explode.once else next((n for n in lengths if chance**n < _NEGLIGIBLE), 0)
    if not length:
        raise Inexact

    def link(place: int, rest: Die[int] | int) -> Die[int]:
        def worth(face: int) -> Die[int] | int:
            weakened = face - (explode.mark == "!p" and place > 0)
            own = face if explode.mark == "!!" else _score(group, weakened)
            return own + rest if explode.faces.include(face) else own

        return die.map(worth)

    chain = link(length, 0)
    for place in reversed(range(length)):
        chain = link(place, chain)
    return chain.map(lambda worth: _score(group, worth)) if explode.mark == "!!" else chain


def _score(group: Group, face: int) -> int:
    if group.minimum is not None:
        face = max(face, group.minimum)
    if group.maximum is not None:
        face = min(face, group.maximum)
    if group.target is None:
        return face
    return group.target.include(face) - bool(group.failure and group.failure.include(face))
