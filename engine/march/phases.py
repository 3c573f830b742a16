"""Initiative, and the phases in which each faction's members act once, in any order."""

from engine import order, pacing
from engine.dice import Roll
from engine.march.pieces import (
    Piece,
    actor_for,
    controlled,
    factions_of,
    in_play,
    mission_of,
    piece_of,
    require_gm,
)
from engine.march.shapes import ENEMY
from engine.march.state import MarchTable
from engine.phrases import listing
from engine.refusal import Refusal

_MOST_NAMED = 6


def fielded(table: MarchTable) -> list[str]:
    """The factions that have anyone in play."""
    sides = {fighter.side for fighter in table.require_fight().standing()}
    return [name for name in factions_of(table) if name in sides]


def leader_of(table: MarchTable, side: str) -> Piece:
    """The one the GM named, or else the soldier who joined first, or else an NPC."""
    named = mission_of(table).factions[side].leader
    return min(in_play(table, side), key=lambda piece: (piece.id != named, not piece.is_soldier))


def require_can_begin(table: MarchTable, key: str) -> None:
    fight = require_gm(table, key)
    if not fielded(table):
        raise Refusal("nobody_joined", "No faction has anyone yet. Wait for players to join.")
    if fight.phase == "active" and len(fielded(table)) < 2:
        raise Refusal("already_begun", "The mission has begun; one faction needs no initiative.")


def begin(table: MarchTable, key: str) -> None:
    """Start the mission, or with a fresh roll for initiative a new round of it."""
    require_can_begin(table, key)
    _roll_order(table)


def _roll_order(table: MarchTable) -> None:
    fight, mission = table.require_fight(), mission_of(table)
    mission.last_played = table.now
    if fight.phase == "gathering":
        fight.phase = "active"
        players = [[who for who in side if who in fight.attending()] for side in order.sides(fight)]
        table.emit("start", fight.judge, sides=[side for side in players if side])
    else:
        _close_phase(table, mission.acting)
    leaders = {side: leader_of(table, side) for side in fielded(table)}
    rolls: list[Roll] = []
    mission.order = _ranked(table, leaders, rolls)
    if rolls:
        table.emit("initiative", fight.judge, rolls=rolls, order=list(mission.order))
    _new_round(table)
    _open_phase(table, _first_awaited(table, mission.order), new_round=True, silent=not rolls)


def _ranked(table: MarchTable, leaders: dict[str, Piece], rolls: list[Roll]) -> list[str]:
    """Highest roll first. Those who tie roll again between themselves."""
    if len(leaders) < 2:
        return list(leaders)
    by_total: dict[int, dict[str, Piece]] = {}
    for side, leader in leaders.items():
        die = table.rules.player_die if leader.is_soldier else table.rules.npc_die
        rolls.append(table.dice.roll(leader.id, 1, die))
        by_total.setdefault(rolls[-1].total, {})[side] = leader
    totals = sorted(by_total, reverse=True)
    return [side for total in totals for side in _ranked(table, by_total[total], rolls)]


def shots_left(piece: Piece) -> int:
    """A driver and their vehicle share a turn, so that changing seats gives no second one."""
    used = piece.unit.shots
    if piece.unit.driver:
        used = max(used, piece_of(piece.table, piece.unit.driver).unit.shots)
    return max(piece.kind.shots - used, 0)


def _able(table: MarchTable, side: str) -> list[Piece]:
    return [
        controlled(piece)
        for piece in in_play(table, side)
        if piece.unit.condition == "fit"
        and (piece.is_soldier or (piece.run_by_gm and piece.kind.weapons))
    ]


def awaited(table: MarchTable, side: str | None) -> list[Piece]:
    """Those of a faction who have yet to act this round."""
    return [piece for piece in _able(table, side) if shots_left(piece)] if side else []


def awaited_names(table: MarchTable) -> str:
    names = [table.name(piece.who) for piece in awaited(table, mission_of(table).acting)]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return listing(names)


def seconds_until_idle(table: MarchTable) -> int:
    """A mission never times out, but once it lies idle it no longer holds anyone."""
    return mission_of(table).last_played + table.common.idle_seconds - table.now


def _must_wait(piece: Piece, code: str, why: str, advice: str = "") -> Refusal:
    table = piece.table
    if piece.player and table.require_fight().phase == "active" and seconds_until_idle(table) <= 0:
        advice = "The mission is lying idle. To go home with no defeat, say: leave"
    elif not advice:
        advice = f"Waiting for {awaited_names(table) or 'the GM'}. The GM can say: next"
    return Refusal(code, f"{why} {advice}")


