"""A judge's commands, and coming into or out of a scene."""

import re
from collections.abc import Callable
from functools import partial

from engine import entering
from engine.names import look
from engine.phrases import listing
from engine.refusal import Refusal
from engine.vos import scenes
from engine.vos.rules import STATS
from engine.vos.scenes import Scene
from engine.vos.sheets import label
from engine.vos.state import VosTable, new_sheet, sheet_of
from service.play import fight_commands
from service.play.command import Commands, Handler, split_verb, switch, whole_number
from service.play.context import AnyContext
from service.play.fight_commands import allowed, is_free
from service.play.leftovers import refuse_leftovers
from service.play.menus import Button
from service.play.numbers import join_signs, new_value
from service.store import directory
from service.systems.vos import parsing, signs, status
from service.systems.vos.sheet_commands import is_judge
from service.text import clip, username_of
from service.text.validation import signed_step

_USUAL_BASES = (30, 40, 50, 60, 70, 80)

commands = Commands()


def _show_scene(context: AnyContext) -> None:
    table, me = context.table, context.me
    scene = scenes.require_judge(table, me)
    standing = scene.standing()
    gathering, waived = scene.phase == "gathering", scene.state.npc_head_shots_waived
    offers = [
        (allowed(partial(scenes.require_ready, table, me)), "Begin", "begin"),
        (allowed(partial(entering.require_room, table)), "Add NPC…", "npc"),
        (any(fighter.npc for fighter in standing), "Edit NPC…", "scene edit"),
        (gathering and len(standing) > 1, "Sides…", "scene side"),
        (True, "Difficulty…", "base"),
        (not waived, "Waive NPC shots", "scene waive on"),
        (waived, "Confirm NPC shots", "scene waive off"),
        (not scene.quiet, "Quiet", "scene quiet on"),
        (scene.quiet, "Not quiet", "scene quiet off"),
        (bool(_open_to_defeat(context)), "Defeat…", "scene defeat"),
        (bool(standing), "Remove…", "scene remove"),
        (True, "End scene…", "scene end ?"),
    ]
    buttons = [Button(text, command) for legal, text, command in offers if legal]
    context.show("|".join(status.scene_notes(table)), buttons, "scene")


def _show_again(context: AnyContext) -> None:
    """Setting up takes several steps, so a click leads back to the judge's menu."""
    fight = context.table.fight
    if not context.typed and fight and fight.phase == "gathering":
        _show_scene(context)


def _open(context: AnyContext, rest: str) -> None:
    scenes.open_scene(context.table, context.me, rest, context.trusted)
    if context.typed:
        typed = context.system.typed
        context.tell(f"Add NPCs with {typed('npc NAME')}, then type {typed('begin')}.")
    _show_again(context)


@commands.add(
    "npc [COUNT] NAME [STAT N…]",
    "as the judge, add NPCs, such as: npc 2 Guard agility 40 hits 2",
    aliases=("spawn",),
)
def npc(context: AnyContext, rest: str) -> None:
    table = context.table
    scenes.require_judge(table, context.me)
    first, after = split_verb(rest)
    if first == "add":
        rest = after
        first, after = split_verb(rest)
    if not rest:
        context.ask("npc", "Who? For example: Guard, or: 2 Guard agility 40 hits 2")
        return
    counted = first.isascii() and first.isdigit() and bool(after)
    number = whole_number(first, "The number of NPCs") if counted else 1
    if number < 1:
        raise Refusal("bad_number", "Add at least one NPC.")
    entering.require_room(table, number)
    rest = _numbers_tidied(after if counted else rest)
    name, values = parsing.npc_values(rest)
    values = signs.applied(values, rest, new_sheet(table.rules))
    reserved = [name] if _is_a_players_name(context, name) else []
    for _ in range(number):
        scenes.add_npc(table, context.me, name, values, reserved)
    _show_again(context)


def _numbers_tidied(text: str) -> str:
    """`agility to 40` and `agility − 5` are stats, and not part of the NPC's name."""
    return re.sub(r" to (?=[-+]?[0-9])", " ", join_signs(text).replace("−", "-"), flags=re.I)


def _is_a_players_name(context: AnyContext, name: str) -> bool:
    """No NPC takes a player's name, or a judge could get a true receipt for their death."""
    return any(
        look(avatar.shown) == look(name) or avatar.username == username_of(name)
        for avatar in directory.with_name_starting(context.action.tx, name)
    )


