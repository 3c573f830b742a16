"""What a VOS judge can do beyond the shared scene: NPCs' stats, difficulty, and defeats."""

from collections.abc import Collection, Mapping

from engine import npcs, order
from engine.npcs import MAX_NAME as MAX_NPC_NAME
from engine.npcs import require_npc
from engine.refusal import Refusal
from engine.scenes import (
    MAX_TITLE,
    NPCS,
    PLAYERS,
    begin,
    dismiss,
    end,
    join,
    leave,
    open_scene,
    require_fighting,
    require_gathering,
    require_ready,
    set_quiet,
    set_side,
    standing,
)
from engine.scenes import require_gm as require_judge
from engine.state import Fight, Fighter
from engine.vos import rounds, sheets
from engine.vos.rules import MAX_BASE, MAX_HITS, MAX_STAT, STATS
from engine.vos.state import VosSheet, VosState, VosTable

# The first release offered these shared names here.
__all__ = [
    "MAX_NPC_NAME", "MAX_TITLE", "NPCS", "PLAYERS", "begin", "dismiss", "end", "join", "leave",
    "open_scene", "require_fighting", "require_gathering", "require_judge", "require_npc",
    "require_ready", "set_quiet", "set_side",
]  # fmt: skip

_NPC_RANGES: dict[str, tuple[int, int]] = {
    **dict.fromkeys(STATS, (0, MAX_STAT)),
    "hits": (1, MAX_HITS),
    "ambidextrous": (0, 1),
}

Scene = Fight[VosState]


def add_npc(
    table: VosTable, key: str, name: str, values: Mapping[str, int], reserved: Collection[str] = ()
) -> None:
    ids = npcs.add(table, key, name, 1, reserved)
    set_values(table, table.sheet(ids[0]), values)
    npcs.tell_gm(table, key, ids, dict(values))


def edit_npc(table: VosTable, key: str, who: str, values: Mapping[str, int]) -> None:
    require_npc(table, key, who)
    set_values(table, table.sheet(who), values)
    table.emit("edit_npc", key, who)
    npcs.tell_gm(table, key, [who], dict(values))
    if who == table.require_fight().turn:
        call_off_approved_shot(table, key)
    rounds.review(table)


def set_values(table: VosTable, sheet: VosSheet, values: Mapping[str, int]) -> None:
    for name, value in values.items():
        low, high = _NPC_RANGES[name]
        if not low <= value <= high:
            raise Refusal("bad_stat", f"An NPC's {sheets.label(name)} is from {low} to {high}.")
        if name != "hits":
            setattr(sheet, name, bool(value) if name == "ambidextrous" else value)
        elif table.rules.hits:
            sheet.hp = sheet.max_hp = value
        else:
            raise Refusal("bad_stat", "Hits defeat nobody here: you do, with scene defeat.")


def set_base(table: VosTable, key: str, base: int | None) -> None:
    """None gives each stance its own base again."""
    scene = require_judge(table, key)
    if base is not None and not 0 <= base <= MAX_BASE:
        raise Refusal("bad_difficulty", f"A base difficulty is from 0 to {MAX_BASE}.")
    scene.state.base = base
    table.emit("base", key, base=base)
    call_off_approved_shot(table, key)


def call_off_approved_shot(table: VosTable, key: str | None) -> None:
    """An approved head shot must be asked for again, because its odds have changed."""
    scene = table.require_fight()
    shot = scene.state.round.head_shot
    if shot and shot.approved:
        scene.state.round.head_shot = None
        table.emit("no_head_shot", key, scene.turn)


def set_waiver(table: VosTable, key: str, waived: bool) -> None:
    require_judge(table, key).state.npc_head_shots_waived = waived
    table.emit("waiver", key, waived=waived)


def require_can_defeat(table: VosTable, key: str, who: str) -> Fighter:
    require_judge(table, key)
    order.require_started(table)
    fighter = standing(table, who)
    if table.rules.hits and not fighter.npc:
        raise Refusal(
            "dice_decide",
            "Here hits defeat a player, not the judge. To take them out, say: scene remove",
        )
    return fighter


def declare_defeat(table: VosTable, key: str, who: str) -> None:
    fighter = require_can_defeat(table, key, who)
    table.emit("ruling", key, who)
    order.take_out(table, fighter, "defeated")
