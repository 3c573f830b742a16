"""A judge's scene. Every power here is over the table's own fight, and ends with it."""

import re
from collections.abc import Collection, Mapping
from itertools import count

from engine import entering, order
from engine.names import look
from engine.refusal import Refusal
from engine.state import Fight, Fighter
from engine.vos import rounds, sheets
from engine.vos.rules import MAX_BASE, MAX_HITS, MAX_STAT, STATS
from engine.vos.state import VosSheet, VosState, VosTable, new_sheet

MAX_TITLE = 60
MAX_NPC_NAME = 24
PLAYERS, NPCS = "players", "npcs"
_NPC_RANGES: dict[str, tuple[int, int]] = {
    **dict.fromkeys(STATS, (0, MAX_STAT)),
    "hits": (1, MAX_HITS),
    "ambidextrous": (0, 1),
}

Scene = Fight[VosState]


def open_scene(table: VosTable, key: str, title: str, trusted: bool) -> None:
    entering.require_free(table, key)
    if len(title) > MAX_TITLE:
        raise Refusal("name_too_long", f"A title is at most {MAX_TITLE} characters. Shorten it.")
    scene = table.open_fight(table.avatar(key).region)
    scene.phase, scene.judge, scene.title, scene.practice = "gathering", key, title, not trusted
    judge = table.character(key)
    judge.fight, judge.afk_until = scene.id, 0
    table.emit("scene", key, title=title, practice=scene.practice)


def require_judge(table: VosTable, key: str) -> Scene:
    if table.fight is None or table.fight.judge is None:
        advice = "This fight has none." if table.fight else "To open one, say: scene open"
        raise Refusal("judge_only", f"That is for the judge of a scene. {advice}")
    if table.fight.judge != key:
        raise Refusal("judge_only", f"That is for the judge. Ask {table.name(table.fight.judge)}.")
    return table.fight


def require_gathering(table: VosTable) -> Scene:
    scene = table.require_fight()
    if scene.phase != "gathering":
        raise Refusal("not_gathering", "That is for a scene that has not begun. See: status")
    return scene


def require_fighting(table: VosTable, key: str) -> None:
    """Before a scene begins there is nothing to stop or give up: say what does that job."""
    scene = table.require_fight()
    if scene.phase == "gathering":
        advice = "To close it, say: scene end" if key == scene.judge else "To step out, say: leave"
        raise Refusal("not_started", f"The scene has not begun. {advice}")


def _standing(table: VosTable, who: str) -> Fighter:
    fighter = table.require_fight().fighter(who)
    if fighter is None or fighter.state != "standing":
        raise Refusal("not_in_fight", f"{table.name(who)} is not standing here. See: status")
    return fighter


def join(table: VosTable, key: str, scene: Scene, ally: str | None) -> None:
    """Naming the judge means the players' side. Once it has begun, the sides must agree."""
    entering.require_free(table, key)
    table.sit(scene)
    if scene.phase != "gathering":
        if ally == scene.judge:
            ally = next((f.id for f in scene.standing() if f.side == PLAYERS), None)
        entering.ask_to_join(table, key, scene, ally)
        return
    entering.require_newcomer(table, key)
    side = PLAYERS if ally == scene.judge else _standing(table, ally).side if ally else None
    fighter = entering.enlist(table, key, side or _new_side(scene))
    order.admit(table, fighter)


def _new_side(scene: Scene) -> str:
    taken = {fighter.side for fighter in scene.fighters}
    return next(side for number in count(1) if (side := f"side{number}") not in taken)


def leave(table: VosTable, key: str) -> None:
    """Step out before it begins. Unlike yielding, this leaves the way back open."""
    scene = table.require_fight()
    if key == scene.judge:
        raise Refusal("judging", "You are the judge. To close the scene, say: scene end")
    if scene.phase == "challenge" or entering.request_of(scene, key):
        entering.withdraw(table, key)
        return
    if scene.phase != "gathering":
        raise Refusal("not_gathering", "The fight has begun. To give up, say: yield")
    table.emit("leave", key)
    scene.fighters.remove(_standing(table, key))
    order.release(table, key)


