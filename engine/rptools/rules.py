"""The numbers of RP Tools."""

from itertools import pairwise
from typing import Annotated

from msgspec import Meta

from engine.rules import DAY, HOUR, MINUTE, Pool, Rules, about, within

MAX_LEVEL = 9999


class HeartsBand(Rules, frozen=True):
    from_level: Annotated[int, within(1, MAX_LEVEL, "The lowest level of this band")]
    hearts: Annotated[int, within(1, 20, "Hearts at the start of a fight")]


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

    def __post_init__(self) -> None:
        if self.hearts[0].from_level != 1:
            raise ValueError("hearts must start at from_level 1, so that every level has a band")
        if any(low.from_level >= high.from_level for low, high in pairwise(self.hearts)):
            raise ValueError("hearts must be listed by rising from_level")

    def hearts_at(self, level: int) -> int:
        return next(band.hearts for band in reversed(self.hearts) if level >= band.from_level)
