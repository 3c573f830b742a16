"""What a player does with their own sheet: stats, stance, weapon, and single checks."""

from collections.abc import Mapping

from engine import entering
from engine.npcs import check_name as check_name
from engine.refusal import Refusal
from engine.vos import checks, rounds
from engine.vos.rules import MAX_CHECK, STATS, Stance, Stat
from engine.vos.state import Pronoun, VosSheet, VosTable, sheet_of

MAX_WEAPON_NAME = 40


def label(stat: str) -> str:
    return stat.replace("_", " ")


def points_used(sheet: VosSheet) -> int:
    return sum(sheet.stat(stat) for stat in STATS)


def require_own_sheet(table: VosTable, key: str) -> None:
    if table.rules.sheets.staff_only:
        raise Refusal("staff_only", "Staff fill in sheets here. Ask one of them.")
    if (scene := table.fight) and scene.phase == "gathering":
        way_out = "scene end" if key == scene.judge else "leave"
        raise Refusal(
            "busy", f"Your sheet is locked while you are in a scene. First say: {way_out}"
        )
    entering.require_free(table, key)


def set_stats(table: VosTable, key: str, values: Mapping[Stat, int]) -> None:
    """All or none. A sheet that staff took past the limits can still be lowered."""
    require_own_sheet(table, key)
    sheet, limits = table.sheet(key), table.rules.sheets
    for stat, value in values.items():
        if value != sheet.stat(stat) and not 0 <= value <= limits.each:
            raise Refusal(
                "bad_stat",
                f"You can set {label(stat)} from 0 to {limits.each}. Staff can go higher.",
            )
    before = {stat: sheet.stat(stat) for stat in values}
    total = points_used(sheet) + sum(values.values()) - sum(before.values())
    if total > limits.total and any(values[stat] > before[stat] for stat in values):
        raise Refusal(
            "too_many_points",
            f"That makes {total} points, and you have {limits.total}. Lower another stat first.",
        )
    for stat, value in values.items():
        setattr(sheet, stat, value)
    table.emit("stats", key, stats=dict(values), before=before, points=total)


def set_ambidextrous(table: VosTable, key: str, ambidextrous: bool) -> None:
    require_own_sheet(table, key)
    table.sheet(key).ambidextrous = ambidextrous
    table.emit("ambidextrous", key, ambidextrous=ambidextrous)


def require_played(table: VosTable, key: str, who: str) -> None:
    """Refuse unless `who` is this avatar's own character, or an NPC of their scene."""
    fight = table.fight
    fighter = fight.fighter(who) if fight else None
    if who != key and not (fight and fighter and fighter in fight.played_by(key)):
        raise Refusal("not_yours", f"You do not play {table.name(who)}. Name one of your NPCs.")


def require_between_rounds(table: VosTable, who: str) -> None:
    fight = table.fight
    if fight and fight.turn == who and fight.state.round.strikes:
        raise Refusal(
            "stance_fixed", "A stance is chosen before a round's first strike. Wait for the next."
        )


def set_stance(
    table: VosTable,
    key: str,
    who: str,
    stance: Stance,
    weapon: str = "",
    pronoun: Pronoun | None = None,
) -> None:
    """Without `weapon`, the stance keeps the name that it had."""
    require_played(table, key, who)
    sheet = sheet_of(table, who)
    if stance != sheet.stance:
        require_between_rounds(table, who)
        if table.fight and table.fight.turn == who:
            table.fight.state.round.head_shot = None
    if weapon and stance == "bare":
        raise Refusal(
            "wrong_stance", "Bare hands hold no weapon. For a katana, say: stance melee katana"
        )
    check_name(weapon, "A weapon's name", MAX_WEAPON_NAME)
    sheet.stance, sheet.pronoun = stance, pronoun or sheet.pronoun
    if weapon:
        setattr(sheet, "firearm_weapon" if sheet.shoots else "melee_weapon", weapon)
    table.emit(
        "stance",
        who,
        stance=stance,
        weapon=sheet.weapon,
        strikes=rounds.allowance(table, who),
        reason=rounds.explain_allowance(table, who),
        ambidextrous=sheet.ambidextrous,
    )


def single_check(table: VosTable, key: str, who: str, stat: Stat, at: int) -> None:
    require_played(table, key, who)
    if not 1 <= at <= MAX_CHECK:
        raise Refusal("bad_difficulty", f"A check is made at a number from 1 to {MAX_CHECK}.")
    roll, margin = checks.check(table, who, stat, at)
    table.emit("check", who, rolls=[roll], stat=stat, at=at, margin=margin, success=margin > 0)
