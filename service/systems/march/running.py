"""The GM's commands for the mission as a whole."""

import re

from engine.march import directing, forces, missions, phases
from engine.march.pieces import factions_of, find, in_play, mission_of, require_gm
from engine.march.shapes import ENEMY
from engine.march.state import MAX_ORDERS
from engine.refusal import Refusal
from engine.scenes import MAX_TITLE
from service.play import scene_menu
from service.play.command import Commands, split_verb, switch, whole_number
from service.play.fight_commands import is_free
from service.play.leftovers import refuse_leftovers
from service.play.menus import Button
from service.play.numbers import join_signs
from service.systems.march import options, reading
from service.systems.march.options import is_gm, passes
from service.systems.march.reading import MarchContext

commands = Commands()

_MAX_FACTION = 20
_SIGNED = re.compile(r"[-+−]?[0-9]+")


def _gm_before_the_start(context: MarchContext) -> bool:
    begins = passes(phases.require_can_begin)(context)
    return begins and context.table.require_fight().phase == "gathering"


@commands.add(
    "begin",
    "GM: start the mission, rolling initiative between factions",
    aliases=("start", "initiative"),
    button="Begin",
    when=_gm_before_the_start,
)
def begin(context: MarchContext, rest: str) -> None:
    refuse_leftovers("begin", rest)
    phases.begin(context.table, context.me)


@commands.add(
    "next",
    "GM: end the phase, whoever has yet to act",
    aliases=("skip",),
    button="End phase",
    when=passes(phases.require_can_end_phase),
)
def end_phase(context: MarchContext, rest: str) -> None:
    refuse_leftovers("next", rest)
    phases.end_phase(context.table, context.me)


@commands.add(
    "mission open NAME / close [WINNER]",
    "run a mission as its GM, or end it with a summary",
    button="Mission…",
    when=lambda context: is_free(context) or is_gm(context),
)
def mission(context: MarchContext, rest: str) -> None:
    verb, rest = split_verb(rest)
    table = context.table
    if verb in ("open", "new") or (not verb and table.fight is None):
        missions.require_free(table, context.me)
        if title := reading.label(rest, "A mission's name", MAX_TITLE):
            missions.open_mission(table, context.me, title, context.trusted)
        else:
            context.ask("mission open", "You will be the GM. What is the mission called?")
    elif verb in ("close", "end"):
        require_gm(table, context.me)
        victor = re.sub(r" (?:won|wins?)$", "", rest, flags=re.IGNORECASE)
        named = reading.matching(victor, reading.plain(factions_of(table)))
        side = reading.faction(context, victor, enemy=not named) if victor else None
        missions.close(table, context.me, side)
    elif verb in ("begin", "start", "quiet", "lock", "status", "join", "leave"):
        context.commands.find(verb).run(context, rest)
    elif verb in ("add", "heal", "harm", "effect", "undo", "hand", "handover", "take", "decline"):
        context.commands.find("scene").run(context, f"{verb} {rest}".strip())
    elif verb:
        raise Refusal("unknown_command", "Say: mission open NAME, or: mission close")
    elif is_gm(context):
        _mission_menu(context)
    else:
        context.commands.find("status").run(context, "")


def _mission_menu(context: MarchContext) -> None:
    fight = context.table.require_fight()
    buttons = [
        Button("Orders…", "orders"),
        Button("Weather…", "weather"),
        Button("Terrain…", "terrain"),
        Button("Support…", "support"),
        Button("Factions…", "factions"),
        Button("Unlock", "lock off") if fight.state.locked else Button("Lock", "lock on"),
        Button("Announce", "quiet off") if fight.quiet else Button("Quiet", "quiet on"),
    ]
    if fight.phase == "active" and passes(phases.require_can_begin)(context):
        buttons.append(Button("Initiative", "initiative"))
    buttons += scene_menu.ruling_buttons(context)
    context.show(f"“{fight.title}”", [*buttons, Button("Close…", "closing")], "mission")


@commands.add("closing", "")
def closing(context: MarchContext, rest: str) -> None:
    fight = require_gm(context.table, context.me)
    took_part = {fighter.side for fighter in fight.fighters}
    sides = [side for side in fight.state.factions if side in took_part]
    won = [Button(f"{side} won", f"mission close {side}") for side in sides]
    buttons = [*won, Button("No winner", "mission close"), Button("Back", "mission")]
    context.show("Close the mission?", buttons, "closing")


@commands.add("factions NAME, NAME", "GM: name the factions", aliases=("faction",))
def factions(context: MarchContext, rest: str) -> None:
    table = context.table
    require_gm(table, context.me)
    if not rest:
        now = ", ".join(factions_of(table))
        context.ask("factions", f"Name the factions, with commas between. Now: {now}")
        return
    verb, after = split_verb(rest)
    kept = factions_of(table) if verb == "add" and after else []
    parts = re.split(r"[,;]| and | vs\.? ", after if kept else rest)
    names = [reading.label(part.strip(), "A faction's name", _MAX_FACTION) for part in parts]
    names = [name for name in names if name]
    spellings = [reading.squashed(name) for name in (*kept, *names, ENEMY)]
    if not all(spellings) or len(set(spellings)) < len(spellings):
        raise Refusal("bad_name", f"Each faction needs a name of its own, and not {ENEMY}.")
    missions.name_factions(table, context.me, [*kept, *names])


