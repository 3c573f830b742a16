"""How often each face has come up, beside how often it should."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from service.realm.entry import Entry

MAX_PLOTS = 6
MAX_BARS = 20


class Bar(NamedTuple):
    label: str
    rolled: int
    expected: float
    # Two standard deviations: fair dice leave this band about one time in twenty.
    spread: float


class Plot(NamedTuple):
    sides: int
    thrown: int
    bars: list[Bar]

    @property
    def top(self) -> float:
        return max(max(bar.rolled, bar.expected + bar.spread) for bar in self.bars)


def plots(entries: Iterable[Entry]) -> list[Plot]:
    """A plot for each of the kinds of die most thrown in public."""
    faces: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for entry in entries:
        for event in entry.events:
            for roll in event.rolls if event.audience is None else ():
                faces[roll.sides].update(roll.dice)
    kinds = sorted(faces, key=lambda sides: -faces[sides].total())[:MAX_PLOTS]
    return [_plot(sides, faces[sides]) for sides in kinds if faces[sides]]


def _plot(sides: int, faces: Counter[int]) -> Plot:
    thrown = faces.total()
    width = 1 if sides <= MAX_BARS else math.ceil(sides / 10)
    bars = []
    for low in range(1, sides + 1, width):
        high = min(low + width - 1, sides)
        chance = (high - low + 1) / sides
        bars.append(
            Bar(
                label=str(low) if low == high else f"{low}–{high}",
                rolled=sum(faces[face] for face in range(low, high + 1)),
                expected=thrown * chance,
                spread=2 * math.sqrt(thrown * chance * (1 - chance)),
            )
        )
    return Plot(sides, thrown, bars)
