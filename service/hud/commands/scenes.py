"""Opening a scene, running it, handing it over, and stepping out of one."""

from functools import partial

from engine import entering, scenes
from engine.phrases import listing
from engine.refusal import Refusal
from service.hud.commands import npcs, rulings, subjects
from service.play import scene_menu
from service.play.command import Commands, Handler, split_verb, switch
from service.play.context import AnyContext
from service.play.fight_commands import allowed, is_free, pick_or_type
from service.play.leftovers import refuse_leftovers
from service.play.menus import Button
from service.play.naming import cut_between_names
from service.text import clip

commands = Commands()


def _open(context: AnyContext, rest: str) -> None:
    scenes.open_scene(context.table, context.me, rest, context.trusted)
    if context.typed:
        typed = context.system.typed
        context.tell(f"Add NPCs with {typed('npc NAME')}, then type {typed('begin')}.")
    scene_menu.show_again(context)


def _side(context: AnyContext, rest: str) -> None:
    table = context.table
    scenes.require_gm(table, context.me)
    standing = [fighter.id for fighter in scenes.require_gathering(table).standing()]
    name, ally = cut_between_names(context, rest.lower(), "with")
    if not rest:
        scene_menu.pick_fighter(context, "Move whom?", "side", standing)
    elif ally or name.endswith(" alone"):
        moved = subjects.several(context, name.removesuffix(" alone"))
        beside = _one_of_a_side(context, ally) if ally else None
        # In `bob, sue with bob`, Bob stays where he is.
        for who in [each for each in moved if each != beside] or moved:
            scenes.set_side(table, context.me, who, beside)
        scene_menu.show_again(context)
    elif subjects.group(context, name):
        raise Refusal("name_needed", "Say where they go: add 'with WHO', or 'alone'.")
    else:
        who = context.who(name)
        command, text = f"scene side {who}", f"Put {table.name(who)} on whose side?"
        context.pick(text, f"{command} with", [other for other in standing if other != who])
        allies = context.menu.buttons if context.menu else ()
        context.show(text, [Button("Their own", f"{command} alone"), *allies], command)


def _one_of_a_side(context: AnyContext, text: str) -> str:
    """Whom the text names, or anyone of the group that it names, if they are on one side."""
    group = subjects.group(context, text)
    if len({scenes.standing(context.table, who).side for who in group}) > 1:
        raise Refusal("ambiguous_name", "They are not all on one side. Name one of them.")
    return group[0] if group else context.who(text)


def _quiet(context: AnyContext, rest: str) -> None:
    scene = scenes.require_gm(context.table, context.me)
    scenes.set_quiet(context.table, context.me, switch(rest, scene.quiet))
    scene_menu.show_again(context)


def _remove(context: AnyContext, rest: str) -> None:
    scene = scenes.require_gm(context.table, context.me)
    if rest:
        scenes.dismiss_several(context.table, context.me, subjects.several(context, rest))
    else:
        ids = [fighter.id for fighter in scene.standing()]
        scene_menu.pick_fighter(context, "Take whom out, unharmed?", "remove", ids)


def _end(context: AnyContext, rest: str) -> None:
    scenes.require_gm(context.table, context.me)
    if rest == "?":
        buttons = [Button("End it", "scene end"), Button("Back", "scene")]
        context.show("End the scene for everyone, with no winner?", buttons, "scene end ?")
    else:
        refuse_leftovers("scene end", rest)
        scenes.end(context.table, context.me)


def _hand(context: AnyContext, rest: str) -> None:
    table, realm = context.table, context.action.realm
    scene = scenes.require_gm(table, context.me)
    for word in ("over", "to"):
        first, after = split_verb(rest)
        rest = after if first == word else rest
    near = [] if rest else [avatar.key for avatar in context.nearby()]
    free = [key for key in near if allowed(partial(scenes.require_can_be_asked, table, key))]
    if pick_or_type(context, rest, "scene hand", "Who is to take over?", free):
        return
    who = context.who(rest)
    scenes.offer(table, context.me, who)
    if not (scene.practice or realm.trusts(who)):
        context.tell(
            f"{table.name(who)} is not a listed GM. If they take over, it becomes practice."
        )


def _take(context: AnyContext, rest: str) -> None:
    refuse_leftovers("scene take", rest, ("over",))
    scenes.take_over(context.table, context.me, context.action.realm.trusts(context.me))


def _decline(context: AnyContext, rest: str) -> None:
    refuse_leftovers("scene decline", rest)
    scenes.turn_down(context.table, context.me)


