"""Calling staff to a scene."""

from engine.refusal import Refusal
from engine.rules import MINUTE
from service.play.command import Commands
from service.play.context import AnyContext

MAX_PAGE_TEXT = 300
_PAGE_GAP = MINUTE

commands = Commands()


def _other_staff(context: AnyContext) -> list[str]:
    return [key for key in dict.fromkeys(context.action.realm.staff) if key != context.me]


@commands.add(
    "gm [message]",
    "page staff about your fight",
    button="Call a GM",
    when=lambda context: bool(_other_staff(context)),
)
def page_staff(context: AnyContext, rest: str) -> None:
    action, table = context.action, context.table
    helpers = _other_staff(context)
    if not helpers:
        nobody = "No other staff" if context.me in action.realm.staff else "No staff"
        raise Refusal("no_staff", f"{nobody} are listed here. Message the sim owner.")
    if len(rest) > MAX_PAGE_TEXT:
        raise Refusal("text_too_long", f"A page is at most {MAX_PAGE_TEXT} characters. Shorten it.")
    last_name = f"paged:{context.me}"
    if (action.tx.get(last_name, "", int) or 0) + _PAGE_GAP > action.now:
        raise Refusal("too_soon", "Staff have your page. Give them a minute before the next.")
    action.tx.put_expiring(last_name, action.now, _PAGE_GAP)

    fight = table.fight
    about = f" about their {context.system.fight_name}" if fight else ""
    text = f"{table.name(context.me)} ({context.avatar.username}) calls staff to "
    text += f"{context.avatar.region}{about}" + (f": “{rest}”" if rest else ".")
    action.note("gm", text, fight=fight.id if fight else None)
    action.mail_every_hud(context.system, helpers, text)
    context.tell("Staff have been paged.")
