"""The NPCs of a scene: their names, their ids and their sheets."""

import re
from collections.abc import Collection
from itertools import count

from engine import entering, order, scenes
from engine.names import look
from engine.refusal import Refusal
from engine.state import Fighter
from engine.table import AnyTable

MAX_NAME = 24
# Shorter than an avatar's key, so that an id is never taken for one.
_MAX_ID = 31
# With these, a name could pass for a margin, a roll or a receipt.
_RESULT_MARKS = re.compile(r"[():#!]")


def check_name(name: str, what: str, limit: int) -> None:
    if len(name) > limit:
        raise Refusal("name_too_long", f"{what} is at most {limit} characters. Shorten it.")
    if _RESULT_MARKS.search(name):
        raise Refusal("bad_name", f"{what} cannot hold brackets, colons, # or !. Leave them out.")


def require_name(name: str) -> None:
    check_name(name, "An NPC's name", MAX_NAME)
    if not any(char.isalnum() for char in name):
        raise Refusal("name_needed", "An NPC needs a name, such as: npc Guard")


def id_words(name: str) -> str:
    """A name as an NPC's id spells it: Dire Wolf is dire-wolf."""
    return "-".join("".join(char if char.isalnum() else " " for char in name.casefold()).split())


def enrol(table: AnyTable, name: str, side: str, reserved: Collection[str] = ()) -> Fighter:
    """List an NPC. A second Guard becomes Guard 2, and so does the first if that is `reserved`."""
    scene = table.require_fight()
    in_scene = [word for f in scene.fighters for word in (f.id, f.name, f.username)]
    taken = {look(word) for word in (*in_scene, *reserved, "me", "myself")}
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    name = next(each for each in names if look(each) not in taken)
    # The end of a long name is kept, because it holds the number.
    stem = table.ruleset.terms.npc_prefix + (id_words(name)[-_MAX_ID:] or "unit")
    ids = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    fighter = Fighter(
        next(each for each in ids if not scene.fighter(each)), name, "", side, npc=True
    )
    scene.fighters.append(fighter)
    return fighter


def add(
    table: AnyTable, key: str, name: str, number: int = 1, reserved: Collection[str] = ()
) -> list[str]:
    """Add NPCs with newcomers' sheets, and give their ids. Change the sheets, then `enter`."""
    scene = scenes.require_gm(table, key)
    if number < 1:
        raise Refusal("bad_number", "Add at least one NPC.")
    entering.require_room(table, number)
    require_name(name)
    ids = [enrol(table, name, scenes.NPCS, reserved).id for _ in range(number)]
    for npc in ids:
        table.ruleset.npc_sheets(scene)[npc] = table.ruleset.new_sheet(table.rules)
    table.emit("npc", key, ids[0], npcs=ids)
    return ids


def enter(table: AnyTable, ids: list[str]) -> None:
    """NPCs who come late take their place at once. The others do when the scene begins."""
    if table.require_fight().phase != "gathering":
        for npc in ids:
            order.enter(table, scenes.standing(table, npc))


def tell_gm(table: AnyTable, key: str, ids: list[str], values: dict[str, object]) -> None:
    """An NPC's numbers are for the GM alone. Those added together are alike, so one will do."""
    if values:
        table.emit("npc_values", key, ids[0], audience=[key], values=values, several=len(ids) > 1)


def require_npc(table: AnyTable, key: str, who: str) -> Fighter:
    scenes.require_gm(table, key)
    fighter, gm = scenes.standing(table, who), table.ruleset.terms.gm
    if not fighter.npc:
        raise Refusal("not_yours", f"{table.name(who)} is a player. A {gm} changes only NPCs.")
    return fighter
