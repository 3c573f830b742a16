"""The grievous wound: offering it, rolling it or sparing the loser, and treating it."""

from collections.abc import Collection

from engine.dice import Roll
from engine.phrases import duration
from engine.refusal import Refusal
from engine.rpcss import posts, recovery
from engine.rpcss.rules import RpcssRules, WoundBand
from engine.rpcss.state import Defeat, RpcssTable


def offer(table: RpcssTable, winner: str, loser: str) -> None:
    fight = table.require_fight()
    # The winner may be offline during a pause, so their time to choose counts from its end.
    starts = fight.paused_at + table.common.pause_seconds if fight.phase == "paused" else table.now
    until = starts + table.rules.offer_seconds
    recovery.knock_out(table.sheet(loser), Defeat(winner, until, fight.rules))
    table.sheet(winner).offers[loser] = until
    table.emit("offer", winner, loser, lasts=duration(until - table.now))


def at_mercy_of(table: RpcssTable, winner: str) -> list[str]:
    """Those whom this player may wound or spare now."""
    return [loser for loser in table.sheet(winner).offers if _defeat(table, winner, loser)]


def _defeat(table: RpcssTable, winner: str, loser: str) -> Defeat | None:
    character = table.world.character(loser)
    defeat: Defeat | None = character.sheet.defeat if character else None
    return defeat if defeat and defeat.by == winner else None


def no_offer() -> Refusal:
    return Refusal(
        "no_offer",
        "That choice is not yours now. It goes to whoever struck last, for a short time only.",
    )


def _take_offer(table: RpcssTable, winner: str, loser: str) -> Defeat:
    defeat = _defeat(table, winner, loser)
    if defeat is None:
        raise no_offer()
    table.sheet(winner).offers.pop(loser, None)
    return defeat


def wound(table: RpcssTable, winner: str, loser: str) -> None:
    defeat = _take_offer(table, winner, loser)
    inflict(table, winner, loser, recovery.rules_of(defeat))


def spare(table: RpcssTable, winner: str, loser: str) -> None:
    defeat = _take_offer(table, winner, loser)
    rules = recovery.rules_of(defeat)
    _settle(table, winner, loser, [], rules.wound_bands[-1], rules)


def inflict(table: RpcssTable, winner: str, loser: str, rules: RpcssRules) -> None:
    """Roll the wound. The bonus is the loser's: it is their toughness, not the winner's skill."""
    pool = rules.wound_dice
    bonus = pool.bonus + rules.row(table.sheet(loser).role).wound_bonus
    roll = table.dice.roll(winner, pool.dice, pool.sides, bonus)
    _settle(table, winner, loser, [roll], rules.band_of(roll.total), rules)


def _settle(
    table: RpcssTable,
    winner: str,
    loser: str,
    rolls: list[Roll],
    band: WoundBand,
    rules: RpcssRules,
) -> None:
    sheet = table.sheet(loser)
    sheet.hp = 0
    recovery.suffer(sheet, band, rules, table.now)
    table.emit(
        "wound",
        winner,
        loser,
        rolls,
        spared=not rolls,
        band=rules.wound_bands.index(band) + 1,
        seconds_per_hp=sheet.seconds_per_hp,
        needs_treatment=sheet.needs_treatment,
        waits_for_treatment=recovery.waits_for_treatment(sheet),
    )
    if rolls and band.loses_post:
        posts.lose_post(table, loser)


def require_healer(table: RpcssTable, key: str, staff: bool) -> None:
    if staff:
        return
    if not table.sheet(key).healer:
        raise Refusal("not_a_healer", "Only a healer or staff can treat a wound. Find one.")
    if table.fight_of(key):
        raise Refusal("busy", "You cannot treat anyone while in a fight. Finish it first.")


def require_treatable(
    table: RpcssTable, key: str, patient: str, near: Collection[str], staff: bool
) -> None:
    require_healer(table, key, staff)
    name = table.name(patient)
    if patient == key:
        raise Refusal("self_target", "You cannot treat yourself. Find another healer.")
    if (scene := table.fight_of(patient)) and scene.judge and scene.fighter(patient):
        raise Refusal("target_busy", f"{name} is in a scene. Treat them once they are out of it.")
    if not table.sheet(patient).needs_treatment:
        raise Refusal("no_wound", f"{name} needs no treatment. HP return with time.")
    if not staff and patient not in near:
        raise Refusal("not_near", f"{name} is not within chat range. Go closer.")


def treat(
    table: RpcssTable, key: str, patient: str, near: Collection[str] = (), staff: bool = False
) -> None:
    require_treatable(table, key, patient, near, staff)
    sheet = table.sheet(patient)
    recovery.give_treatment(sheet, table.now)
    table.emit("treat", key, patient, next_hp_at=recovery.next_hp_at(sheet))
