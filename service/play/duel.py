"""The arithmetic of two fighters who take turns until one has been hit enough."""

from math import inf
from typing import NamedTuple


class Duel(NamedTuple):
    first_wins: float
    second_wins: float
    # The mean number of attacks by both. Infinite if neither can hit.
    attacks: float


def hits_to_beat(hp: int, per_hit: int) -> int:
    return -(-hp // per_hit)


def duel(first_hits: float, second_hits: float, first_lasts: int, second_lasts: int) -> Duel:
    """Solved, not sampled: from each one's chance to hit, and how many hits beat them."""
    if not (first_hits or second_hits):
        return Duel(0, 0, inf)
    p, q = first_hits, second_hits
    # By hits left to each: the outlook with the first to strike, and with the second.
    first_up = {(0, b): Duel(0, 1, 0) for b in range(1, second_lasts + 1)}
    second_up = {(a, 0): Duel(1, 0, 0) for a in range(1, first_lasts + 1)}
    cost = Duel(0, 0, 1)
    for a in range(1, first_lasts + 1):
        for b in range(1, second_lasts + 1):
            struck, hurt = second_up[a, b - 1], first_up[a - 1, b]
            # Two misses lead back to the same place, so divide by the chance of leaving it.
            first_up[a, b] = here = Duel._make(
                (c * (2 - p) + p * s + (1 - p) * q * h) / (p + q - p * q)
                for c, s, h in zip(cost, struck, hurt, strict=True)
            )
            second_up[a, b] = Duel._make(
                c + q * h + (1 - q) * f for c, h, f in zip(cost, hurt, here, strict=True)
            )
    return first_up[first_lasts, second_lasts]


def percent(chance: float) -> str:
    """Never rounded to a certainty that it is not."""
    if 0 < chance < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= chance < 1 - 1e-12 else f"{chance:.0%}"


def outlook(result: Duel, me_first: bool, opponent: str) -> str:
    """A duel as a sentence, told to one of the two."""
    if result.attacks == inf:
        return "Neither of you can win."
    chance = percent(result.first_wins if me_first else result.second_wins)
    length = f"about {result.attacks:.1f}" if result.attacks < 1000 else "over 1,000"
    who = "you strike" if me_first else f"{opponent} strikes"
    return f"If {who} next, you win {chance} of duels, in {length} attacks."
