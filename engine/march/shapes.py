"""The kinds of row that the tables of The Long March are made of."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from engine.dice import MAX_SIDES
from engine.rules import Rules, about, within

# What a shot has to get through. "troops" are NPC groups, and "soldier" is a player on foot.
Armour = Literal[
    "troops",
    "soldier",
    "soft",
    "light",
    "medium",
    "heavy",
    "super heavy",
    "fortress",
    "plane",
    "low plane",
]
ARMOURS: tuple[Armour, ...] = get_args(Armour)
TANKS: tuple[Armour, ...] = ("light", "medium", "heavy", "super heavy")
PLANES: tuple[Armour, ...] = ("plane", "low plane")

MAX_HP = 999
MAX_AMMO = 9999
# The side of NPCs who belong to no faction, and so take no phase.
ENEMY = "Enemy"

Face = Annotated[int, within(1, MAX_SIDES, "A natural roll")]
Aliases = Annotated[tuple[str, ...], Meta(max_length=10, description="Other names for it")]
Weapons = Annotated[tuple[str, ...], Meta(max_length=5, description="Its weapons, main one first")]


class Band(Rules, frozen=True):
    """Runs up to the next band's face. A range is rolled evenly."""

    from_face: Annotated[int, within(1, MAX_SIDES, "The lowest natural roll of this band")]
    least: Annotated[int, within(0, 100, "The least that it comes to")]
    most: Annotated[int, within(0, 100, "The most that it comes to")]

    def __post_init__(self) -> None:
        if self.least > self.most:
            raise ValueError("least must not be more than most")


Bands = Annotated[tuple[Band, ...], Meta(min_length=1, max_length=20)]


def band_at(bands: tuple[Band, ...], face: int) -> Band:
    return next(band for band in reversed(bands) if face >= band.from_face)


class Load(Rules, frozen=True):
    """Ammunition for one mission."""

    least: Annotated[int, within(0, 99, "The fewest clips")]
    most: Annotated[int, within(0, 99, "The most clips")]
    each: Annotated[int, within(1, 100, "Shots in a clip")] = 1

    def __post_init__(self) -> None:
        if self.least > self.most:
            raise ValueError("least must not be more than most")


Loads = Annotated[dict[str, Load], Meta(max_length=5, description="Its ammunition, by name")]


class Weapon(Rules, frozen=True):
    hurts: Annotated[dict[Armour, str], about("Its damage table, for each armour that it can hurt")]
    spends: Annotated[
        tuple[str, ...], Meta(min_length=1, max_length=3, description="The ammunition that it uses")
    ]
    waste: Annotated[str, about("The waste table for a miss; with none, any shot costs one")] = ""
    needs: Annotated[dict[Armour, Face], about("The natural roll that it needs, by armour")] = {}
    bounces: Annotated[bool, about("A tank's shell, which thick armour can bounce")] = False
    dives: Annotated[bool, about("A plane that fires it at the ground is then low")] = False
    also: Aliases = ()


class Kit(Rules, frozen=True):
    weapons: Weapons
    ammo: Loads
    medic: Annotated[bool, about("May try to revive the down")] = False
    also: Aliases = ()


class Bonus(Rules, frozen=True):
    ground: Annotated[int, within(-20, 20, "Against anything on the ground")] = 0
    air: Annotated[int, within(-20, 20, "Against planes")] = 0


class Kind(Rules, frozen=True):
    """Something that a GM can spawn."""

    armour: Annotated[Armour, about("What a shot at it has to get through")]
    hp: Annotated[int, within(1, MAX_HP, "Hit points; for troops, the usual size of a group")]
    weapons: Weapons = ()
    ammo: Loads = {}
    attack: Annotated[Bonus, about("Added to its attack rolls")] = Bonus()
    defence: Annotated[Bonus, about("Added to its defence rolls")] = Bonus()
    shots: Annotated[int, within(1, 5, "Shots a turn")] = 1
    seats: Annotated[int, within(0, 40, "Players that it holds, with the driver")] = 1
    mobile: Annotated[bool, about("It moves: false for guns and fortresses")] = True
    bounces: Annotated[int, within(0, 20, "Tank hits that bounce off it in a mission")] = 0
    breaks_down: Annotated[bool, about("The GM may call for a breakdown roll")] = False
    parts: Annotated[str, about("The list of parts that a critical hit draws from")] = ""
    training: Annotated[str, about("The training that its crew should have")] = ""
    trained_bonus: Annotated[int, within(0, 20, "Added against tanks by a trained crew")] = 0
    untrained_needs: Annotated[
        int, within(1, MAX_SIDES, "The natural roll that an untrained crew needs")
    ] = 1
    also: Aliases = ()