def _own_command(verb: str, context: AnyContext, rest: str) -> None:
    """`scene join` is `join`, in whichever form the system has it."""
    context.commands.find(verb).run(context, rest)


_VERBS: dict[str, Handler] = {
    "open": _open,
    "add": npcs.add,
    "edit": npcs.edit,
    "side": _side,
    "begin": partial(_own_command, "begin"),
    "heal": rulings.heal,
    "harm": rulings.harm,
    "effect": rulings.effect,
    "undo": rulings.take_back,
    "hand": _hand,
    "quiet": _quiet,
    "remove": _remove,
    "end": _end,
}
_UNLISTED: dict[str, Handler] = {
    "": lambda context, rest: scene_menu.show(context),
    "rule": rulings.rule,
    "take": _take,
    "decline": _decline,
    **{verb: partial(_own_command, verb) for verb in ("join", "leave", "status")},
}
_SAME_AS = {
    **dict.fromkeys(("close", "stop"), "end"),
    **dict.fromkeys(("handover", "give", "transfer"), "hand"),
    **dict.fromkeys(("damage", "hurt"), "harm"),
    **{"start": "begin", "npc": "add", "effects": "effect", "accept": "take"},
}
# For `help harm` and the like.
HELP = {
    "heal": "scene heal WHO[, WHO…] by N: as the GM, give health back. N may be dice, or fully",
    "harm": "scene harm WHO[, WHO…] by N: as the GM, take health away. N may be dice, such as 2d6",
    "effect": "scene effect WHO[, WHO…] NAME [off]: as the GM, give an effect or end one",
    "undo": "scene undo: as the GM, take back your last heal, harm or effect",
    "hand": "scene hand WHO: ask someone to take over as the GM",
    "edit": "scene edit NPC FIELD VALUE: as the GM, change an NPC",
    "side": "scene side WHO with WHO: as the GM, arrange the sides. Or: scene side WHO alone",
    "quiet": "scene quiet on/off: as the GM, keep the scene out of the news",
    "remove": "scene remove WHO[, WHO…]: as the GM, take them out, unharmed",
    "end": "scene end: as the GM, end the scene with no winner",
}
# What each word stands for, unless the system has its own command of that name.
SHORT_FORMS = {
    **{verb: f"scene {verb}" for verb in ("heal", "harm", "effect", "undo")},
    **{"judge": "scene", "xp": "award", "spawn": "npc", "start": "begin"},
}


@commands.add(
    "scene open [TITLE]",
    "run a scene as its GM; then scene heal, harm, effect, undo, hand, edit, side, quiet, "
    "remove or end",
)
def scene(context: AnyContext, rest: str) -> None:
    verb, after = split_verb(rest)
    is_gm, own = scenes.is_gm(context.table, context.me), context.system.scenes.verbs()
    verb = "open" if verb == "start" and not is_gm else _SAME_AS.get(verb, verb)
    verbs = {**_UNLISTED, **_VERBS, **own}
    if is_free(context) and (not verb or verb not in verbs):
        verbs["open"](context, rest)
    elif verb in verbs:
        verbs[verb](context, after)
    else:
        scenes.require_gm(context.table, context.me)
        known = listing([name for name in {**_VERBS, **own} if name not in ("", "open")], "or")
        raise Refusal("unknown_command", f"After scene, say {known}, not '{clip(verb, 20)}'.")


commands.add(
    "npc NAME [xCOUNT] [FIELD VALUE…]",
    "as the GM, add NPCs, such as: npc Wolf x3. Plain npc lists the ready-made ones",
)(npcs.add)


@commands.add("begin", "as the GM, start the fight")
def begin(context: AnyContext, rest: str) -> None:
    refuse_leftovers("begin", rest)
    scenes.begin(context.table, context.me)


@commands.add("newscene", "")
def new_scene(context: AnyContext, rest: str) -> None:
    entering.require_free(context.table, context.me)
    if rest:
        context.ask("scene open", "What is the scene called?")
        return
    buttons = [Button("Open", "scene open"), Button("With a title…", "newscene title")]
    gm = context.table.ruleset.terms.gm
    context.show(f"Open a scene as its {gm}? Your own character stays out of it.", buttons)


def _can_leave(context: AnyContext) -> bool:
    fight = context.table.fight
    return bool(fight and fight.phase == "gathering" and fight.judge != context.me)


@commands.add("leave", "step out of a scene before it begins", button="Leave", when=_can_leave)
def leave(context: AnyContext, rest: str) -> None:
    refuse_leftovers("leave", rest)
    scenes.leave(context.table, context.me)