@commands.add(
    "orders [FACTION TEXT]",
    "read your faction's secret orders; GM: give them",
    aliases=("order",),
    button="Orders",
    when=lambda context: bool((me := find(context.table, context.me)) and me.faction.orders),
)
def orders(context: MarchContext, rest: str) -> None:
    table = context.table
    table.require_fight()
    if soldier := find(table, context.me):
        if rest and not reading.matching(rest, reading.plain([soldier.side])):
            raise Refusal("not_gm", "Only the GM gives orders. To read your own, say: orders")
        text = soldier.faction.orders
        context.tell(f"Secret orders for {soldier.side}: “{text}”" if text else "No orders yet.")
        return
    require_gm(table, context.me)
    if not rest:
        options.offer(context, "Secret orders for whom?", "orders", factions_of(table))
        return
    side, text = _addressee(context, rest)
    if text := reading.label(text, "An order", MAX_ORDERS):
        missions.give_orders(table, context.me, side, text)
        if not mission_of(table).locked:
            lock = context.system.typed("lock")
            context.tell(f"Whoever joins {side} will read them. Once all are in, type {lock}.")
    else:
        if before := mission_of(table).factions[side].orders:
            context.tell(f"Secret orders for {side}: “{before}”")
        context.ask(f"orders {side}:", f"Orders that only {side} will see:")


def _addressee(context: MarchContext, text: str) -> tuple[str, str]:
    """It takes the whole name, or `orders a bridge must fall` would go to the Allies or Axis."""
    names = factions_of(context.table)
    for side in sorted(names, key=len, reverse=True):
        start = rf"(?:to |for )?{re.escape(side)}(?:\s*[:,]\s*|\s+|$)"
        if found := re.match(start, text, re.IGNORECASE):
            return side, text[found.end() :]
    raise Refusal(
        "unknown_name", f"Start with the faction's whole name, as in: orders {names[0]} …"
    )


@commands.add("weather [FACTION] N [KIND]", "GM: add N to a faction's attack and defence rolls")
def weather(context: MarchContext, rest: str) -> None:
    table = context.table
    sides = list(require_gm(table, context.me).state.factions)
    if not rest:
        options.offer(context, "Weather for whom?", "weather", [*sides, "everyone"])
        return
    first, after = split_verb(rest)
    side = None
    if first in ("everyone", "all"):
        rest = after
    elif not _SIGNED.fullmatch(first):
        side, rest = reading.faction_first(context, rest, enemy=True)
    words, command = join_signs(rest).split(), f"weather {side or 'everyone'}"
    if not words:
        most = min(table.rules.max_weather, 5)
        steps = [f"{step:+d}" if step else "0" for step in range(-most, most + 1)]
        options.offer(context, "Added to their rolls:", command, steps, other=True)
        return
    if words == ["?"]:
        context.ask(command, "A number, and what the weather is. For example: -2 thick fog")
        return
    number = next((word for word in words if _SIGNED.fullmatch(word)), None)
    if number is None or (side is None and words[0] != number):
        raise Refusal(
            "bad_number", f"Give a faction and a number, as in: weather {sides[0]} -2 fog"
        )
    words.remove(number)
    if any(map(_SIGNED.fullmatch, words)):
        raise Refusal("bad_number", "Give one number at a time, for one faction or for everyone.")
    label = reading.label(" ".join(words), "A kind of weather")
    bonus = whole_number(number, "Weather")
    directing.set_weather(table, context.me, [side] if side else sides, bonus, label)


@commands.add("terrain open/cover", "GM: in open terrain vehicles cannot relocate")
def terrain(context: MarchContext, rest: str) -> None:
    require_gm(context.table, context.me)
    kinds = {"open": (), "cover": ("covered", "closed", "rough", "normal")}
    if rest:
        is_open = reading.choose(rest, kinds, "terrain") == "open"
        directing.set_switch(context.table, context.me, "open_terrain", is_open)
    else:
        options.offer(context, "In open terrain vehicles cannot relocate.", "terrain", kinds)


@commands.add("support [FACTION] on/off", "GM: off leaves a faction with its soldiers alone")
def support(context: MarchContext, rest: str) -> None:
    table = context.table
    known = require_gm(table, context.me).state.factions
    if not rest:
        flips = {side: "off" if known[side].support else "on" for side in factions_of(table)}
        buttons = [Button(f"{side}: {to}", f"support {side} {to}") for side, to in flips.items()]
        context.show("Off withdraws a faction's vehicles, guns and NPCs.", buttons, "support")
        return
    named, _, last = rest.rpartition(" ")
    on = switch("off" if last.casefold() == "none" else last, True)
    # With no faction named, NPC-only factions are the opposition and keep what they have.
    npc_only = {piece.side for piece in in_play(table)}
    npc_only -= {piece.side for piece in in_play(table) if piece.is_soldier}
    everyone = [side for side in known if side != ENEMY and (on or side not in npc_only)]
    sides = [reading.faction(context, named)] if named else everyone
    if not sides:
        raise Refusal("name_needed", "Name the faction, as in: support FACTION off")
    forces.set_support(table, context.me, sides, on)


@commands.add("quiet [on/off]", "GM: keep the mission out of the region's news")
def quiet(context: MarchContext, rest: str) -> None:
    fight = require_gm(context.table, context.me)
    directing.set_switch(context.table, context.me, "quiet", switch(rest, fight.quiet))


@commands.add("lock [on/off]", "GM: let nobody else join")
def lock(context: MarchContext, rest: str) -> None:
    locked = require_gm(context.table, context.me).state.locked
    directing.set_switch(context.table, context.me, "locked", switch(rest, locked))
