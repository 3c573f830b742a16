"""Calling staff and listed GMs to a scene."""

from engine.refusal import Refusal
from engine.rules import MINUTE
from service.play.command import Commands
from service.play.context import AnyContext

MAX_PAGE_TEXT = 300
_PAGE_GAP = MINUTE

commands = Commands()


def _who_could_come(context: AnyContext) -> list[str]:
    realm = context.action.realm
    return [key for key in dict.fromkeys([*realm.staff, *realm.gms]) if key != context.me]


@commands.add(
    "gm [message]",
    "page staff and GMs about your fight",
    button="Call a GM",
    when=lambda context: bool(_who_could_come(context)),
)
def page_staff(context: AnyContext, rest: str) -> None:
    action, table = context.action, context.table
    helpers = _who_could_come(context)
    if not helpers:
        nobody = "No other" if action.realm.trusts(context.me) else "No"
        raise Refusal("no_staff", f"{nobody} staff or GMs are listed here. Message the sim owner.")
    if len(rest) > MAX_PAGE_TEXT:
        raise Refusal("text_too_long", f"A page is at most {MAX_PAGE_TEXT} characters. Shorten it.")
    staff = [key for key in helpers if key in action.realm.staff]
    paged = "Staff" if staff else "GMs"
    last_name = f"paged:{context.me}"
    if (action.tx.get(last_name, "", int) or 0) + _PAGE_GAP > action.now:
        raise Refusal("too_soon", f"{paged} have your page. Give them a minute before the next.")
    action.tx.put_expiring(last_name, action.now, _PAGE_GAP)

    fight, called = table.fight, "staff" if staff else "a GM"
    about = f" about their {context.system.fight_name}" if fight else ""
    text = f"{table.name(context.me)} ({context.avatar.username}) calls {called} to "
    text += f"{context.avatar.region}{about}" + (f": “{rest}”" if rest else ".")
    action.note("gm", text, fight=fight.id if fight else None)
    action.mail_every_hud(context.system, helpers, text)
    also = ", and so have the GMs" if staff and staff != helpers else ""
    context.tell(f"{paged} have been paged{also}.")
