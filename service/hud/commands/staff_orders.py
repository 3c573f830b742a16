"""What a staff HUD can order. Each order waits for a one-time code before it is carried out.

A disguised chat link could otherwise make a staff member reset, ban or announce anything.
"""

from functools import partial
from typing import Any, Literal

from msgspec import Struct

from engine.dice import SeededDice
from engine.phrases import listing
from engine.refusal import Refusal
from service.operations import announcements, bans, characters, fights, sheet_edits, undo
from service.operations.expected import find_or_expect
from service.operations.lookup import find_avatar
from service.play.action import Action
from service.play.context import CODE_SECONDS, AnyContext
from service.play.system import AnySystem
from service.store import layout
from service.store.transaction import fingerprint
from service.text import is_key

CONFIRM = "staff confirm"

Verb = Literal[
    "reset",
    "set",
    "skip",
    "remove",
    "end",
    "undo",
    "announce",
    "forfeit",
    "waive",
    "ban",
    "unban",
    "hand",
]


class Order(Struct):
    verb: Verb
    # What it will do, as the staff member is asked it.
    question: str
    who: str = ""
    fight: str = ""
    # The field to set, the region to announce in, or the receipt to undo.
    name: str = ""
    # The value to set, the announcement, the reason for a ban, or for a skip the `moment_of`.
    text: str = ""
    # The number of the character that WHO was playing when the order was given.
    character: int = 0


def _slot(context: AnyContext) -> str:
    return f"order:{context.me}:{context.system.name}"


def propose(context: AnyContext, order: Order) -> None:
    """Ask for confirmation, unless a trial shows that the order would be refused."""
    tx = context.action.tx
    if is_key(order.who) and (character := context.table.world.character(order.who)):
        order.character = character.number
    _carry_out(Action(tx.again(), SeededDice), context.system, order)
    tx.put_expiring(_slot(context), order, CODE_SECONDS)
    context.confirmed(CONFIRM, "", order.question, about=repr(order))


def confirm(context: AnyContext, code: str) -> None:
    action = context.action
    order = action.tx.get(_slot(context), "", Order)
    if order is None:
        raise Refusal("nothing_to_confirm", "No order is waiting. Give it again, or say: staff")
    if context.confirmed(CONFIRM, code, order.question, about=repr(order)):
        action.tx.put(_slot(context), "", None)
        if report := _carry_out(action, context.system, order):
            context.tell(report)
        # The order may have replaced the staff member's own sheet or fight.
        context.table = action.table_of(context.system, context.me)


def moment_of(action: Action, fight_id: str) -> str:
    """Changes whenever anyone acts in a fight, so that a late skip cannot hit the wrong turn."""
    return str(fingerprint(action.tx.raw(layout.FIGHTS, fight_id)))


def _carry_out(action: Action, system: AnySystem, order: Order) -> str:
    """Returns what to tell the staff member, where the log entry's own line will not."""
    match order.verb:
        case "skip":
            if moment_of(action, order.fight) != order.text:
                raise Refusal("turn_moved", "The fight has moved on, so nothing was skipped.")
            fights.skip(action, order.fight)
        case "remove":
            fights.remove(action, order.fight, order.who)
        case "end":
            fights.end(action, order.fight)
        case "hand":
            fights.hand_over(action, order.fight, order.who)
        case "undo":
            undo.undo_action(action, receipt=order.name)
        case "announce":
            return _announced(announcements.announce(action, order.text, order.name))
        case _:
            return _carry_out_on_avatar(action, system, order)
    return ""


def _carry_out_on_avatar(action: Action, system: AnySystem, order: Order) -> str:
    ahead = order.verb in ("set", "ban")
    # The question that they confirmed has warned of any name that this one resembles.
    find = partial(find_or_expect, surely_new=True) if ahead else find_avatar
    avatar = find(action.tx, order.who)
    character = action.world(system).character(avatar.key)
    if character and order.verb != "ban" and order.character not in (0, character.number):
        raise Refusal("switched", "They have switched character since. Give the order again.")
    match order.verb:
        case "reset":
            characters.reset(action, system, avatar)
        case "set":
            events = action.event_count()
            changes = sheet_edits.read(system, {order.name: order.text})
            characters.edit(action, system, avatar, changes)
            return "The sheet says that already." if action.event_count() == events else ""
        case "forfeit" | "waive":
            characters.settle_forfeit(action, system, avatar, confirm=order.verb == "forfeit")
        case "ban":
            bans.ban(action, avatar, order.text)
            return f"{avatar.shown} is banned."
        case "unban":
            bans.unban(action, avatar)
            return f"{avatar.shown} is not banned now."
    return ""


def _announced(result: dict[str, Any]) -> str:
    if silent := result["without_announcer"]:
        return f"Sent, but no announcer is on duty in {listing(silent)}, so nobody hears it there."
    return f"Announced in {listing(result['regions'])}."
