"""What is remembered: a soldier between missions, and a mission while it runs."""

from typing import Literal

from msgspec import Struct

from engine.march.rules import MarchRules
from engine.state import Sheet
from engine.table import Table

MAX_LABEL = 30
MAX_BIO = 300
MAX_ORDERS = 400


class Vehicle(Struct):
    """A personal vehicle, whose damage outlasts a mission."""

    kind: str
    name: str
    hp: int
    may_repair: bool = False


class MarchSheet(Sheet):
    kit: str = ""
    # What the player calls their main weapon. It changes no number.
    weapon: str = ""
    bio: str = ""
    training: list[str] = []
    vehicle: Vehicle | None = None
    dead: bool = False
    # Missions still to serve as a recruit.
    recruit: int = 0


class Dodge(Struct):
    """A shot just dodged, which a relocation is rolled against."""

    by: str
    attack_die: int
    attack_bonus: int
    defence_bonus: int
    bounces: bool


class Unit(Struct, omit_defaults=True):
    """A soldier, group or vehicle in a mission. It shares its id with a fighter."""

    # A soldier's kit, or anything else's row in `units`.
    kind: str
    # A soldier's are on their sheet.
    hp: int = 0
    max_hp: int = 0
    ammo: dict[str, int] = {}
    # The ammunition rolled for each kit or kind, so that changing kit and back is no re-roll.
    issued: dict[str, dict[str, int]] = {}
    condition: Literal["fit", "down", "captured", "carried", "dead", "destroyed"] = "fit"
    kills: int = 0
    # Shots taken this round. Any other action uses them all.
    shots: int = 0
    moving: bool = False
    low: bool = False
    stalled: bool = False
    dodge: Dodge | None = None
    # The round, and the place in its order, from which it is a target again.
    hidden_until: tuple[int, int] = (0, 0)

    aboard: str | None = None
    medics_tried: list[str] = []
    # Training for this mission only.
    training: list[str] = []
    deployed: bool = False
    briefed: bool = False
    may_return: bool = False

    driver: str | None = None
    owner: str | None = None
    personal: bool = False
    bounces: int = 0
    # Secret: for its crew and the GM.
    lost_parts: list[str] = []
    # One NPC on foot with hit points of their own, such as a boss. A group's `hp` is its size.
    individual: bool = False


class Faction(Struct, omit_defaults=True):
    leader: str | None = None
    weather: int = 0
    support: bool = True
    # Secret: for its members and the GM.
    orders: str = ""


class Mission(Struct):
    # By name, which is also a fighter's side. The factionless enemy is listed last.
    factions: dict[str, Faction] = {}
    # Whether the GM has named the factions, so that a newcomer has to pick one.
    named: bool = False
    units: dict[str, Unit] = {}
    order: list[str] = []
    acting: str | None = None
    # When anyone last took a turn or ended a phase. Leaving or chatting is not play.
    last_played: int = 0
    open_terrain: bool = False
    locked: bool = False
    victor: str | None = None


MarchTable = Table[MarchSheet, MarchRules, Mission]
