"""Hit points coming back over real days, worked out from the clock whenever a sheet is read."""

from engine.rpcss.rules import RpcssRules, WoundBand
from engine.rpcss.state import Defeat, RpcssSheet
from engine.rules import rules_in_force


def rules_of(defeat: Defeat) -> RpcssRules:
    rules: RpcssRules = rules_in_force(defeat.rules, "rpcss", RpcssRules)[1]
    return rules


def catch_up(sheet: RpcssSheet, now: int) -> None:
    if sheet.offers:
        sheet.offers = {loser: until for loser, until in sheet.offers.items() if until > now}
    if sheet.defeat and sheet.defeat.until <= now:
        rules = rules_of(sheet.defeat)
        suffer(sheet, rules.wound_bands[-1], rules, sheet.defeat.until)
    if sheet.healing_since is None:
        return
    returned = max(now - sheet.healing_since, 0) // sheet.seconds_per_hp
    sheet.hp = min(sheet.hp + returned, sheet.max_hp)
    sheet.healing_since += returned * sheet.seconds_per_hp
    if sheet.hp == sheet.max_hp:
        _whole_again(sheet)


def suffer(sheet: RpcssSheet, band: WoundBand, rules: RpcssRules, when: int) -> None:
    """Settle a defeat. A mild wound neither treats nor speeds an older, worse one."""
    sheet.defeat = None
    sheet.needs_treatment |= band.needs_treatment
    sheet.seconds_per_hp = sheet.wound_pace = max(band.seconds_per_hp, sheet.wound_pace)
    waits = sheet.needs_treatment and rules.recovery_waits_for_treatment
    sheet.healing_since = None if waits else when


def set_hp(sheet: RpcssSheet, hp: int, rules: RpcssRules, now: int) -> None:
    """Change hit points other than by recovery. One already under way keeps its pace."""
    sheet.hp = max(0, min(hp, sheet.max_hp))
    if sheet.hp:
        sheet.defeat = None
    if sheet.hp == sheet.max_hp:
        _whole_again(sheet)
    elif not (sheet.seconds_per_hp or sheet.defeat):
        sheet.healing_since, sheet.seconds_per_hp = now, rules.seconds_per_hp


def knock_out(sheet: RpcssSheet, defeat: Defeat) -> None:
    sheet.hp, sheet.defeat = 0, defeat
    sheet.healing_since, sheet.seconds_per_hp = None, 0


def waits_for_treatment(sheet: RpcssSheet) -> bool:
    return bool(sheet.seconds_per_hp) and sheet.healing_since is None


def give_treatment(sheet: RpcssSheet, now: int) -> None:
    sheet.needs_treatment = False
    if waits_for_treatment(sheet):
        sheet.healing_since = now


def next_hp_at(sheet: RpcssSheet) -> int | None:
    return None if sheet.healing_since is None else sheet.healing_since + sheet.seconds_per_hp


def _whole_again(sheet: RpcssSheet) -> None:
    sheet.healing_since, sheet.seconds_per_hp, sheet.wound_pace = None, 0, 0
