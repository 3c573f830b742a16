"""The one path by which any weapon fires at any target, with return fire and relocating."""

from typing import Any, NamedTuple

from engine.dice import Roll
from engine.march import casualties, phases, shots
from engine.march.pieces import (
    Piece,
    actor_for,
    exposed,
    mission_of,
    moment,
    piece_of,
    roll_between,
)
from engine.march.shapes import PLANES, Weapon, band_at
from engine.march.shots import Shot
from engine.march.state import Dodge, MarchTable
from engine.phrases import listing
from engine.refusal import Refusal


class Aim(NamedTuple):
    target: Piece
    weapon: str
    moving: bool
    shot: Shot


def can_move(piece: Piece) -> bool:
    """Whether it can fire on the move. A plane's speed is already in its bonuses."""
    return piece.kind.mobile and piece.kind.armour != "plane"


def require_can_fire(attacker: Piece) -> None:
    phases.require_turn(attacker)
    if attacker.unit.stalled:
        raise Refusal("broken_down", f"{attacker.name} has broken down for this turn. Say: pass")


def aim(attacker: Piece, target_id: str, weapon: str | None = None, moving: bool = False) -> Aim:
    """The shot as it would be now. With no weapon named, the first that can hurt the target."""
    if attacker.unit.aboard:
        raise Refusal("passenger", "A passenger cannot fire. First say: dismount")
    if not attacker.kind.weapons:
        raise Refusal("unarmed", f"{attacker.name} can only defend itself. Say: pass")
    target = _target(attacker, target_id)
    if moving and not can_move(attacker):
        raise Refusal("cannot_move", f"{attacker.name} cannot fire on the move. Just attack.")
    # Whoever moved for their first shot of the turn is still moving for the second.
    moving = moving or (attacker.unit.moving and attacker.unit.shots > 0)
    if weapon is not None and weapon not in attacker.kind.weapons:
        owned = listing(attacker.kind.weapons, "or")
        raise Refusal("no_weapon", f"{attacker.name} has no {weapon}. Use: {owned}")
    stance = attacker.stance(attacker.training)._replace(moving=moving)
    refusals = []
    for name in [weapon] if weapon else attacker.kind.weapons:
        try:
            shot = shots.plan(attacker.table.rules, stance, name, target.stance())
        except Refusal as refusal:
            refusals.append(refusal)
            continue
        if pool := _empty_pool(attacker, name):
            loaded = [each for each in attacker.kind.weapons if not _empty_pool(attacker, each)]
            raise Refusal(
                "no_ammo",
                f"{attacker.name} has no {pool} left. Ask the GM to resupply, or say: "
                + (f"attack with {loaded[0]}" if loaded and attacker.player else "pass"),
            )
        return Aim(target, name, moving, shot)
    raise refusals[0]


def _target(attacker: Piece, target_id: str) -> Piece:
    target = exposed(piece_of(attacker.table, target_id))
    if target.id == attacker.id:
        raise Refusal("self_target", "You cannot attack yourself. Pick an opponent.")
    if target.side == attacker.side:
        raise Refusal("ally", f"{target.name} is on your side. Pick an opponent.")
    if target.unit.condition == "captured":
        raise Refusal("target_captured", f"{target.name} is a captive. Pick another target.")
    if target.away:
        raise Refusal(
            "target_away",
            f"Staff skipped {target.table.name(target.who)}, who cannot be hit until their next "
            "click. Pick another target, or say: pass",
        )
    if target.hidden:
        raise Refusal("target_hidden", f"{target.name} has relocated. Pick another this round.")
    return target


def _empty_pool(piece: Piece, weapon: str) -> str | None:
    pools = piece.table.rules.weapons[weapon].spends
    return next((pool for pool in pools if piece.unit.ammo.get(pool) == 0), None)


def attack(
    table: MarchTable,
    key: str,
    target_id: str,
    weapon_name: str | None = None,
    moving: bool = False,
    npc: str | None = None,
) -> None:
    attacker = actor_for(table, key, npc)
    require_can_fire(attacker)
    target, weapon_name, moving, shot = aim(attacker, target_id, weapon_name, moving)
    weapon = table.rules.weapons[weapon_name]
    phases.take_turn(attacker, shot=True)
    attacker.unit.moving = moving
    attacker.unit.low |= weapon.dives and target.kind.armour not in PLANES

    rolls, face, defence_face = _roll(shot, attacker.who, target)
    won, hit = shot.wins(face, defence_face), shot.hits(face, defence_face)
    bounced = hit and _bounces(target, weapon.bounces, face)
    lost = 0
    if hit and not bounced:
        band = band_at(shot.bands, face)
        amount = roll_between(table, attacker.who, band.least, band.most, rolls)
        lost = casualties.lose_hp(target, amount)
    damage = 0 if target.is_group else lost
    kills = lost - damage + (target.unit.individual and not target.body.hp)
    piece_of(table, attacker.who).unit.kills += kills
    spent = _spend(attacker, weapon, face, hit, kills, rolls)
    pool = weapon.spends[0]
    main = attacker.is_soldier and weapon_name == attacker.kind.weapons[0]
    table.emit(
        "attack",
        attacker.who,
        target.who,
        rolls,
        hit=hit,
        kills=kills,
        damage=damage,
        ammo_spent=spent,
        ammo=attacker.unit.ammo.get(pool),
        ammo_kind=pool,
        weapon=weapon_name,
        weapon_name=table.sheet(attacker.id).weapon if main else "",
        unit=attacker.id,
        moving=moving,
        low=attacker.unit.low,
        bounced=bounced,
        needs=shot.needs if won and face < shot.needs else None,
        shots_left=phases.shots_left(attacker),
        **_state_of(target),
    )
    _offer_relocation(target, None if won else _dodge(attacker, shot, weapon))
    if lost and target.body.hp and face >= table.rules.critical_face:
        _lose_part(target)
    casualties.fall_if_spent(target, attacker.who)
    if not hit and attacker.player and target.run_by_gm and not attacker.hidden:
        _return_fire(target, attacker)
    phases.move_on(table)


