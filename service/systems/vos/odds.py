"""Exact odds of a chain."""

from collections import Counter, defaultdict
from functools import cache, lru_cache
from typing import Any

from engine.phrases import count
from engine.refusal import Refusal
from engine.vos import effects, rounds
from engine.vos.rules import ATTACK_DIE, MAX_STAT, Stance, VosRules
from engine.vos.state import VosTable, sheet_of
from service.play.odds import OddsTable

EDGES = (-20, -10, 0, 10, 20, 40)
AGILITIES = (10, 20, 30, 40, 50, 60, 80, 100, MAX_STAT)
_TITLES: dict[Stance, str] = {
    "bare": "Bare hands",
    "melee": "Melee weapons",
    "firearm": "Firearms",
    "dual": "Two firearms, ambidextrous",
}


def _hitting_faces(to_beat: int) -> int:
    return min(max(ATTACK_DIE - to_beat, 0), ATTACK_DIE)


@lru_cache(maxsize=128)
def hits_by_strike(to_beat: int, step: int, from_base: bool, strikes: int) -> list[float]:
    """Expected hits after 0, 1, 2… strikes. `to_beat` is the base less the attacker's edge."""
    import icepool

    die = icepool.d(ATTACK_DIE)
    # Once this much difficulty has been added, no roll can hit. Treating all larger amounts as this
    # one keeps the calculation small.
    hopeless = max(ATTACK_DIE - to_beat, 0)

    @cache
    def added_up(added: int) -> Any:
        failures = (max(to_beat + added - face, 0) for face in die)
        return icepool.Die(Counter(min(added + step + failure, hopeless) for failure in failures))

    chain = icepool.Die([0])
    totals = [0.0]
    for left in reversed(range(strikes)):
        faces = sum(_hitting_faces(to_beat + added) * ways for added, ways in chain.items())
        totals.append(totals[-1] + faces / (chain.denominator() * ATTACK_DIE))
        if from_base:
            # Under this rule a good roll lowers the added difficulty again, so cap it only where
            # the remaining strikes could never bring it back within reach.
            recoverable = hopeless + max(hopeless - step, 0) * max(left - 1, 0)
            chain = ((chain + (to_beat + step - die)).clip(step)).clip(None, recoverable)
        else:
            chain = chain.map(added_up, star=False)
    return totals


def tables(rules: VosRules) -> list[OddsTable]:
    found = []
    for stance, title in _TITLES.items():
        style = rules.style(stance)
        most = rules.strikes(stance, MAX_STAT, ambidextrous=True)
        columns = [
            hits_by_strike(style.base - edge, style.step, rules.chain_from_base, most)
            for edge in EDGES
        ]
        rows: list[tuple[str, list[float | None]]] = []
        for agility in AGILITIES:
            strikes = rules.strikes(stance, agility, ambidextrous=True)
            cells: list[float | None] = [column[strikes] for column in columns]
            rows.append((f"{agility} ({count(strikes, 'strike')})", cells))
        found.append(
            OddsTable(
                title=f"{title}: expected hits per chain",
                note=f"Every strike is rolled, from a base of {style.base}, with no effects.",
                unit="number",
                rows_are="Agility",
                columns_are="Attacker's skill less target's dodge",
                columns=[f"{edge:+d}" if edge else "0" for edge in EDGES],
                rows=rows,
                row_keys=[str(agility) for agility in AGILITIES],
            )
        )
    return found


def expected_hits(to_beat: list[int], chain: int, step: int, from_base: bool) -> float:
    """For one chain, quickly enough for a click. `to_beat` is per strike, without the chain.

    The misses of one strike spread evenly over a run of chain lengths, so each run is noted by
    its two ends and all are summed in one sweep.
    """
    chances, hits = {chain: 1.0}, 0.0
    for target in to_beat:
        ends: dict[int, float] = defaultdict(float)
        for added, chance in chances.items():
            needed = target + added
            hitting = _hitting_faces(needed)
            hits += chance * hitting / ATTACK_DIE
            if not from_base and min(to_beat) + added >= ATTACK_DIE:
                continue
            after = step + (0 if from_base else added)
            ends[after] += chance * hitting / ATTACK_DIE
            ends[after + 1] -= chance * hitting / ATTACK_DIE
            if hitting < ATTACK_DIE:
                ends[after + max(needed - ATTACK_DIE, 0)] += chance / ATTACK_DIE
                ends[after + needed] -= chance / ATTACK_DIE
        chances, running = {}, 0.0
        for added in range(min(ends, default=0), max(ends, default=0)):
            running += ends.get(added, 0.0)
            if running > 1e-15:
                chances[added] = running
    return hits


def _one_way(table: VosTable, attacker: str, target: str) -> str:
    mine, theirs = sheet_of(table, attacker), sheet_of(table, target)
    strikes = rounds.strikes_left(table, attacker)
    if not strikes:
        return "no strikes"
    difficulty = effects.difficulty(table, attacker, target)
    first = difficulty.total - difficulty.chain - (mine.skill - theirs.dodge)
    one_strike_only = not effects.find(table, "reeling", on=target, by=attacker)
    later = first - (difficulty.modifiers.get("stun", 0) if one_strike_only else 0)
    hits = expected_hits(
        [first] + [later] * (strikes - 1),
        difficulty.chain,
        table.rules.style(mine.stance).step,
        table.rules.chain_from_base,
    )
    chance = _hitting_faces(first + difficulty.chain)
    return (
        f"{chance}% to hit at {difficulty.total}, {hits:.2f} hits from {count(strikes, 'strike')}"
    )


def line(table: VosTable, key: str, who: str) -> str:
    """With present stances and effects. A judge is given the odds of the NPC on turn."""
    fight = table.fight
    if fight and key == fight.judge and fight.turn and fight.turn in fight.state.npcs:
        key = fight.turn
    if who == key:
        raise Refusal("self_target", "Name an opponent to see your odds against them.")
    return (
        f"{table.name(key)}: {_one_way(table, key, who)}. "
        f"{table.name(who)}: {_one_way(table, who, key)}."
    )