def add_npc(
    table: VosTable, key: str, name: str, values: Mapping[str, int], reserved: Collection[str] = ()
) -> None:
    """A second Guard becomes Guard 2, and so does the first if that name is `reserved`."""
    scene = require_judge(table, key)
    entering.require_room(table)
    sheets.check_name(name, "An NPC's name", MAX_NPC_NAME)
    if not any(char.isalnum() for char in name):
        raise Refusal("name_needed", "An NPC needs a name, such as: npc Guard")
    in_scene = [fighter.name for fighter in scene.fighters]
    taken = {look(each) for each in (*in_scene, *reserved, "me", "myself")}
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    name = next(each for each in names if look(each) not in taken)
    stem = "-".join(["npc", *re.findall(r"[a-z0-9]+", name.casefold())])
    ids = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    npc = next(each for each in ids if each not in scene.state.npcs)

    scene.state.npcs[npc] = sheet = new_sheet(table.rules)
    _apply(table, sheet, values)
    scene.fighters.append(Fighter(npc, name, "", NPCS, npc=True))
    first = not any(event.kind == "npc" for event in table.events)
    table.emit("npc", key, npc)
    # NPCs added together are alike, and twenty copies of their numbers would not fit a reply.
    if first:
        _tell_judge(table, key, npc, values)


def _tell_judge(table: VosTable, key: str, npc: str, values: Mapping[str, int]) -> None:
    if values:
        table.emit("npc_values", key, npc, audience=[key], values=dict(values))


def require_npc(table: VosTable, key: str, who: str) -> Fighter:
    require_judge(table, key)
    fighter = _standing(table, who)
    if not fighter.npc:
        raise Refusal("not_yours", f"{table.name(who)} is a player. A judge changes only NPCs.")
    return fighter


def edit_npc(table: VosTable, key: str, who: str, values: Mapping[str, int]) -> None:
    require_npc(table, key, who)
    _apply(table, table.require_fight().state.npcs[who], values)
    table.emit("edit_npc", key, who)
    _tell_judge(table, key, who, values)
    if who == table.require_fight().turn:
        _call_off_approved_shot(table, key)
    rounds.review(table)


def _apply(table: VosTable, sheet: VosSheet, values: Mapping[str, int]) -> None:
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


def set_side(table: VosTable, key: str, who: str, ally: str | None) -> None:
    require_judge(table, key)
    scene = require_gathering(table)
    fighter = _standing(table, who)
    ally = None if ally == who else ally
    fighter.side = _standing(table, ally).side if ally else _new_side(scene)
    table.emit("side", who, ally)


def require_ready(table: VosTable, key: str) -> None:
    require_judge(table, key)
    scene = require_gathering(table)
    order.require_present(table, key)
    if len(order.sides(scene)) < 2:
        raise Refusal(
            "one_side", "A fight needs two sides. Add an NPC, wait for players, or say: scene side"
        )


def begin(table: VosTable, key: str) -> None:
    require_ready(table, key)
    order.start(table)


def set_base(table: VosTable, key: str, base: int | None) -> None:
    """None gives each stance its own base again."""
    scene = require_judge(table, key)
    if base is not None and not 0 <= base <= MAX_BASE:
        raise Refusal("bad_difficulty", f"A base difficulty is from 0 to {MAX_BASE}.")
    scene.state.base = base
    table.emit("base", key, base=base)
    _call_off_approved_shot(table, key)


def _call_off_approved_shot(table: VosTable, key: str) -> None:
    """An approved head shot must be asked for again, because its odds have changed."""
    scene = table.require_fight()
    shot = scene.state.round.head_shot
    if shot and shot.approved:
        scene.state.round.head_shot = None
        table.emit("no_head_shot", key, scene.turn)


def set_quiet(table: VosTable, key: str, quiet: bool) -> None:
    require_judge(table, key).quiet = quiet
    table.emit("quiet", key, quiet=quiet)


def set_waiver(table: VosTable, key: str, waived: bool) -> None:
    require_judge(table, key).state.npc_head_shots_waived = waived
    table.emit("waiver", key, waived=waived)


def dismiss(table: VosTable, key: str, who: str) -> None:
    """Take someone out, unharmed."""
    require_judge(table, key)
    order.take_out(table, _standing(table, who), "removed", key)


def require_can_defeat(table: VosTable, key: str, who: str) -> Fighter:
    require_judge(table, key)
    order.require_started(table)
    fighter = _standing(table, who)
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


def end(table: VosTable, key: str) -> None:
    require_judge(table, key)
    order.finish(table, "judge", key)