def _edit(context: AnyContext, rest: str) -> None:
    table = context.table
    scene = scenes.require_judge(table, context.me)
    if not rest:
        _pick(context, "Edit which NPC?", "edit", [f.id for f in scene.standing() if f.npc])
        return
    rest = _numbers_tidied(rest)
    name, values = parsing.npc_values(rest)
    words = parsing.words_of(name)
    whole_name = any(look(name) == look(fighter.name) for fighter in scene.fighters)
    field = parsing.npc_field(words[-1]) if words[1:] and not (values or whole_name) else None
    who = context.who(" ".join(words[:-1]) if field else name)
    scenes.require_npc(table, context.me, who)
    if field:
        context.ask(f"scene edit {who} {field}", f"{table.name(who)}'s new {label(field)}?")
        return
    if values:
        scenes.edit_npc(table, context.me, who, signs.applied(values, rest, sheet_of(table, who)))
        if context.typed:
            return
    sheet, command = sheet_of(table, who), f"scene edit {who}"
    buttons = [Button(f"{status.short_name(s)} {sheet.stat(s)}", f"{command} {s}") for s in STATS]
    switched = "off" if sheet.ambidextrous else "on"
    buttons += [Button(f"Hits {sheet.max_hp}", f"{command} hits")] if table.rules.hits else []
    buttons += [
        Button("Stance…", f"stance for {who}"),
        Button(f"Ambidextrous {switched}", f"{command} ambidextrous {switched}"),
        Button("Check…", f"check for {who}"),
        Button("Status", f"status {who}"),
    ]
    context.show(f"{table.name(who)} fights with {sheet.weapon}.", buttons, command)


def _pick(context: AnyContext, question: str, verb: str, ids: list[str]) -> None:
    if not ids:
        raise Refusal("nobody", f"There is nobody to {verb} now. See: status")
    context.pick(question, f"scene {verb}", ids)


def _side(context: AnyContext, rest: str) -> None:
    table = context.table
    scenes.require_judge(table, context.me)
    standing = [fighter.id for fighter in scenes.require_gathering(table).standing()]
    name, found, ally = rest.casefold().partition(" with ")
    if not rest:
        _pick(context, "Move whom?", "side", standing)
    elif found or name.endswith(" alone"):
        who = context.who(name.removesuffix(" alone"))
        scenes.set_side(table, context.me, who, context.who(ally) if found else None)
        _show_again(context)
    else:
        who = context.who(name)
        command, text = f"scene side {who}", f"Put {table.name(who)} on whose side?"
        context.pick(text, f"{command} with", [other for other in standing if other != who])
        allies = context.menu.buttons if context.menu else ()
        context.show(text, [Button("Their own", f"{command} alone"), *allies], command)


@commands.add("begin", "as the judge, start the fight", aliases=("start",))
def begin(context: AnyContext, rest: str) -> None:
    refuse_leftovers("begin", rest)
    scenes.begin(context.table, context.me)


@commands.add("base N", "as the judge, set the base difficulty", aliases=("difficulty",))
def base(context: AnyContext, rest: str) -> None:
    now = scenes.require_judge(context.table, context.me).state.base
    word = rest.casefold().removeprefix("difficulty ").removeprefix("to ")
    if word == "other":
        context.ask("base", "What base difficulty?")
    elif word:
        usual = word in ("normal", "default", "off", "reset")
        if signed_step(word) is not None and now is None:
            raise Refusal(
                "bad_difficulty",
                "Each stance has its own base just now, so there is no one number to change. "
                "Give the whole number, as in: base 60",
            )
        number = None if usual else new_value(word, now or 0, "A base difficulty")
        scenes.set_base(context.table, context.me, number)
        _show_again(context)
    else:
        buttons = [Button(str(each), f"base {each}") for each in _USUAL_BASES]
        buttons += [Button("Normal", "base normal"), Button("Other…", "base other")]
        context.show("Base difficulty, for every stance?", buttons, "base")


def _switch(move: Callable[[VosTable, str, bool], None], now: Callable[[Scene], bool]) -> Handler:
    def run(context: AnyContext, rest: str) -> None:
        scene = scenes.require_judge(context.table, context.me)
        move(context.table, context.me, switch(rest, now(scene)))
        _show_again(context)

    return run


def _remove(context: AnyContext, rest: str) -> None:
    scene = scenes.require_judge(context.table, context.me)
    if rest:
        scenes.dismiss(context.table, context.me, context.who(rest))
    else:
        _pick(context, "Take whom out, unharmed?", "remove", [f.id for f in scene.standing()])


def _open_to_defeat(context: AnyContext) -> list[str]:
    check = partial(scenes.require_can_defeat, context.table, context.me)
    return [f.id for f in context.table.require_fight().standing() if allowed(partial(check, f.id))]


def _defeat(context: AnyContext, rest: str) -> None:
    scenes.require_judge(context.table, context.me)
    if rest:
        scenes.declare_defeat(context.table, context.me, context.who(rest))
    else:
        _pick(context, "Who is defeated?", "defeat", _open_to_defeat(context))


