"""The exact odds of RPCSS, under any realm's table."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import inf
from statistics import fmean
from typing import TYPE_CHECKING

from engine.phrases import duration
from engine.rpcss.roles import FOUNDLING, POSTS, title
from engine.rpcss.rules import Row, RpcssRules
from engine.rpcss.state import RpcssTable
from service.play.duel import Duel, duel, hits_to_beat, outlook, percent
from service.play.odds import OddsTable, require_someone_else

if TYPE_CHECKING:
    from icepool import Die

ROWS = (FOUNDLING, *POSTS)


@lru_cache(maxsize=64)
def _faces(dice: int, sides: int) -> "Die[int]":
    # Imported late: it is slow to load, and most workers never need it.
    import icepool

    return dice @ icepool.d(sides)


@lru_cache(maxsize=512)
def hit_chance(attacker: Row, defender: Row) -> Fraction:
    attack = _faces(attacker.attack.dice, attacker.attack.sides)
    defence = _faces(defender.defence.dice, defender.defence.sides)
    lead = attacker.attack.bonus - defender.defence.bonus
    ways = sum(count * defence.quantity("<", total + lead) for total, count in attack.items())
    return Fraction(ways, attack.denominator() * defence.denominator())


def band_chances(rules: RpcssRules, loser: Row) -> list[Fraction]:
    faces = _faces(rules.wound_dice.dice, rules.wound_dice.sides)
    ways = dict.fromkeys(rules.wound_bands, 0)
    for total, count in faces.items():
        ways[rules.band_of(total + rules.wound_dice.bonus + loser.wound_bonus)] += count
    return [Fraction(count, faces.denominator()) for count in ways.values()]


def _duel(rules: RpcssRules, first: Row, second: Row, first_hp: int, second_hp: int) -> Duel:
    return duel(
        float(hit_chance(first, second)),
        float(hit_chance(second, first)),
        hits_to_beat(first_hp, rules.hp_per_hit),
        hits_to_beat(second_hp, rules.hp_per_hit),
    )


def tables(rules: RpcssRules) -> list[OddsTable]:
    rows = [rules.row(role) for role in ROWS]
    labels = [title(role) for role in ROWS]
    duels = {(a, b): _duel(rules, a, b, a.hp, b.hp) for a in rows for b in rows}

    def grid(cell: Callable[[Row, Row], float]) -> list[tuple[str, list[float | None]]]:
        return [
            (label, [None if (value := cell(a, b)) == inf else value for b in rows])
            for label, a in zip(labels, rows, strict=True)
        ]

    mean = fmean(duels[a, b].attacks for a in rows for b in rows)
    overall = (
        "A blank is a pairing in which neither can hit."
        if mean == inf
        else f"Over all {len(rows) ** 2} pairings it is {mean:.2f}."
    )
    return [
        OddsTable(
            "Chance to hit",
            "The chance that one attack breaks through. Slaves and servants roll as foundlings.",
            "chance",
            "Attacker",
            "Defender",
            labels,
            grid(lambda a, b: float(hit_chance(a, b))),
        ),
        OddsTable(
            "Chance to win",
            "The chance that whoever strikes first wins a duel from full health.",
            "chance",
            "Strikes first",
            "Opponent",
            labels,
            grid(lambda a, b: duels[a, b].first_wins),
        ),
        OddsTable(
            "Fight length",
            f"The mean number of attacks in a duel, by both sides together. {overall} "
            "The rulebook expects a fight to take 3 or 4 turns.",
            "number",
            "Strikes first",
            "Opponent",
            labels,
            grid(lambda a, b: duels[a, b].attacks),
        ),
        _wound_table(rules, dict(zip(labels, rows, strict=True))),
    ]


def _wound_table(rules: RpcssRules, losers: dict[str, Row]) -> OddsTable:
    """One column for each outcome, which is what a loser has, however many bands lead to it."""
    ends = [f"-{band.from_total - 1}" for band in rules.wound_bands[1:]] + ["+"]
    totals = [f"{band.from_total}{end}" for band, end in zip(rules.wound_bands, ends, strict=True)]
    outcomes: dict[str, list[int]] = {}
    for index, band in enumerate(rules.wound_bands):
        outcome = f"{'post lost, ' * band.loses_post}{duration(band.seconds_per_hp)} per HP"
        outcomes.setdefault(outcome, []).append(index)

    def cells(loser: Row) -> list[float | None]:
        chances = band_chances(rules, loser)
        return [float(sum(chances[index] for index in bands)) for bands in outcomes.values()]

    return OddsTable(
        "Grievous wounds",
        "The chance of each band when the winner rolls the wound, with the loser's bonus.",
        "chance",
        "Loser",
        "Wound roll",
        [f"{', '.join(totals[at] for at in bands)}: {each}" for each, bands in outcomes.items()],
        [(label, cells(row)) for label, row in losers.items()],
        column_keys=list(outcomes),
    )


def line(table: RpcssTable, me: str, who: str) -> str:
    """From the hit points that both have now."""
    require_someone_else(me, who)
    rules, name = table.rules, table.name(who)
    my_hp, their_hp = table.sheet(me).hp, table.sheet(who).hp
    mine, theirs = rules.row(table.sheet(me).role), rules.row(table.sheet(who).role)
    hits = (
        f"Against {name}: you hit {percent(float(hit_chance(mine, theirs)))} of the time, "
        f"and are hit {percent(float(hit_chance(theirs, mine)))}."
    )
    if not (my_hp and their_hp):
        return f"{hits} Nobody fights at 0 HP."
    if table.fight and table.fight.turn == who:
        return f"{hits} {outlook(_duel(rules, theirs, mine, their_hp, my_hp), False, name)}"
    return f"{hits} {outlook(_duel(rules, mine, theirs, my_hp, their_hp), True, name)}"
