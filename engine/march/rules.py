"""The numbers of The Long March, and the checks that they hang together."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Annotated

from msgspec import Meta, field

from engine.march import tables
from engine.march.shapes import ENEMY, Band, Bands, Kind, Kit, Weapon
from engine.rules import Rules, about, within

MAX_FACTIONS = 6
_NAME = re.compile(r"[a-z][a-z0-9 -]{0,23}")
_LABEL = re.compile(r"\w[\w '-]{0,39}")


def _table(description: str) -> Meta:
    return Meta(min_length=1, max_length=60, description=description)


class MarchRules(Rules, frozen=True):
    optional_defaults = ({"units": {"heavy anti-tank gun": None}},)

    player_die: Annotated[int, within(2, 100, "Sides of the die for players and the GM")] = 20
    npc_die: Annotated[int, within(2, 100, "Sides of the die for NPCs")] = 15
    critical_face: Annotated[
        int, within(2, 100, "The natural roll that never bounces, and costs a vehicle a part")
    ] = 20
    soldier_hp: Annotated[int, within(1, 50, "Hits that put a soldier down")] = 5
    down_hp: Annotated[int, within(1, 50, "Hit points of a soldier who is down")] = 2
    revived_hp: Annotated[int, within(1, 50, "Hit points after a medic's success")] = 2
    patched_hp: Annotated[int, within(0, 50, "Hit points gained from a medic's failure")] = 1
    return_fire_hits: Annotated[int, within(0, 10, "Hits from failing to dodge return fire")] = 1
    relocate_hits: Annotated[int, within(0, 10, "Hits from failing to relocate")] = 1
    moving_attack: Annotated[int, within(-20, 20, "Added to an attack on the move")] = -2
    moving_defence: Annotated[int, within(-20, 20, "Added to defence while on the move")] = 2
    repair_hp: Annotated[int, within(1, 10, "Hit points that a repair gives back")] = 1
    botched_repair_hp: Annotated[int, within(0, 10, "Hit points lost to a natural 1 in repair")] = 1
    recruit_missions: Annotated[
        int, within(0, 20, "Missions that a recruit serves with no vehicle or training")
    ] = 1
    max_weather: Annotated[int, within(0, 20, "The largest bonus or penalty from weather")] = 5
    max_units: Annotated[int, within(1, 60, "The most groups and vehicles in play at once")] = 30
    factions: Annotated[
        tuple[str, ...],
        Meta(min_length=1, max_length=MAX_FACTIONS, description="A new mission's factions"),
    ] = ("Allies", "Axis")
    first_kit: Annotated[str, about("The kit of a new soldier")] = "rifleman"
    damage: Annotated[dict[str, Bands], _table("Kills or damage of a hit, by natural roll")] = (
        field(default_factory=tables.DAMAGE.copy)
    )
    waste: Annotated[dict[str, Bands], _table("Rounds that a miss costs, by natural roll")] = field(
        default_factory=tables.WASTE.copy
    )
    weapons: Annotated[dict[str, Weapon], _table("Weapons")] = field(
        default_factory=tables.WEAPONS.copy
    )
    kits: Annotated[dict[str, Kit], _table("What a soldier can carry")] = field(
        default_factory=tables.KITS.copy
    )
    units: Annotated[dict[str, Kind], _table("Groups, vehicles, guns and planes")] = field(
        default_factory=tables.UNITS.copy
    )
    parts: Annotated[
        dict[str, Annotated[tuple[str, ...], Meta(min_length=1, max_length=20)]],
        _table("Parts that a vehicle can lose"),
    ] = field(default_factory=tables.PARTS.copy)

    def __post_init__(self) -> None:
        for name in ("critical_face", "npc_die"):
            if getattr(self, name) > self.player_die:
                raise ValueError(f"{name} must not be more than player_die")
        for name in ("down_hp", "revived_hp"):
            if getattr(self, name) > self.soldier_hp:
                raise ValueError(f"{name} must not be more than soldier_hp")
        self._check_names()
        self._check_bands("damage", self.damage, first_face=2)
        self._check_bands("waste", self.waste, first_face=1)
        _require_listed("first_kit", [self.first_kit], "kits", self.kits)
        for name, weapon in self.weapons.items():
            where = f"weapons.{name}"
            _require_listed(f"{where}.hurts", weapon.hurts.values(), "damage", self.damage)
            _require_listed(f"{where}.waste", filter(None, [weapon.waste]), "waste", self.waste)
            self._check_faces(f"{where}.needs", weapon.needs.values())
        for name in self.kits:
            self._check_arms(f"kits.{name}", self.soldier(name))
        for name, kind in self.units.items():
            where = f"units.{name}"
            if kind.armour in ("soldier", "low plane"):
                raise ValueError(f"{where}.armour cannot be {kind.armour}: use troops or plane")
            if (kind.armour == "troops") != (kind.seats == 0):
                raise ValueError(f"{where}.seats must be 0 for troops, and at least 1 otherwise")
            self._check_arms(where, kind)
            _require_listed(f"{where}.parts", filter(None, [kind.parts]), "parts", self.parts)
            self._check_faces(f"{where}.untrained_needs", [kind.untrained_needs])

    def _check_names(self) -> None:
        spent = [pool for weapon in self.weapons.values() for pool in weapon.spends]
        for name in [*self.weapons, *self.kits, *self.units, *self.trainings(), *spent]:
            if not _NAME.fullmatch(name):
                raise ValueError(f"{name[:40]!r} must be up to 24 of a-z, 0-9, spaces and hyphens")
        for label in [*self.factions, *(part for parts in self.parts.values() for part in parts)]:
            if not _LABEL.fullmatch(label):
                raise ValueError(f"{label[:40]!r} must be up to 40 letters, digits and spaces")
        sides = [name.casefold() for name in (*self.factions, ENEMY)]
        if len(set(sides)) < len(sides):
            raise ValueError(f"factions must differ from each other, and from {ENEMY}")

    def _check_bands(
        self, where: str, listed: Mapping[str, tuple[Band, ...]], first_face: int
    ) -> None:
        for name, bands in listed.items():
            faces = [band.from_face for band in bands]
            if faces[0] > first_face:
                raise ValueError(
                    f"{where}.{name} must start at from_face {first_face}, or a roll has no band"
                )
            if any(low >= high for low, high in pairwise(faces)):
                raise ValueError(f"{where}.{name} must be listed by rising from_face")
            self._check_faces(f"{where}.{name}", faces)

    def _check_faces(self, where: str, faces: Iterable[int]) -> None:
        if max(faces, default=0) > self.player_die:
            raise ValueError(f"{where} has a face that a d{self.player_die} cannot roll")

    def _check_arms(self, where: str, kind: Kind) -> None:
        _require_listed(f"{where}.weapons", kind.weapons, "weapons", self.weapons)
        spent = {pool: name for name in kind.weapons for pool in self.weapons[name].spends}
        if unused := kind.ammo.keys() - spent.keys():
            raise ValueError(
                f"{where}.ammo has {min(unused)[:40]!r}, which none of its weapons use"
            )
        # Nobody counts an NPC group's bullets.
        if kind.armour != "troops" and (missing := spent.keys() - kind.ammo.keys()):
            raise ValueError(f"{where}.ammo needs {min(missing)}, for its {spent[min(missing)]}")

    def kit_name(self, name: str) -> str:
        """A sheet's kit may have been struck from the rules since it was chosen."""
        return name if name in self.kits else self.first_kit

    def soldier(self, kit: str) -> Kind:
        carried = self.kits[kit]
        return Kind("soldier", self.soldier_hp, carried.weapons, carried.ammo, seats=0)

    def vehicles(self) -> dict[str, Kind]:
        """What a soldier can be granted or lent."""
        return {name: kind for name, kind in self.units.items() if kind.seats and kind.mobile}

    def trainings(self) -> list[str]:
        return list(dict.fromkeys(kind.training for kind in self.units.values() if kind.training))


def _require_listed(
    where: str, names: Iterable[str], table: str, listed: Mapping[str, object]
) -> None:
    for name in names:
        if name not in listed:
            raise ValueError(f"{where} names {name[:40]!r}, which is not in {table}")
