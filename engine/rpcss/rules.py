"""The numbers of RPCSS."""

from itertools import pairwise
from typing import Annotated

from msgspec import Meta, structs

from engine.rpcss.roles import COMMONERS
from engine.rules import DAY, MINUTE, Pool, Rules, about, within

MAX_HP = 20
# Keeps the exact odds of all 81 pairings quick to work out.
MAX_POOL_TOTAL = 300


def _check_size(name: str, pool: Pool) -> None:
    if pool.dice * pool.sides > MAX_POOL_TOTAL:
        raise ValueError(f"{name}: dice times sides must be at most {MAX_POOL_TOTAL}")


class Row(Rules, frozen=True):
    attack: Annotated[Pool, about("Attack dice")]
    defence: Annotated[Pool, about("Defend dice")]
    wound_bonus: Annotated[int, within(-1000, 1000, "G.W.B.: added to wound rolls against them")]
    hp: Annotated[int, within(1, MAX_HP, "Hit points")]

    def __post_init__(self) -> None:
        _check_size("attack", self.attack)
        _check_size("defence", self.defence)


def _row(attack: int, defence: int, wound_bonus: int, hp: int) -> Row:
    return Row(Pool(3, 6, attack), Pool(3, 6, defence), wound_bonus, hp)


class RoleTable(Rules, frozen=True):
    foundling: Annotated[Row, about("Foundling, Slave and Servant")] = _row(-2, 0, 4, 2)
    agent_warlord: Annotated[Row, about("Agent to Warlord")] = _row(2, 1, 0, 3)
    agent_coin_master: Annotated[Row, about("Agent to Coin Master")] = _row(0, 1, 0, 3)
    agent_spy_master: Annotated[Row, about("Agent to Spy Master")] = _row(1, 2, 0, 3)
    agent_diplomat: Annotated[Row, about("Agent to Diplomat")] = _row(1, 0, 0, 3)
    head_warlord: Annotated[Row, about("Head Warlord")] = _row(3, 2, 1, 3)
    head_coin_master: Annotated[Row, about("Head Coin Master")] = _row(1, 2, 1, 3)
    head_spy_master: Annotated[Row, about("Head Spy Master")] = _row(2, 3, 1, 3)
    head_diplomat: Annotated[Row, about("Head Diplomat")] = _row(2, 1, 2, 4)


class WoundBand(Rules, frozen=True):
    from_total: Annotated[int, within(-2000, 3000, "The lowest total; it runs up to the next band")]
    seconds_per_hp: Annotated[int, within(MINUTE, 90 * DAY, "How long each HP takes to return")]
    needs_treatment: Annotated[bool, about("The loser must see a healer")] = False
    loses_post: Annotated[bool, about("The loser becomes a foundling")] = False


class RpcssRules(Rules, frozen=True):
    roles: Annotated[RoleTable, about("Dice and hit points by role")] = RoleTable()
    hp_per_hit: Annotated[int, within(1, MAX_HP, "Hit points that a hit takes")] = 1
    wound_dice: Annotated[Pool, about("The grievous wound roll")] = Pool(3, 8)
    wound_bands: Annotated[
        tuple[WoundBand, ...],
        Meta(min_length=1, max_length=20, description="Worst first; sparing gives the last"),
    ] = (
        WoundBand(3, 4 * DAY, needs_treatment=True, loses_post=True),
        WoundBand(7, 4 * DAY, needs_treatment=True),
        WoundBand(14, 3 * DAY, needs_treatment=True),
        WoundBand(21, 2 * DAY),
    )
    offer_seconds: Annotated[
        int, within(10, DAY, "How long the winner has to choose between wound and spare")
    ] = 10 * MINUTE
    seconds_per_hp: Annotated[
        int, within(MINUTE, 90 * DAY, "How long each HP lost without being beaten takes to return")
    ] = 2 * DAY
    recovery_waits_for_treatment: Annotated[
        bool, about("A wound that needs treatment starts to heal only when treated")
    ] = False

    def __post_init__(self) -> None:
        _check_size("wound_dice", self.wound_dice)
        if any(low.from_total >= high.from_total for low, high in pairwise(self.wound_bands)):
            raise ValueError("wound_bands must be listed by rising from_total")
        least_bonus = min(row.wound_bonus for row in structs.astuple(self.roles))
        lowest = self.wound_dice.dice + self.wound_dice.bonus + least_bonus
        if self.wound_bands[0].from_total > lowest:
            raise ValueError(
                f"wound_bands must start at from_total {lowest} or less, "
                "the lowest wound roll, so that every roll has a band"
            )

    def row(self, role: str) -> Row:
        row: Row = getattr(self.roles, "foundling" if role in COMMONERS else role.replace("-", "_"))
        return row

    def band_of(self, total: int) -> WoundBand:
        return next(band for band in reversed(self.wound_bands) if total >= band.from_total)
