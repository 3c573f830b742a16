"""The rolls that are not attacks: checks, contests and Chance."""

from typing import NamedTuple

from engine.dice import Roll
from engine.vos.rules import Stat
from engine.vos.state import VosTable, sheet_of


class Check(NamedTuple):
    roll: Roll
    margin: int


class Contest(NamedTuple):
    # In pairs, ties first.
    rolls: list[Roll]
    margins: list[int]

    @property
    def won(self) -> bool:
        return self.margins[-2] > self.margins[-1]


def check(table: VosTable, who: str, stat: Stat, at: int) -> Check:
    """The roll's total is the draw, from 0 to `at`; dice count from 1, hence the -1."""
    roll = table.dice.roll(who, 1, at + 1, -1)
    return Check(roll, sheet_of(table, who).stat(stat) - roll.total)


def contest(
    table: VosTable, attacker: tuple[str, Stat], defender: tuple[str, Stat], at: int
) -> Contest:
    checks: list[Check] = []
    while not checks or checks[-2].margin == checks[-1].margin:
        checks += [check(table, *attacker, at), check(table, *defender, at)]
    return Contest([each.roll for each in checks], [each.margin for each in checks])


def chance(table: VosTable, who: str, percent: int) -> tuple[Roll, bool]:
    """High is good, as in an attack."""
    roll = table.dice.roll(who, 1, 100)
    return roll, roll.total > 100 - percent
