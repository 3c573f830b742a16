"""Using a rulebook's actions from a HUD: their buttons, and choosing whom they are for."""

import re
import zlib

from engine import order
from engine.refusal import Refusal
from engine.rulebook import moves, queries
from engine.rulebook.mistakes import RuleFailed
from engine.rulebook.model import Action
from engine.rulebook.sheets import book_of
from service.play.context import AnyContext
from service.play.leftovers import is_filler
from service.play.menus import Button
from service.play.wording import names

_PREPOSITION = re.compile(r"^(?:on|at|against) (?=\S)", re.IGNORECASE)
_EVERYONE = re.compile(r"(?:them )?all(?: foes| allies| of them)?|every(?:one|body)", re.IGNORECASE)
_TAGS = re.compile(r"(?:#[0-9a-f]{6}(?: |$))*")
# Ends a list of targets that is still being picked.
_MORE = "+"


def _within_reach(context: AnyContext) -> list[str]:
    """Outside a fight, the players in chat range. In one, only its fighters matter."""
    return [] if context.table.fight else [avatar.key for avatar in context.nearby()]


def buttons(context: AnyContext) -> list[Button]:
    table, near = context.table, _within_reach(context)
    found = []
    for name, action in book_of(table).actions.items():
        refusal = queries.why_not(table, context.me, name, near)
        # An action whose formula is broken keeps its button, or nobody would ever hear of it.
        if refusal is None or isinstance(refusal, RuleFailed):
            found.append(Button(action.title, name))
    return found


def use(context: AnyContext, action: Action, rest: str) -> None:
    table = context.table
    rest = _PREPOSITION.sub("", rest)
    if rest and action.aim.most == 1 and not _EVERYONE.fullmatch(rest) and action.aim.picks:
        # Refuse a move out of turn before a name that is wrong as well.
        queries.require_actor(table, context.me, action)
        targets = [context.who(rest)]
    elif not (targets := _choose(context, action, rest)):
        return
    moves.use(table, context.me, action.name, targets, context.near)


def _choose(context: AnyContext, action: Action, rest: str) -> list[str]:
    """The targets. With none, a menu asks for them."""
    table = context.table
    actor = queries.require_actor(table, context.me, action)
    possible = queries.suitable(table, actor, action, _within_reach(context))
    if _EVERYONE.fullmatch(rest) or (is_filler(rest) and not action.aim.picks):
        return possible
    if not action.aim.picks:
        return _require_all_named(action, context.several(rest), possible)
    if not rest and len(possible) == 1 and _is_obvious(context, action, possible[0]):
        return possible
    picked = _named(context, rest.removesuffix(_MORE).strip(), possible)
    if rest and not rest.endswith(_MORE):
        return picked
    for who in picked:
        queries.require_target(table, actor, action, who, context.near)
    _offer(context, action, picked, [who for who in possible if who not in picked])
    return []


def _require_all_named(action: Action, named: list[str], possible: list[str]) -> list[str]:
    if set(named) != set(possible):
        whom = "yourself" if action.aim.most else f"{action.aim.text}, with no choosing"
        raise Refusal(
            "self_only" if action.aim.most else "extra_words",
            f"{action.title} is for {whom}. To use it, say: {action.name}",
        )
    return possible


def _is_obvious(context: AnyContext, action: Action, who: str) -> bool:
    """A bystander, or a fighter who is no foe yet, may be a friend, so the player is asked."""
    table, fight = context.table, context.table.fight
    if fight is None:
        return who == context.me and action.aim.most is not None and not _within_reach(context)
    return not action.hostile or order.has_foe_to_strike(
        fight, order.require_turn(table, context.me)
    )


def _tag(who: str) -> str:
    """Stands for someone in a button, which has no room for many keys."""
    return f"#{zlib.crc32(who.encode()) >> 8:06x}"


def _named(context: AnyContext, text: str, possible: list[str]) -> list[str]:
    tags = match[0] if (match := _TAGS.match(text)) else ""
    picked = []
    for tag in tags.split():
        tagged = [who for who in possible if _tag(who) == tag]
        if len(tagged) != 1:
            raise Refusal("stale_menu", "That menu is out of date. Click the dice again.")
        picked += tagged
    if others := text.removeprefix(tags):
        picked += context.several(others)
    return list(dict.fromkeys(picked))


def _offer(context: AnyContext, action: Action, picked: list[str], others: list[str]) -> None:
    """Each button adds one target. The action is used once no more can be added, or on Done."""
    room = (action.aim.most or 1) - len(picked)
    if room < 1:
        others = []
    so_far = " ".join([action.name, *map(_tag, picked)])
    source = f"{so_far} {_MORE}"
    context.pick("", so_far, others, source)
    people = list(context.menu.buttons if context.menu else ())
    question, extra = f"{action.title}: on whom?", []
    if room > 1 and len(others) > 1:
        people = [Button(label, f"{command} {_MORE}") for label, command in people]
        if len(others) <= room:
            extra.append(Button("All of them", f"{action.name} all"))
        question += f" Pick up to {min(room, len(others))}, one at a time."
    if picked:
        question = f"{action.title}: add another, or choose Done.|"
        question += f"So far: {names(context.table, picked)}."
        extra.insert(0, Button("Done", so_far))
    context.show(question, [*extra, *people], source)
