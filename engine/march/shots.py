"""What a shot needs and does, worked out from the tables. Combat and the odds both read it."""

from collections.abc import Collection
from typing import NamedTuple

from engine.march.rules import MarchRules
from engine.march.shapes import PLANES, TANKS, Armour, Band, Bonus, Kind, band_at
from engine.phrases import a_or_an
from engine.refusal import Refusal

_ARMOUR_WORDS: dict[Armour, str] = {
    "troops": "infantry",
    "soldier": "infantry",
    "soft": "a gun or soft vehicle",
    "fortress": "a fortress",
    "plane": "a plane at height",
    "low plane": "a plane",
}


class Stance(NamedTuple):
    """All that the dice need to know about one side of a shot."""

    kind: Kind
    player: bool
    low: bool = False
    moving: bool = False
    weather: int = 0
    training: Collection[str] = ()

    @property
    def armour(self) -> Armour:
        return "low plane" if self.low and self.kind.armour == "plane" else self.kind.armour


class Shot(NamedTuple):
    attack_die: int
    attack_bonus: int
    defence_die: int
    defence_bonus: int
    # The lowest natural roll that can do harm.
    needs: int
    bands: tuple[Band, ...]

    def wins(self, face: int, defence_face: int) -> bool:
        return face > 1 and face + self.attack_bonus > defence_face + self.defence_bonus

    def hits(self, face: int, defence_face: int) -> bool:
        return (
            self.wins(face, defence_face)
            and face >= self.needs
            and band_at(self.bands, face).most > 0
        )


def plan(rules: MarchRules, attacker: Stance, weapon_name: str, target: Stance) -> Shot:
    """The shot, or a refusal that says why no roll could make it hurt."""
    weapon, armour, kind = rules.weapons[weapon_name], target.armour, attacker.kind
    bands = rules.damage[weapon.hurts[armour]] if armour in weapon.hurts else ()
    harmful = [band.from_face for band in bands if band.most]
    what = _ARMOUR_WORDS.get(armour, a_or_an(f"{armour} tank"))
    if not harmful:
        raise Refusal("cannot_hurt", f"The {weapon_name} cannot hurt {what}. Pick another target.")

    trained = not attacker.player or kind.training in attacker.training
    needs = max(2, harmful[0], weapon.needs.get(armour, 1), 1 if trained else kind.untrained_needs)
    attack_die = rules.player_die if attacker.player else rules.npc_die
    if needs > attack_die:
        raise Refusal(
            "cannot_hurt",
            f"The {weapon_name} must roll {needs} or more against {what}, and NPCs roll only "
            f"up to {attack_die}. Pick another target.",
        )
    attack_bonus = _versus(kind.attack, target) + attacker.weather
    attack_bonus += rules.moving_attack if attacker.moving else 0
    attack_bonus += kind.trained_bonus if trained and armour in TANKS else 0
    defence_bonus = _versus(target.kind.defence, attacker) + target.weather
    defence_bonus += rules.moving_defence if target.moving else 0
    defence_die = rules.player_die if target.player else rules.npc_die
    return Shot(attack_die, attack_bonus, defence_die, defence_bonus, needs, bands)


def _versus(bonus: Bonus, opponent: Stance) -> int:
    return bonus.air if opponent.armour in PLANES else bonus.ground