def _roll(shot: Shot, by: str, target: Piece) -> tuple[list[Roll], int, int]:
    """Both rolls, and their natural faces."""
    dice = target.table.dice
    strike = dice.roll(by, 1, shot.attack_die, shot.attack_bonus)
    guard = dice.roll(target.who, 1, shot.defence_die, shot.defence_bonus)
    return [strike, guard], strike.dice[0], guard.dice[0]


def _state_of(target: Piece) -> dict[str, Any]:
    return {
        "target_unit": target.id,
        "armour": "soldier" if target.unit.individual else target.kind.armour,
        "hp": target.body.hp,
        "max_hp": target.body.max_hp,
    }


def _bounces(target: Piece, tank_shell: bool, face: int) -> bool:
    """Whether the armour stops this hit. A critical one goes through, yet uses up a bounce."""
    if not (tank_shell and target.unit.bounces):
        return False
    target.unit.bounces -= 1
    return face < target.table.rules.critical_face


def _spend(
    attacker: Piece, weapon: Weapon, face: int, hit: bool, kills: int, rolls: list[Roll]
) -> int:
    """Take the shot's ammunition. Returns what came out of the weapon's first pool."""
    table, ammo = attacker.table, attacker.unit.ammo
    pool, *others = weapon.spends
    if pool not in ammo:
        return 0
    cost = 1
    if weapon.waste and hit:
        cost = max(kills, 1)
    elif weapon.waste:
        band = band_at(table.rules.waste[weapon.waste], face)
        cost = roll_between(table, attacker.who, band.least, band.most, rolls)
    cost = min(cost, ammo[pool])
    ammo[pool] -= cost
    for other in ammo.keys() & others:
        ammo[other] -= 1
    return cost


def _lose_part(vehicle: Piece) -> None:
    table, unit = vehicle.table, vehicle.unit
    listed = table.rules.parts.get(vehicle.kind.parts, ())
    if not (left := [part for part in listed if part not in unit.lost_parts]):
        return
    rolls: list[Roll] = []
    part = left[roll_between(table, vehicle.who, 1, len(left), rolls) - 1]
    unit.lost_parts.append(part)
    told = [key for key in (unit.owner or unit.driver, table.require_fight().judge) if key]
    table.emit("part", None, vehicle.id, rolls, told, part=part)


def _return_fire(npc: Piece, player: Piece) -> None:
    rules = npc.table.rules
    for name in () if npc.unit.stalled else npc.kind.weapons:
        try:
            shot = shots.plan(rules, npc.stance(), name, player.stance())
        except Refusal:
            continue
        if not _empty_pool(npc, name):
            threat = _dodge(npc, shot, rules.weapons[name])
            dodged = _defend("return_fire", player, threat, rules.return_fire_hits)
            _offer_relocation(player, threat if dodged else None)
            return


def _dodge(attacker: Piece, shot: Shot, weapon: Weapon) -> Dodge:
    return Dodge(
        attacker.who, shot.attack_die, shot.attack_bonus, shot.defence_bonus, weapon.bounces
    )


def _defend(kind: str, piece: Piece, threat: Dodge, hits: int) -> bool:
    """A defence roll whose failure costs a fixed number of hits. Returns whether it held."""
    table = piece.table
    die = table.rules.player_die
    shot = Shot(threat.attack_die, threat.attack_bonus, die, threat.defence_bonus, 2, ())
    rolls, face, defence_face = _roll(shot, threat.by, piece)
    hit = shot.wins(face, defence_face)
    bounced = hit and _bounces(piece, threat.bounces, face)
    lost = casualties.lose_hp(piece, hits) if hit and not bounced else 0
    facts = {"hit": hit, "damage": lost, "bounced": bounced, **_state_of(piece)}
    table.emit(kind, threat.by, piece.who, rolls, **facts)
    casualties.fall_if_spent(piece, threat.by)
    return not hit


def _offer_relocation(piece: Piece, dodge: Dodge | None) -> None:
    able = piece.player and piece.unit.condition == "fit" and piece.kind.mobile
    piece.unit.dodge = dodge if able else None


def require_can_relocate(table: MarchTable, key: str) -> tuple[Piece, Dodge]:
    piece = actor_for(table, key)
    if piece.unit.dodge is None:
        raise Refusal("no_dodge", "You can relocate only right after dodging a shot. See: menu")
    if mission_of(table).open_terrain and not piece.is_soldier and piece.kind.armour != "plane":
        raise Refusal("open_terrain", "A vehicle cannot pull out in open terrain. Fight on.")
    return piece, piece.unit.dodge


def relocate(table: MarchTable, key: str) -> None:
    piece, dodge = require_can_relocate(table, key)
    piece.unit.dodge = None
    if _defend("relocate", piece, dodge, table.rules.relocate_hits):
        this_round, place = moment(table)
        # Someone who has already fired stays hidden to the end of their faction's next phase.
        done = piece.side == mission_of(table).acting and piece.unit.shots > 0
        piece.unit.hidden_until = this_round + 1, place + done
    phases.move_on(table)


def stay(table: MarchTable, key: str) -> None:
    piece, _ = require_can_relocate(table, key)
    piece.unit.dodge = None