def _end(context: AnyContext, rest: str) -> None:
    scenes.require_judge(context.table, context.me)
    if rest == "?":
        buttons = [Button("End it", "scene end"), Button("Back", "scene")]
        context.show("End the scene for everyone, with no winner?", buttons, "scene end ?")
    else:
        refuse_leftovers("scene end", rest)
        scenes.end(context.table, context.me)


_SCENE_VERBS: dict[str, Handler] = {
    "open": _open,
    "npc": npc,
    "edit": _edit,
    "side": _side,
    "base": base,
    "begin": begin,
    "waive": _switch(scenes.set_waiver, lambda scene: scene.state.npc_head_shots_waived),
    "quiet": _switch(scenes.set_quiet, lambda scene: scene.quiet),
    "defeat": _defeat,
    "remove": _remove,
    "end": _end,
}
_SAME_AS = {"close": "end", "stop": "end", "start": "begin", "difficulty": "base", "add": "npc"}


@commands.add(
    "scene open [TITLE]",
    "judge a scene; then scene edit, side, waive, quiet, defeat, remove or end",
    aliases=("judge",),
)
def scene(context: AnyContext, rest: str) -> None:
    verb, after = split_verb(rest)
    if verb == "start" and not is_judge(context):
        verb = "open"
    if run := _SCENE_VERBS.get(_SAME_AS.get(verb, verb)):
        run(context, after)
    elif verb in ("join", "leave", "status"):
        context.commands.find(verb).run(context, after)
    elif is_free(context):
        _open(context, rest)
    elif rest and is_judge(context):
        known = listing(list(_SCENE_VERBS)[1:], "or")
        raise Refusal("unknown_command", f"After scene, say {known}, not '{clip(verb, 20)}'.")
    else:
        _show_scene(context)


def judge_buttons(context: AnyContext) -> list[Button]:
    if not is_judge(context):
        return []
    ready = allowed(partial(scenes.require_ready, context.table, context.me))
    return [*[Button("Begin", "begin")] * ready, Button("Scene…", "scene")]


@commands.add("newscene", "", button="Judge a scene", when=is_free)
def new_scene(context: AnyContext, rest: str) -> None:
    entering.require_free(context.table, context.me)
    if rest:
        context.ask("scene open", "What is the scene called?")
        return
    buttons = [Button("Open", "scene open"), Button("With a title…", "newscene title")]
    context.show("Open a scene as its judge? Your own character stays out of it.", buttons)


def _joinable_nearby(context: AnyContext) -> dict[str, str]:
    """Those in chat range who judge or stand in a fight open to this player, with its id."""
    table, found = context.table, {}
    if not is_free(context) or table.sheet(context.me).dead:
        return {}
    for avatar in context.nearby():
        fight = table.fight_of(avatar.key)
        if fight is None or fight.phase == "challenge" or fight.fighter(context.me):
            continue
        full = len(fight.fighters) + len(fight.requests) >= table.common.max_fighters
        if not full and (avatar.key == fight.judge or fight.played_by(avatar.key)):
            found[avatar.key] = fight.id
    return found


@commands.add(
    "join [WHO]",
    "join a judge's scene or WHO's side; plain join, or join against WHO, for a side of your own",
)
def join(context: AnyContext, rest: str) -> None:
    table = context.table
    entering.require_free(table, context.me)
    table.ruleset.check_fit(table, context.me)
    first, name = split_verb(rest)
    alone = not rest or (first == "against" and bool(name))
    if rest:
        who = context.who(name if alone else rest)
    else:
        by_fight = {fight: key for key, fight in _joinable_nearby(context).items()}
        if not by_fight:
            raise Refusal("no_fight_near", "I see no fight to join near you. Say: join NAME")
        if len(by_fight) > 1:
            context.pick("Join whose fight?", "join against", by_fight.values(), "join")
            return
        [who] = by_fight.values()
    fight = table.fight_of(who)
    if fight is None or fight.judge is None:
        fight_commands.join(context, f"against {who}" if alone else who)
        return
    scenes.join(table, context.me, fight, None if alone else who)
    if fight.practice:
        context.tell("This scene is practice: nothing in it outlasts it.")
    else:
        context.tell("In this scene a head shot can kill for good, but only if you consent to it.")


@commands.add("sides", "", button="Join…", when=lambda context: bool(_joinable_nearby(context)))
def sides(context: AnyContext, rest: str) -> None:
    text = "Join whose side? Pick the judge to be with the players."
    context.pick(text, "join", _joinable_nearby(context))
    people = context.menu.buttons if context.menu else ()
    context.show(text, [*people, Button("My own side", "join")], "sides")


def _can_leave(context: AnyContext) -> bool:
    fight = context.table.fight
    return bool(fight and fight.phase == "gathering" and fight.judge != context.me)


@commands.add("leave", "step out of a scene before it begins", button="Leave", when=_can_leave)
def leave(context: AnyContext, rest: str) -> None:
    refuse_leftovers("leave", rest)
    scenes.leave(context.table, context.me)
