"""The GM's commands for spawning NPCs and acting for them."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice

from engine.march import forces, phases
from engine.march.pieces import actor_for, factions_of, mission_of, require_gm
from engine.march.shapes import ENEMY
from engine.names import look, plain
from engine.refusal import Refusal
from service.play.command import Commands, split_verb, whole_number
from service.play.fight_commands import allowed
from service.play.menus import Button
from service.play.npc_names import counted, listed_as, ready_made, reserved_names
from service.systems.march import fighting, options, reading
from service.systems.march.options import is_gm
from service.systems.march.reading import MarchContext

commands = Commands()

_MAX_UNIT_NAME = 24
_GROUP_SIZES = (1, 2, 3, 5, 8, 10, 15, 20, 30)
_NUMBER = re.compile(r"(?:^|\s)x?([-+]?[0-9]+)x?(?=\s|$)", re.IGNORECASE)
_HIT_POINTS = re.compile(
    r",?\s(?:with )?(?:(\S*[0-9]) ?(?:hp|hit points?)|hp[ =:]+(\S*[0-9]))(?=\s|$)", re.IGNORECASE
)
_NPC_MOVES: dict[str, Callable[..., None]] = {
    **dict.fromkeys(("attack", "attacks", "fire", "shoot"), fighting.attack),
    "aim": fighting.aim,
    "carry": partial(fighting.attend, deed="carry"),
    "capture": partial(fighting.attend, deed="capture"),
    "pass": fighting.pass_turn,
}


@commands.add(
    "npc UNIT attack WHO",
    "GM: act for an NPC, which can also capture, carry or pass",
    aliases=("act", "as"),
    button="NPCs…",
    when=lambda context: bool(options.ready_npcs(context)),
)
def npc(context: MarchContext, rest: str) -> None:
    require_gm(context.table, context.me)
    ready = [piece.id for piece in options.ready_npcs(context)]
    if not rest:
        options.pick(context, "Act for which?", "npc", ready, "No NPC can act now. See: status")
        return
    if _asks_for_more(context, rest):
        context.commands.find("scene").run(context, f"add {rest}")
        return
    try:
        who, rest = reading.piece_first(context, rest, ready)
    except Refusal as refusal:
        if refusal.code != "unknown_name":
            raise
        problem = refusal.text.removesuffix(" See: status")
        raise Refusal(refusal.code, f"{problem} To add an NPC, say: npc add NAME") from None
    verb, rest = split_verb(rest)
    if verb in _NPC_MOVES:
        _NPC_MOVES[verb](context, rest, npc=who)
        return
    if verb:
        example = context.readable(f"npc {who} attack")
        raise Refusal(
            "unknown_command", f"An NPC can attack, capture, carry or pass. Say: {example}"
        )
    piece = actor_for(context.table, context.me, who)
    phases.require_turn(piece)
    moves = {
        "Attack": ("attack", options.targets(piece)),
        "Attack how…": ("aim", options.ways_to_fire(piece)),
        "Capture": ("capture", options.patients(piece, "capture")),
        "Carry out": ("carry", options.patients(piece, "carry")),
        "Pass": ("pass", [who] * (piece.table.require_fight().phase == "active")),
    }
    buttons = [
        Button(label, f"npc {who} {verb}") for label, (verb, legal) in moves.items() if legal
    ]
    context.show(f"{piece.name}: {context.system.summary(piece.table, who)}", buttons, f"npc {who}")


def _asks_for_more(context: MarchContext, text: str) -> bool:
    """Whether `npc …` adds NPCs, as it does in other systems, rather than acting for one."""
    if any(word in _NPC_MOVES for word in text.casefold().split()):
        return False
    fighters = context.table.require_fight().standing()
    if any(look(text) in (look(each.name), look(each.id)) for each in fighters):
        return False
    if split_verb(text)[0] == "add" or counted(text)[1] is not None:
        return True
    if context.system.scenes.split(context.system, text)[1]:
        return True
    ready = ready_made(context.action.realm, context.system, context.table)
    return listed_as(text, ready) is not None and not reading.pieces_called(context, text)


def turn_buttons(context: MarchContext) -> list[Button]:
    """The next NPC who can fire. Each acts once a round, so all come up here in turn."""
    armed = (piece for piece in options.ready_npcs(context) if options.targets(piece))
    return [Button(f"▸ {piece.name}", f"npc {piece.id} attack") for piece in islice(armed, 1)]


def sides_with_room(context: MarchContext) -> list[str]:
    sides = [ENEMY, *factions_of(context.table)] if is_gm(context) else []
    return [side for side in sides if allowed(partial(forces.require_room, context.table, side))]


def named(text: str) -> tuple[str, str]:
    text, name = reading.cut(text, "called", "named")
    return text, reading.label(name, "A unit's name", _MAX_UNIT_NAME)


def _hit_points(text: str) -> tuple[str, int | None]:
    """The text less its `with 5 hp` or `hp 5`, and that number."""
    found = _HIT_POINTS.search(text)
    if found is None:
        return text, None
    return text[: found.start()] + text[found.end() :], whole_number(found[1] or found[2], "HP")


def _counted(context: MarchContext, text: str) -> tuple[str, int | None]:
    """The text less its count, which may come anywhere. `for Team 2` holds no count."""
    sides = [plain(side) for side in factions_of(context.table)]
    for found in _NUMBER.finditer(text):
        start = plain(text[: found.end()])
        if not any(start.endswith((f"for {side}", f"on {side}")) for side in sides):
            rest = f"{text[: found.start()]}{text[found.end() :]}".strip()
            return rest, whole_number(found[1], "How many")
    return text, None


def _without_faction(context: MarchContext, text: str) -> tuple[str, str]:
    """The kind and the faction in `axis infantry` or `heavy tank axis`."""
    for side in sorted(mission_of(context.table).factions, key=len, reverse=True):
        name = re.escape(side)
        rest, found = re.subn(
            rf"^(?:an? )?{name} | {name}$", "", text, count=1, flags=re.IGNORECASE
        )
        if found:
            return rest, side
    return text, ""


@commands.add(
    "spawn [N] KIND [for FACTION] [called NAME] [with N hp]",
    "GM: add NPCs, a vehicle or a gun, by default for the enemy; hp makes a lone boss",
    button="Spawn…",
    when=lambda context: bool(sides_with_room(context)),
)
def spawn(context: MarchContext, rest: str) -> None:
    table = context.table
    require_gm(table, context.me)
    if not rest:
        if not sides_with_room(context):
            forces.require_room(table, ENEMY)
        kinds = [Button(kind.capitalize(), f"spawning {kind}") for kind in table.rules.units]
        context.show("Spawn what?", kinds, "spawn")
        return
    rest, hp = _hit_points(rest)
    rest, name = named(rest)
    rest, number = _counted(context, rest)
    rest, side = reading.cut(rest, "for", "on")
    if not side:
        # `called Tiger for Axis`, unless what follows is part of the name.
        short, after = reading.cut(name, "for")
        if after and reading.matching(after, reading.plain([ENEMY, *factions_of(table)])):
            name, side = short, after
    if not side and not reading.matching(rest, reading.rows(table.rules.units)):
        rest, side = _without_faction(context, rest)
    kind = reading.choose(rest, reading.rows(table.rules.units), "kind of unit")
    side = reading.faction(context, side, enemy=True) if side else ENEMY
    if reserved_names(context, name):
        name = f"{name} 2"
    forces.spawn(table, context.me, kind, number, side, name, hp)


@commands.add("spawning", "")
def spawning(context: MarchContext, rest: str) -> None:
    """The menus between `spawn` and a whole command: the faction, then the size or a name."""
    table = context.table
    require_gm(table, context.me)
    rest, side = reading.cut(rest, "for")
    kind = reading.choose(rest, reading.rows(table.rules.units), "kind of unit")
    if not side:
        sides = [Button(each, f"spawning {kind} for {each}") for each in sides_with_room(context)]
        context.show(f"{kind.capitalize()} for whom?", sides, f"spawning {kind}")
        return
    side, _, asked = side.partition(" ?")
    side = reading.faction(context, side, enemy=True)
    grouped = table.rules.units[kind].armour == "troops"
    if asked == "name":
        context.ask(f"spawn {kind} for {side} called", "What is it called?")
    elif asked:
        context.ask(
            f"spawn {kind} for {side}",
            "How many? Such as: 12 called Guards, or: 1 called Boss with 5 hp",
        )
    else:
        sizes = _GROUP_SIZES if grouped else (1, 2, 3)
        buttons = [Button(str(size), f"spawn {size} {kind} for {side}") for size in sizes]
        other = ("Other…", "?number") if grouped else ("One, named…", "?name")
        buttons.append(Button(other[0], f"spawning {kind} for {side} {other[1]}"))
        context.show("How many?", buttons, f"spawning {kind} for {side}")
