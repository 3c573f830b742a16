"""`award`: XP from staff and listed game masters."""

import re

from msgspec import Struct

from engine.dice import SeededDice
from engine.phrases import listing
from engine.refusal import Refusal
from service.operations import awards
from service.play.action import Action
from service.play.command import Commands, split_verb, whole_number
from service.play.context import CODE_SECONDS, AnyContext
from service.play.menus import Button
from service.play.naming import matches_for
from service.store import log
from service.text import clip, is_key, mentions_as_keys
from service.text.names import Fit, fits

commands = Commands()

_CONFIRM = "award confirm"
_SCENE = ("scene", "the scene", "all", "everyone", "fight", "mission")
# What follows the amount is the reason.
_AMOUNT = re.compile(rf"(?<!\S){awards.AMOUNT}(?:[:,]? |[:,]?$)", re.IGNORECASE)
# `1,5`, `1.000`, `50-100`, `1k` or `2d6`.
_ODD_AMOUNT = re.compile(r"(?<= )[-+−]?\d+(?:[-.,]\d|[^\W\d])\S*")
_SPACED_THOUSANDS = re.compile(r"[-+−]?\d{1,3} \d{3}\b")
# The `and sue 10` of `bob 5 and sue 10`.
_SECOND_AWARD = re.compile(r"(?:and |& )?(\S+) [-+−]?\d", re.IGNORECASE)
_LOOK_BACK = 50


class _Offer(Struct):
    """An award that waits for its code."""

    recipients: dict[str, int]
    amount: int
    reason: str


@commands.add(
    "award WHO XP REASON",
    "staff and listed GMs: give XP to one or more players, or with WHO as scene, to all in yours",
    button="Award XP…",
    # A game master's menu is full during a scene, and `award scene` still works after it.
    when=lambda context: context.trusted and context.table.fight is None,
)
def award(context: AnyContext, rest: str) -> None:
    if not context.trusted:
        raise Refusal(
            "staff_only", "Only staff and listed game masters award XP. For yours, say: status"
        )
    verb, code = split_verb(rest)
    if verb == "confirm":
        _confirm(context, code)
    elif rest == "?":
        context.ask("award", "Type a name, the XP and a reason, as in: susan 50 the bridge")
    elif rest:
        _propose(context, *_read(context, mentions_as_keys(rest)))
    else:
        context.pick("", "award", [avatar.key for avatar in context.nearby()])
        people = context.menu.buttons if context.menu else ()
        whole = [Button("Whole scene", "award scene")] if _scene_id(context) else []
        context.show("Award XP to whom?", [*whole, Button("By name…", "award ?"), *people], "award")


def _read(context: AnyContext, text: str) -> tuple[str, str, str]:
    """The name, the amount and the reason. A name may end in a number, as Agent 47 does."""
    numbers = [found for found in _AMOUNT.finditer(text) if found.start()]
    if not numbers:
        if _AMOUNT.match(text):
            raise Refusal("name_needed", "The name goes first. Say: award WHO XP REASON")
        if (odd := _ODD_AMOUNT.search(text)) and not matches_for(context, text):
            raise Refusal("bad_number", f"XP must be a whole number, not '{clip(odd[0], 20)}'.")
        return text, "", ""
    found = numbers[0]
    longer = text[: found.end()].strip()
    if fits(longer, matches_for(context, longer), Fit.EXACT_NAME):
        if len(numbers) == 1:
            return text, "", ""
        found = numbers[1]
    if spaced := _SPACED_THOUSANDS.match(text, found.start()):
        raise Refusal(
            "bad_number",
            f"'{spaced[0]}' could be one number or two. Leave out the space, or put 'for' "
            "before the reason.",
        )
    reason = text[found.end() :]
    second = _SECOND_AWARD.match(reason)
    if second and fits(second[1], matches_for(context, second[1]), Fit.FIRST_NAME):
        raise Refusal(
            "extra_words",
            "Give one amount at a time, after all the names, as in: award bob, sue 50 the bridge",
        )
    return text[: found.start()].strip(), re.sub("[ ,]", "", found[1]), reason


def _scene_id(context: AnyContext) -> str | None:
    """The scene that they are in, or else the last that they had a part in."""
    if context.table.fight:
        return context.table.fight.id
    recent = [found.entry for found in log.newest(context.action.tx, _LOOK_BACK, context.me)]
    return next((e.fight for e in recent if e.fight and e.system == context.system.name), None)


def _recipients(context: AnyContext, name: str) -> tuple[str, awards.Recipients]:
    """With the word by which a text box can name them again."""
    if name.casefold() in _SCENE:
        if not (fight_id := _scene_id(context)):
            raise Refusal("not_fighting", "You have no scene, now or lately. Name a player.")
        players = awards.players_in(awards.scene(context.action.tx, fight_id)[1])
        return "scene", {key: number for key, number in players.items() if key != context.me}
    # Only a comma or the like makes several, since `award bob five good` is no list of names.
    is_list = re.search(r"[,;&]| and ", name, re.IGNORECASE)
    keys = context.several(name) if is_list else [context.who(name)]
    if not all(map(is_key, keys)):
        raise Refusal("no_character", "An NPC has no XP. Name a player.")
    if context.me in keys and not context.staff:
        raise Refusal("self_target", "You cannot award XP to yourself. Ask staff.")
    return name if keys[1:] else keys[0], {key: context.table.character(key).number for key in keys}


def _slot(context: AnyContext) -> str:
    return f"award:{context.me}:{context.system.name}"


def _propose(context: AnyContext, name: str, amount: str, reason: str) -> None:
    who, recipients = _recipients(context, name)
    if not amount:
        context.ask(f"award {who}", "How much XP, and what for? As in: 50 held the bridge")
        return
    if not reason:
        context.ask(f"award {who} {amount}", f"What is the {amount} XP for?")
        return
    offer, tx = _Offer(recipients, whole_number(amount, "XP"), reason), context.action.tx
    trial = _carry_out(Action(tx.again(), SeededDice), context, offer)
    tx.put_expiring(_slot(context), offer, CODE_SECONDS)
    question = f"Award {offer.amount:,} XP to {clip(trial, 250)}: “{clip(reason, 150)}”?"
    context.confirmed(_CONFIRM, "", question, about=repr(offer))


def _confirm(context: AnyContext, code: str) -> None:
    action = context.action
    offer = action.tx.get(_slot(context), "", _Offer)
    if offer is None:
        raise Refusal("nothing_to_confirm", "No award is waiting. Say: award")
    if context.confirmed(_CONFIRM, code, "Make that award?", about=repr(offer)):
        action.tx.put(_slot(context), "", None)
        action.staff = context.avatar.username or context.me
        _carry_out(action, context, offer)


def _carry_out(action: Action, context: AnyContext, offer: _Offer) -> str:
    """Returns who got it."""
    done = awards.award(action, context.system, offer.recipients, offer.amount, offer.reason)
    return listing(each["name"] for each in done["awarded"])
