"""Where things are on a panel. Its picture is drawn from this, and touches are read against it."""

from typing import NamedTuple

WIDTH, HEIGHT = 1024, 512


class Area(NamedTuple):
    """In the picture's pixels, from its top left."""

    left: int
    top: int
    right: int
    bottom: int


DIE = "die"
# Each button sends the command that it is named for.
AREAS = {
    DIE: Area(36, 36, 492, 476),
    "menu": Area(540, 118, 976, 222),
    "roll": Area(540, 240, 976, 344),
    "status": Area(540, 362, 976, 466),
}


def area_at(u: float, v: float) -> str | None:
    """What lies under a touch. A texture's coordinates run from 0 to 1, from its bottom left."""
    x, y = u * WIDTH, (1 - v) * HEIGHT
    for name, area in AREAS.items():
        if area.left <= x <= area.right and area.top <= y <= area.bottom:
            return name
    return None
