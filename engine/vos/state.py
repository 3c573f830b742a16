"""The VOS sheet, and what a VOS fight remembers."""

from typing import Literal

from msgspec import Struct, convert, field

from engine.state import Sheet
from engine.table import Table
from engine.vos.rules import STATS, Stance, Stat, VosRules

Pronoun = Literal["his", "her", "their", "its"]


class VosSheet(Sheet):
    strength: int
    agility: int
    perception: int
    willpower: int
    martial_arts: int
    melee: int
    firearms: int
    dodge: int
    dirty_pool: int
    ambidextrous: bool = False
    dead: bool = False
    stance: Stance = "bare"
    melee_weapon: str = ""
    firearm_weapon: str = ""
    pronoun: Pronoun = "their"

    def stat(self, name: Stat) -> int:
        value: int = getattr(self, name)
        return value

    @property
    def shoots(self) -> bool:
        return self.stance in ("firearm", "dual")

    @property
    def skill(self) -> int:
        if self.shoots:
            return self.firearms
        return self.melee if self.stance == "melee" else self.martial_arts

    @property
    def weapon(self) -> str:
        """As it reads after "with": `his katana`."""
        name = {
            "bare": "bare hands",
            "melee": self.melee_weapon or "weapon",
            "firearm": self.firearm_weapon or "firearm",
            "dual": f"{self.firearm_weapon} in each hand" if self.firearm_weapon else "two guns",
        }[self.stance]
        return f"{self.pronoun} {name}"


def new_sheet(rules: VosRules) -> VosSheet:
    stats: dict[str, int] = dict.fromkeys(STATS, rules.sheets.start)
    return convert({"hp": rules.max_hp, "max_hp": rules.max_hp, **stats}, VosSheet)


EffectKind = Literal[
    # Until an escape or a release.
    "pinned",
    # The holder's bonus, for the rest of the round in which they grappled.
    "grappled",
    # The opponent's bonus, until the end of their next round.
    "staggered",
    # Until the end of the victim's next round.
    "swept",
    # Until both recovery checks succeed.
    "stunned",
    # The stunner's bonus for one strike, and for a whole round after a failed recovery.
    "open",
    "reeling",
]


class Effect(Struct, frozen=True):
    kind: EffectKind
    # Who suffers it, and the opponent who caused it or gains by it.
    on: str
    by: str


class HeadShot(Struct):
    """One that has been asked for and not yet rolled."""

    # Ties an answer to this very shot, so that the factors cannot be swapped under it.
    number: int
    target: str
    factors: list[str]
    approved: bool = False
    # Whether a hit would kill a player's character for good.
    lasting: bool = False


class Round(Struct):
    """The turn under way."""

    strikes: int = 0
    # What the strikes so far add to the next one's difficulty.
    chain: int = 0
    target: str | None = None
    # The last move was a hit that a grapple or sweep may follow.
    fresh_hit: bool = False
    head_shot: HeadShot | None = None
    # Players who have said no to a head shot, and are not to be asked again this round.
    unwilling: list[str] = []


class VosState(Struct):
    round: Round = field(default_factory=Round)
    effects: list[Effect] = []
    hits_taken: dict[str, int] = {}
    npcs: dict[str, VosSheet] = {}
    # The judge's base difficulty, in place of each stance's own.
    base: int | None = None
    npc_head_shots_waived: bool = False
    head_shots_asked: int = 0
    # Whose round has just ended with every strike used, to explain a strike too many.
    spent: str | None = None


VosTable = Table[VosSheet, VosRules, VosState]


def state_of(table: VosTable) -> VosState:
    return table.require_fight().state


def sheet_of(table: VosTable, who: str) -> VosSheet:
    """A player's sheet or an NPC's."""
    npc = table.fight.state.npcs.get(who) if table.fight else None
    return npc or table.sheet(who)
