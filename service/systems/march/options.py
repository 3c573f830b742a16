"""What is legal now, asked of the engine's own checks, so that a menu offers nothing else."""

from collections.abc import Callable, Iterable
from functools import partial

from engine import scenes
from engine.march import aid, combat, phases
from engine.march.pieces import Piece, actor_for, exposed, find, in_play
from engine.refusal import Refusal
from service.play.command import Offer
from service.play.fight_commands import allowed
from service.play.menus import Button
from service.systems.march.reading import MarchContext


def passes(check: Callable[..., object]) -> Offer:
    """Offer a button while `check(table, key)` does not refuse."""
    return lambda context: allowed(partial(check, context.table, context.me))


def is_gm(context: MarchContext) -> bool:
    return scenes.is_gm(context.table, context.me)


def own_piece(context: MarchContext) -> Piece | None:
    try:
        return actor_for(context.table, context.me)
    except Refusal:
        return None


def vehicle_words(context: MarchContext) -> list[str]:
    """What a player might call their personal vehicle, or the one that they are in."""
    words = ["personal vehicle", "from"]
    if vehicle := context.table.sheet(context.me).vehicle:
        words += [vehicle.kind, vehicle.name]
    if (soldier := find(context.table, context.me)) and soldier.unit.aboard:
        words += [exposed(soldier).unit.kind, exposed(soldier).name]
    return words


def _may_act(npc: Piece) -> bool:
    """Before the start, all that an NPC can do is open fire."""
    begun = npc.table.require_fight().phase == "active"
    return allowed(partial(phases.require_turn, npc)) and (begun or bool(targets(npc)))


def ready_npcs(context: MarchContext) -> list[Piece]:
    pieces = in_play(context.table) if is_gm(context) else []
    return [piece for piece in pieces if piece.run_by_gm and piece.kind.weapons and _may_act(piece)]


def opponents(piece: Piece) -> list[str]:
    return [each.id for each in in_play(piece.table) if each.side != piece.side]


def targets(piece: Piece | None, weapon: str | None = None, moving: bool = False) -> list[str]:
    if piece is None or not allowed(partial(combat.require_can_fire, piece)):
        return []
    return [
        each.id
        for each in in_play(piece.table)
        if each.side != piece.side
        and each.unit.aboard is None
        and allowed(partial(combat.aim, piece, each.id, weapon, moving))
    ]


def ways_to_fire(piece: Piece | None) -> list[tuple[str, bool]]:
    """Each weapon that has a target, standing still and, where it can be, on the move."""
    if piece is None:
        return []
    paces = (False, True) if combat.can_move(piece) else (False,)
    armed = [weapon for weapon in piece.kind.weapons if targets(piece, weapon)]
    return [(weapon, moving) for weapon in armed for moving in paces]


def patients(piece: Piece | None, deed: aid.Deed) -> list[str]:
    if piece is None:
        return []
    return [
        each.id
        for each in in_play(piece.table)
        if each.unit.condition == "down" and allowed(partial(aid.require_can, piece, deed, each.id))
    ]


def pieces_passing(context: MarchContext, check: Callable[..., object]) -> list[str]:
    """The pieces for which `check(table, key, id)` does not refuse."""
    table = context.table
    pieces = in_play(table) if table.fight and table.fight.phase != "over" else []
    return [piece.id for piece in pieces if allowed(partial(check, table, context.me, piece.id))]


def pick(
    context: MarchContext, question: str, command: str, ids: list[str], none: str, source: str = ""
) -> None:
    """A button for each id; with no ids, a refusal that says `none`."""
    if not ids:
        raise Refusal("no_choice", none)
    context.pick(question, command, ids, source)


def offer(
    context: MarchContext, question: str, command: str, names: Iterable[str], other: bool = False
) -> None:
    """A button for each name, which completes `command`. `other` adds one that sends `?`."""
    buttons = [Button(name[:1].upper() + name[1:], f"{command} {name}") for name in names]
    context.show(question, buttons + [Button("Type it…", f"{command} ?")] * other, command)