def require_turn(piece: Piece) -> None:
    """Refuse unless this piece may act now. The factionless enemy may in any phase."""
    table = piece.table
    fight, mission = table.require_fight(), mission_of(table)
    if piece.unit.condition == "captured":
        raise _must_wait(piece, "captured", "You are a captive.", "Wait for the GM to release you.")
    if piece.unit.condition == "down":
        raise _must_wait(
            piece, "down", "You are down and can only defend.", "Wait for a medic or a comrade."
        )
    if fight.phase == "gathering":
        rivals_expected = mission.named and len(factions_of(table)) > 1
        if rivals_expected or len(fielded(table)) != 1:
            raise _not_begun()
    elif piece.side not in (mission.acting, ENEMY):
        raise _must_wait(piece, "not_your_turn", f"It is the phase of {mission.acting}.")
    if not shots_left(piece):
        raise _must_wait(piece, "already_acted", f"{piece.name} has acted this round.")


def take_turn(piece: Piece, shot: bool = False) -> None:
    """Spend one shot or the whole turn. With one faction, this also begins the mission."""
    table = piece.table
    if table.require_fight().phase == "gathering":
        _roll_order(table)
    mission_of(table).last_played = table.now
    used = piece.kind.shots - shots_left(piece)
    for each in (piece, piece_of(table, piece.who)):
        if not used:
            _forget_last_turn(each)
        each.unit.dodge = None
        each.unit.shots = used + 1 if shot else piece.kind.shots


def _forget_last_turn(piece: Piece) -> None:
    piece.unit.moving = piece.unit.low = piece.unit.stalled = False


def _not_begun() -> Refusal:
    return Refusal("not_started", "The mission has not begun. The GM starts it with: begin")


def require_can_pass(table: MarchTable, key: str, npc: str | None = None) -> Piece:
    piece = actor_for(table, key, npc)
    if table.require_fight().phase == "gathering":
        raise _not_begun()
    require_turn(piece)
    return piece


def pass_turn(table: MarchTable, key: str, npc: str | None = None) -> None:
    piece = require_can_pass(table, key, npc)
    last_played = mission_of(table).last_played
    take_turn(piece)
    if piece.player:
        soldier = piece_of(table, piece.player).fighter
        pacing.count_pass(table, soldier)
        if soldier.passes > table.common.passes_in_a_row:
            # So many passes do not count as play. Otherwise a player could pass for ever to stop a
            # mission that its GM has left from going idle.
            mission_of(table).last_played = last_played
    table.emit("pass", piece.who)
    move_on(table)


def require_can_end_phase(table: MarchTable, key: str) -> None:
    if require_gm(table, key).phase != "active":
        raise _not_begun()


def end_phase(table: MarchTable, key: str | None) -> None:
    """Stop waiting for whoever has not acted. `key` is the GM, or None for staff.

    The players whom staff skip are no target until their next click.
    """
    if key is not None:
        require_can_end_phase(table, key)
    mission_of(table).last_played = table.now
    event = table.emit("end_phase", key, faction=mission_of(table).acting)
    if key is None:
        late = [piece.player for piece in awaited(table, mission_of(table).acting) if piece.player]
        for player in late:
            pacing.excuse(piece_of(table, player).fighter)
        event.facts["skipped"] = late
    _next_phase(table)


def move_on(table: MarchTable) -> None:
    """After any change: give new factions a place, and leave a phase that waits for nobody."""
    if table.require_fight().phase != "active":
        return
    mission = mission_of(table)
    mission.order += [side for side in fielded(table) if side not in mission.order]
    if not awaited(table, mission.acting) and any(_able(table, side) for side in mission.order):
        _next_phase(table)


def _next_phase(table: MarchTable) -> None:
    mission = mission_of(table)
    _close_phase(table, mission.acting)
    later = mission.order[mission.order.index(mission.acting or "") + 1 :]
    round_over = not any(awaited(table, side) for side in later)
    if round_over:
        _new_round(table)
    _open_phase(table, _first_awaited(table, mission.order if round_over else later), round_over)


def _first_awaited(table: MarchTable, sides: list[str]) -> str:
    return next((side for side in sides if awaited(table, side)), sides[0])


def _close_phase(table: MarchTable, side: str | None) -> None:
    """What lasts until a piece's next turn ends even for those who did not take that turn."""
    for piece in in_play(table, side):
        if not piece.unit.shots:
            _forget_last_turn(piece)


def _new_round(table: MarchTable) -> None:
    fight = table.require_fight()
    if fight.round:
        _close_phase(table, ENEMY)
    fight.round += 1
    for piece in in_play(table):
        piece.unit.shots = 0


def _open_phase(table: MarchTable, side: str, new_round: bool, silent: bool = False) -> None:
    mission_of(table).acting = side
    order.restart_turn_clock(table)
    if not silent:
        table.emit(
            "phase",
            faction=side,
            round=table.require_fight().round,
            new_round=new_round,
            alone=len(fielded(table)) < 2,
        )
