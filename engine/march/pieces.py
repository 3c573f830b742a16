"""One view of a soldier, a group or a vehicle, so that a move need not care which it has."""

from __future__ import annotations

from dataclasses import dataclass

from msgspec import structs

from engine import order
from engine.dice import Roll
from engine.march.shapes import ENEMY, Kind
from engine.march.shots import Stance
from engine.march.state import Faction, MarchSheet, MarchTable, Mission, Unit
from engine.refusal import Refusal
from engine.scenes import require_gm as require_gm
from engine.state import Fighter


@dataclass
class Piece:
    table: MarchTable
    fighter: Fighter
    unit: Unit

    @property
    def id(self) -> str:
        return self.fighter.id

    @property
    def name(self) -> str:
        return self.table.name(self.id)

    @property
    def side(self) -> str:
        return self.fighter.side

    @property
    def faction(self) -> Faction:
        return mission_of(self.table).factions[self.side]

    @property
    def is_soldier(self) -> bool:
        return not self.fighter.npc

    @property
    def kind(self) -> Kind:
        rules, name = self.table.rules, self.unit.kind
        return rules.soldier(name) if self.is_soldier else rules.units[name]

    @property
    def is_group(self) -> bool:
        """Whether its hit points count heads, so that each one lost is a kill."""
        return self.kind.armour == "troops" and not self.unit.individual

    @property
    def away(self) -> bool:
        """Whether staff have skipped its player, who has not clicked since."""
        return self.player is not None and piece_of(self.table, self.player).fighter.away

    @property
    def body(self) -> MarchSheet | Unit:
        """Where its hit points are kept."""
        return self.table.sheet(self.id) if self.is_soldier else self.unit

    @property
    def player(self) -> str | None:
        """Whose die it rolls. With None it rolls as an NPC."""
        return self.id if self.is_soldier else self.unit.driver

    @property
    def who(self) -> str:
        """How events name it: by its player, if it has one."""
        return self.player or self.id

    @property
    def run_by_gm(self) -> bool:
        return self.player is None and self.unit.owner is None

    @property
    def on_foot(self) -> bool:
        return self.kind.seats == 0 and self.unit.aboard is None

    @property
    def hidden(self) -> bool:
        return moment(self.table) < self.unit.hidden_until

    @property
    def training(self) -> list[str]:
        if self.player is None:
            return []
        lasting = self.table.sheet(self.player).training
        return list(dict.fromkeys([*lasting, *piece_of(self.table, self.player).unit.training]))

    def stance(self, training: list[str] | None = None) -> Stance:
        unit = self.unit
        parked = unit.owner is not None and unit.driver is None
        return Stance(
            structs.replace(self.kind, armour="soldier") if unit.individual else self.kind,
            self.player is not None,
            unit.low or parked,
            unit.moving,
            self.faction.weather,
            training or (),
        )

    def riders(self) -> list[Piece]:
        return [each for each in in_play(self.table) if each.unit.aboard == self.id]


def mission_of(table: MarchTable) -> Mission:
    return table.require_fight().state


def factions_of(table: MarchTable) -> list[str]:
    return [name for name in mission_of(table).factions if name != ENEMY]


def moment(table: MarchTable) -> tuple[int, int]:
    """The round, and how far along its order the mission is."""
    mission = mission_of(table)
    place = mission.order.index(mission.acting) if mission.acting else 0
    return table.require_fight().round, place


def find(table: MarchTable, who: str) -> Piece | None:
    """The piece, if it is in play in this table's mission."""
    fight = table.fight
    fighter = fight.fighter(who) if fight and fight.phase != "over" else None
    if fight is None or fighter is None or fighter.state != "standing":
        return None
    return Piece(table, fighter, fight.state.units[who])


def piece_of(table: MarchTable, who: str) -> Piece:
    fight = table.require_fight()
    if piece := find(table, who):
        return piece
    if who == fight.judge:
        raise Refusal("not_a_fighter", "The GM has no soldier in the mission. See: menu")
    if fight.fighter(who):
        raise Refusal("target_out", f"{table.name(who)} is out of the mission. Pick another.")
    raise Refusal("not_in_fight", f"{table.name(who)} is not in this mission. Pick another.")


def soldier_of(table: MarchTable, who: str) -> Piece:
    piece = piece_of(table, who)
    if not piece.is_soldier:
        raise Refusal("not_a_soldier", f"{piece.name} is not a player. Name a soldier.")
    return piece


def in_play(table: MarchTable, side: str | None = None) -> list[Piece]:
    fight = table.require_fight()
    return [
        Piece(table, fighter, fight.state.units[fighter.id])
        for fighter in fight.standing()
        if side in (None, fighter.side)
    ]


def exposed(piece: Piece) -> Piece:
    """What a shot at this piece strikes: the vehicle that they are in, or themselves."""
    return piece_of(piece.table, piece.unit.aboard) if piece.unit.aboard else piece


def controlled(piece: Piece) -> Piece:
    """What a soldier fights with: the vehicle that they drive, or themselves."""
    vehicle = exposed(piece)
    return vehicle if vehicle.unit.driver == piece.id else piece


def actor_for(table: MarchTable, key: str, npc: str | None = None) -> Piece:
    """The piece that this avatar acts with: their own, or as the GM the NPC named."""
    order.require_present(table, key)
    if npc is None:
        return controlled(piece_of(table, key))
    require_gm(table, key)
    piece = piece_of(table, npc)
    if not piece.run_by_gm:
        raise Refusal("not_an_npc", f"{piece.name} is a player's to move. Pick an NPC.")
    return piece


def roll_between(table: MarchTable, by: str, least: int, most: int, rolls: list[Roll]) -> int:
    """A number from a range, each as likely. A die that it takes is added to `rolls`."""
    if least == most:
        return least
    rolls.append(table.dice.roll(by, 1, most - least + 1, least - 1))
    return rolls[-1].total


def contest(table: MarchTable, by: str, sides: int) -> tuple[bool, list[Roll]]:
    """Whether `by` beats the GM's die, and every pair rolled: a tie is rolled again."""
    gm = table.fight.judge if table.fight else None
    rolls: list[Roll] = []
    while not rolls or rolls[-2].total == rolls[-1].total:
        rolls.append(table.dice.roll(by, 1, sides))
        rolls.append(table.dice.roll(gm or "gm", 1, table.rules.player_die))
    return rolls[-2].total > rolls[-1].total, rolls


def issue_ammo(piece: Piece) -> list[Roll]:
    """Fill it up. Clips are rolled for once in a mission."""
    unit = piece.unit
    rolls: list[Roll] = []
    if unit.kind not in unit.issued:
        unit.issued[unit.kind] = {
            pool: load.each * roll_between(piece.table, piece.id, load.least, load.most, rolls)
            for pool, load in piece.kind.ammo.items()
        }
    unit.ammo = dict(unit.issued[unit.kind])
    return rolls
