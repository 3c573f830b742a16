"""The numbers of RP Tools."""

from itertools import pairwise
from typing import Annotated

from msgspec import Meta

from engine.cast import MAX_XP
from engine.rules import DAY, HOUR, MINUTE, Pool, Rules, about, within

MAX_LEVEL = 9999


class HeartsBand(Rules, frozen=True):
    from_level: Annotated[int, within(1, MAX_LEVEL, "The lowest level of this band")]
    hearts: Annotated[int, within(1, 20, "Hearts at the start of a fight")]


class XpBand(Rules, frozen=True):
    from_xp: Annotated[int, within(0, MAX_XP, "The XP that earns this level")]
    level: Annotated[int, within(1, MAX_LEVEL, "The level")]


class RpToolsRules(Rules, frozen=True):
    dice: Annotated[Pool, about("What each side rolls")] = Pool(2, 6)
    hearts: Annotated[
        tuple[HeartsBand, ...], Meta(min_length=1, max_length=50, description="Hearts by level")
    ] = (
        HeartsBand(1, 2),
        HeartsBand(50, 3),
        HeartsBand(100, 4),
        HeartsBand(150, 5),
        HeartsBand(200, 6),
        HeartsBand(250, 7),
        HeartsBand(300, 8),
        HeartsBand(350, 9),
    )
    hearts_per_hit: Annotated[int, within(1, 20, "Hearts that a hit takes")] = 1
    staff_set_levels: Annotated[bool, about("Only staff may set levels")] = False
    rest_seconds: Annotated[
        int, within(0, 30 * DAY, "How long the defeated must rest before another fight")
    ] = 0
    defender_rolls: Annotated[bool, about("The defender clicks for their own roll")] = False
    defence_seconds: Annotated[
        int, within(10, HOUR, "How long a defender has to click before the roll is made for them")
    ] = 5 * MINUTE
    levels_follow_xp: Annotated[bool, about("XP decides each level, by the table below")] = False
    xp_levels: Annotated[
        tuple[XpBand, ...], Meta(min_length=1, max_length=500, description="Levels by XP")
    ] = (
        XpBand(0, 1),
        XpBand(100, 50),
        XpBand(300, 100),
        XpBand(600, 150),
        XpBand(1000, 200),
        XpBand(1500, 250),
        XpBand(2100, 300),
        XpBand(2800, 350),
    )

    def __post_init__(self) -> None:
        if any(a.from_xp >= b.from_xp or a.level > b.level for a, b in pairwise(self.xp_levels)):
            raise ValueError("xp_levels must be listed by rising from_xp and level")
        if self.hearts[0].from_level != 1:
            raise ValueError("hearts must start at from_level 1, so that every level has a band")
        if any(low.from_level >= high.from_level for low, high in pairwise(self.hearts)):
            raise ValueError("hearts must be listed by rising from_level")

    def hearts_at(self, level: int) -> int:
        return next(band.hearts for band in reversed(self.hearts) if level >= band.from_level)

    def level_at(self, xp: int) -> int:
        return next((band.level for band in reversed(self.xp_levels) if xp >= band.from_xp), 1)
