"""Exact odds, by weapon and target."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from engine.march import combat, shots
from engine.march.pieces import actor_for, find
from engine.march.rules import MarchRules
from engine.march.shapes import Kind, band_at
from engine.march.shots import Shot, Stance
from engine.march.state import MarchTable
from engine.refusal import Refusal
from service.play.duel import percent
from service.play.odds import OddsTable, require_someone_else
from service.systems.march.reading import MarchContext


class Chances(NamedTuple):
    hit: Fraction
    # Kills or damage from one shot, on average, counting misses.
    harm: Fraction


@lru_cache(maxsize=4096)
def chances(shot: Shot, hp: int, bounces_below: int = 0) -> Chances:
    """`hp` is all that the target has to lose. A hit under the face `bounces_below` does none."""
    hit = harm = Fraction(0)
    for face, wins in _winning_faces(*shot[:4]).items():
        band = band_at(shot.bands, face)
        if face >= shot.needs and band.most:
            hit += wins
            harm += wins * _mean(band.least, band.most, hp) * (face >= bounces_below)
    return Chances(hit, harm)


@lru_cache(maxsize=1024)
def _winning_faces(
    attack_die: int, attack_bonus: int, defence_die: int, defence_bonus: int
) -> dict[int, Fraction]:
    """The chance of rolling each face and winning with it. A natural 1 never wins."""
    import icepool  # Slow to import, and most workers never need it.

    attack, defence = icepool.d(attack_die), icepool.d(defence_die) + defence_bonus
    return {
        face: Fraction(attack.probability(face) * defence.probability("<", face + attack_bonus))
        for face in range(2, attack_die + 1)
    }


@lru_cache(maxsize=1024)
def _mean(least: int, most: int, hp: int) -> Fraction:
    return Fraction(sum(min(amount, hp) for amount in range(least, most + 1)), most - least + 1)


def _shooters(rules: MarchRules) -> dict[str, tuple[Stance, str]]:
    """Each weapon in a player's hands, once for each set of bonuses that can go with it."""
    carriers = {name: rules.soldier(name) for name in rules.kits}
    carriers |= {name: kind for name, kind in rules.units.items() if kind.seats}
    found: dict[object, tuple[str, Stance, str]] = {}
    for name, kind in carriers.items():
        for weapon in kind.weapons:
            label = weapon if kind.armour == "soldier" or weapon == name else f"{name}: {weapon}"
            trained = Stance(kind, player=True, training=[kind.training])
            flies = kind.armour == "plane"
            found.setdefault(
                (weapon, kind.attack, flies, kind.trained_bonus), (label, trained, weapon)
            )
            if kind.training and weapon == kind.weapons[0]:
                found[name, weapon] = f"{label}, untrained", Stance(kind, player=True), weapon
    return {label: (stance, weapon) for label, stance, weapon in found.values()}


def _targets(rules: MarchRules, player: bool) -> dict[str, Stance]:
    groups = [name for name, kind in rules.units.items() if kind.armour == "troops"]
    kinds: dict[str, Kind] = {"soldier": rules.soldier(rules.first_kit)} if player else {}
    kinds |= {} if player else {name: rules.units[name] for name in groups[:1]}
    alike: dict[object, str] = {}
    for name, kind in rules.units.items():
        if kind.seats and alike.setdefault((kind.armour, kind.hp, kind.defence), name) == name:
            kinds[name] = kind
    stances = {name: Stance(kind, player) for name, kind in kinds.items()}
    planes = [name for name, kind in kinds.items() if kind.armour == "plane"]
    return stances | {f"low {name}": stances[name]._replace(low=True) for name in planes[:1]}


def _cell(rules: MarchRules, attacker: Stance, weapon: str, target: Stance) -> Chances | None:
    try:
        return chances(shots.plan(rules, attacker, weapon, target), target.kind.hp)
    except Refusal:
        return None


def tables(rules: MarchRules) -> list[OddsTable]:
    found = []
    for player, whom in ((False, "NPCs"), (True, "players")):
        targets = _targets(rules, player)
        grid = {
            label: [_cell(rules, stance, weapon, target) for target in targets.values()]
            for label, (stance, weapon) in _shooters(rules).items()
        }
        die = rules.player_die if player else rules.npc_die
        assumed = (
            f"A player fires from a standstill in clear weather, and the target rolls a d{die}. "
            "Gun crews are trained unless it says otherwise. A blank is a shot that is refused."
        )
        hits = [(name, [c and float(c.hit) for c in cells]) for name, cells in grid.items()]
        harm = [(name, [c and float(c.harm) for c in cells]) for name, cells in grid.items()]
        average = "Misses count as 0. The target is unhurt, with its bounces used up."
        axes = "Weapon", "Target", list(targets)
        found += [
            OddsTable(f"Chance to hit {whom}", assumed, "chance", *axes, hits),
            OddsTable(f"Kills or damage a shot, against {whom}", average, "number", *axes, harm),
        ]
    return found


def line(context: MarchContext, who: str) -> str:
    table = context.table
    if table.fight and table.fight.judge == context.me:
        raise Refusal("no_odds", "The GM has no soldier in the mission. See: odds table")
    if find(table, context.me) is None:
        return _line_between_missions(context, who)
    attacker = actor_for(table, context.me)
    target, weapon, _, shot = combat.aim(attacker, who)
    bounces = table.rules.weapons[weapon].bounces and target.unit.bounces
    odds = chances(shot, target.body.hp, table.rules.critical_face if bounces else 0)
    return _worded(weapon, target.name, odds, target.is_group)


def _line_between_missions(context: MarchContext, who: str) -> str:
    """Soldier against soldier, both fresh and on foot."""
    require_someone_else(context.me, who)
    table: MarchTable = context.table
    rules = table.rules
    mine, theirs = (rules.soldier(rules.kit_name(table.sheet(k).kit)) for k in (context.me, who))
    if not mine.weapons:
        raise Refusal("unarmed", "Your kit has no weapon, so there are no odds to give.")
    shot = shots.plan(rules, Stance(mine, True), mine.weapons[0], Stance(theirs, True))
    return _worded(mine.weapons[0], table.name(who), chances(shot, theirs.hp), kills=False)


def _worded(weapon: str, target: str, odds: Chances, kills: bool) -> str:
    return (
        f"Your {weapon} against {target}: {percent(float(odds.hit))} to hit, "
        f"{float(odds.harm):.2f} {'kills' if kills else 'damage'} a shot on average."
    )
