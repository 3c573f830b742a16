"""The numbers of VOS chain combat."""

from typing import Annotated, Literal, get_args

from engine.dice import MAX_SIDES
from engine.rules import Rules, about, within

Stat = Literal[
    "strength",
    "agility",
    "perception",
    "willpower",
    "martial_arts",
    "melee",
    "firearms",
    "dodge",
    "dirty_pool",
]
Stance = Literal["bare", "melee", "firearm", "dual"]
STATS: tuple[Stat, ...] = get_args(Stat)
STANCES: tuple[Stance, ...] = get_args(Stance)

MAX_STAT = 120
MAX_HITS = 50
MAX_BASE = 200
# A check at D draws from 0 to D, which takes a die of D + 1 sides.
MAX_CHECK = MAX_SIDES - 1
# A whole chain has to fit in one line of chat.
MAX_STRIKES = 24
# A difficulty is a percentage.
ATTACK_DIE = 100


class Style(Rules, frozen=True):
    agility_per_strike: Annotated[int, within(1, MAX_STAT, "Agility needed for each strike")]
    base: Annotated[int, within(0, MAX_BASE, "Difficulty of a round's first strike")]
    step: Annotated[int, within(0, 100, "What each strike adds to the next one's difficulty")]


class Grapple(Rules, frozen=True):
    at: Annotated[int, within(1, MAX_CHECK, "Both roll strength at this")] = 75
    bonus: Annotated[int, within(-100, 0, "To the holder's remaining strikes that round")] = -10
    pinned: Annotated[int, within(0, 100, "To the strikes of whoever is pinned")] = 10
    escape_at: Annotated[int, within(1, MAX_CHECK, "Strength against agility, to keep a pin")] = 75


class Sweep(Rules, frozen=True):
    at: Annotated[int, within(1, MAX_CHECK, "Both roll agility at this")] = 75
    strikes_lost: Annotated[int, within(0, MAX_STRIKES, "Strikes lost in the next round")] = 1


class Stagger(Rules, frozen=True):
    chance: Annotated[
        int, within(0, 100, "Percent chance to keep one's feet after a failed grapple or sweep")
    ] = 50
    bonus: Annotated[int, within(-100, 0, "To the opponent's next round")] = -10


class Stun(Rules, frozen=True):
    at: Annotated[int, within(1, MAX_CHECK, "Dirty pool against martial arts, at this")] = 100
    bonus: Annotated[int, within(-100, 0, "To the attacker's strikes on the stunned")] = -20
    penalty: Annotated[int, within(0, 100, "To the strikes of the stunned")] = 20
    recover_at: Annotated[int, within(1, MAX_CHECK, "Perception and willpower, each round")] = 70


class HeadShotFactors(Rules, frozen=True):
    short: Annotated[int, within(-100, 100, "Short range")] = 5
    short_sniper: Annotated[int, within(-100, 100, "Short range, sniper")] = 15
    mid: Annotated[int, within(-100, 100, "Mid range")] = 10
    mid_sniper: Annotated[int, within(-100, 100, "Mid range, sniper")] = 5
    long: Annotated[int, within(-100, 100, "Long range")] = 15
    long_sniper: Annotated[int, within(-100, 100, "Long range, sniper")] = 10
    cover: Annotated[int, within(-100, 100, "The target is behind cover")] = 5
    potshot: Annotated[int, within(-100, 100, "Fired on the run or on the draw")] = 10
    moving: Annotated[int, within(-100, 100, "The target is moving")] = 15
    pointblank: Annotated[int, within(-100, 100, "Under 5 feet")] = -5
    execution: Annotated[int, within(-100, 100, "Barrel to the head")] = -10
    immobile: Annotated[int, within(-100, 100, "The target cannot move")] = -10
    surprise: Annotated[int, within(-100, 100, "The target is unaware")] = -15


class Sheets(Rules, frozen=True):
    start: Annotated[int, within(0, MAX_STAT, "Each stat of a new character or NPC")] = 30
    each: Annotated[int, within(0, MAX_STAT, "The most that a player may give one stat")] = 50
    total: Annotated[
        int, within(0, MAX_STAT * len(STATS), "The most that a player may give all stats together")
    ] = 330
    staff_only: Annotated[bool, about("Only staff may set stats")] = False

    def __post_init__(self) -> None:
        if self.start > self.each or self.start * len(STATS) > self.total:
            raise ValueError(
                f"a new sheet must be within the limits: start at most each, and {len(STATS)} "
                "times start at most total"
            )


class VosRules(Rules, frozen=True):
    bare: Annotated[Style, about("Bare hands")] = Style(10, 50, 10)
    melee: Annotated[Style, about("Melee weapons")] = Style(10, 50, 10)
    firearm: Annotated[Style, about("Firearms and other projectiles")] = Style(20, 60, 20)
    dual_hands: Annotated[
        int, within(1, 4, "Multiplies the shots of the ambidextrous who dual wield")
    ] = 2
    min_strikes: Annotated[
        int, within(0, MAX_STRIKES, "Strikes a round, however low the agility")
    ] = 0
    chain_from_base: Annotated[
        bool, about("Count each step from the base difficulty, so that steps do not add up")
    ] = False
    hits: Annotated[
        int, within(0, MAX_HITS, "Hits that defeat a fighter; 0 leaves it to the judge")
    ] = 5
    grapple: Annotated[Grapple, about("Grapples and pins")] = Grapple()
    sweep: Annotated[Sweep, about("Sweeps")] = Sweep()
    stagger: Annotated[Stagger, about("After a failed grapple or sweep")] = Stagger()
    stun: Annotated[Stun, about("Blinding and stunning")] = Stun()
    head_shot: Annotated[HeadShotFactors, about("Added to a head shot")] = HeadShotFactors()
    sheets: Annotated[Sheets, about("What players may put on their own sheets")] = Sheets()

    def __post_init__(self) -> None:
        for stance in STANCES:
            if self.strikes(stance, MAX_STAT, ambidextrous=True) > MAX_STRIKES:
                raise ValueError(
                    f"agility {MAX_STAT} would give more than {MAX_STRIKES} strikes in the "
                    f"{stance} stance: raise agility_per_strike"
                )

    @property
    def max_hp(self) -> int:
        """Where hits defeat nobody, 1 stands for being on one's feet."""
        return self.hits or 1

    def style(self, stance: Stance) -> Style:
        return {"bare": self.bare, "melee": self.melee}.get(stance, self.firearm)

    def strikes(self, stance: Stance, agility: int, ambidextrous: bool) -> int:
        hands = self.dual_hands if stance == "dual" and ambidextrous else 1
        return max(agility // self.style(stance).agility_per_strike * hands, self.min_strikes)

    def chained(self, stance: Stance, chain: int, failure: int) -> int:
        """What the chain adds to the next strike, given what it added to this one."""
        return (0 if self.chain_from_base else chain) + self.style(stance).step + failure
