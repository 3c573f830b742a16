"""Commands that need no fight: menus, help, status, free rolls, receipts, paging staff."""

from datetime import UTC, datetime

from engine import notation
from engine.phrases import duration
from engine.refusal import Refusal
from engine.rules import MINUTE
from service.entry import read_receipt
from service.hud.command import Commands, split_verb
from service.hud.commands.pages import fight_to_link
from service.hud.context import AnyContext
from service.hud.menus import Button
from service.store import layout, log
from service.systems import SYSTEMS
from service.text import clip, is_key

MAX_LABEL = 100
MAX_PAGE_TEXT = 300
_PAGE_GAP = MINUTE

commands = Commands()


@commands.add("hello", "", automatic=True)
def hello(context: AnyContext, rest: str) -> None:
    system = context.system
    context.tell(f"{system.title} is ready. Click the dice, or type: {system.typed('help')}")
    _tell_status(context, context.me)
    _show_prompt(context, spell_out=True)


@commands.add("sync", "", automatic=True)
def sync(context: AnyContext, rest: str) -> None:
    if context.fresh:
        _tell_status(context, context.me)
    if context.fresh or context.has_mail:
        _show_prompt(context, spell_out=context.fresh)


def _show_prompt(context: AnyContext, spell_out: bool) -> None:
    context.menu = prompt = context.system.prompt(context)
    if prompt and spell_out:
        typed = [context.system.typed(context.readable(b.command)) for b in prompt.buttons[:3]]
        context.tell(f"{prompt.text.replace('|', ' ')} Type: {' or '.join(typed)}")


@commands.add("menu", "what you can do now")
def menu(context: AnyContext, rest: str) -> None:
    system = context.system
    prompt = system.prompt(context)
    buttons = [*(prompt.buttons if prompt else ()), *system.buttons(context)]
    buttons += [
        Button(command.button, command.name)
        for command in context.commands
        if command.button
        and (context.staff or not command.staff)
        and (command.when is None or command.when(context))
    ]
    first_of_each = {button.command: button for button in reversed(buttons)}
    text = prompt.text if prompt else system.hover(context.table, context.me)
    context.show(text, [button for button in buttons if first_of_each[button.command] is button])


@commands.add(
    "roll [dice] [label]", "roll dice, such as 3d6+2 or d20 to pick the lock", aliases=("r",)
)
def roll(context: AnyContext, rest: str) -> None:
    table = context.table
    wanted = notation.parse(rest, context.system.default_roll(table))
    if len(wanted.label) > MAX_LABEL:
        raise Refusal("label_too_long", f"A label is at most {MAX_LABEL} characters. Shorten it.")
    rolls, total = wanted.throw(table.dice, context.me)
    signs = [group.sign for group in wanted.groups]
    table.emit(
        "roll",
        context.me,
        rolls=rolls,
        notation=str(wanted),
        label=wanted.label,
        signs=signs,
        modifier=wanted.bonus,
        total=total,
    )


@commands.add("dice", "", button="Roll…")
def dice(context: AnyContext, rest: str) -> None:
    if rest:
        context.ask("roll", "Which dice? For example: 3d6+2, or d20 to pick the lock")
        return
    usual = dict.fromkeys([context.system.default_roll(context.table), "d6", "2d6", "d20", "d100"])
    buttons = [Button(name, f"roll {name}") for name in usual]
    context.show("Roll which dice?", [*buttons, Button("Other…", "dice other")], "dice")


@commands.add("status [who]", "a character's sheet and fight", aliases=("sheet",), button="Status")
def status(context: AnyContext, rest: str) -> None:
    _tell_status(context, context.who(rest) if rest else context.me, f"status {rest}".strip())


def _tell_status(context: AnyContext, who: str, source: str = "status") -> None:
    system = context.system
    own = who == context.me or not is_key(who)
    table = context.table if own else context.action.table_of(system, who)
    context.tell_pages(system.status(table, who, context.me), source)


@commands.add("look", "", button="Look up…")
def look(context: AnyContext, rest: str) -> None:
    if rest == "name":
        context.ask("status", "Whose status? Type a name.")
        return
    context.pick("Look up whom?", "status", [avatar.key for avatar in context.nearby()], "look")
    others = [Button("By name…", "look name"), Button("Receipt…", "verify")]
    others.append(Button("Odds…", "odds"))
    if fight_to_link(context):
        others.append(Button("Fight page", "link"))
    if context.menu:
        context.show("Look up whom or what?", [*others, *context.menu.buttons], "look")


@commands.add("verify RECEIPT", "look up a result by the code at its end", aliases=("receipt",))
def verify(context: AnyContext, rest: str) -> None:
    if not rest:
        context.ask("verify", "Which receipt? It is the code after the # in a result.")
        return
    receipt = read_receipt(rest)
    found = log.by_receipt(context.action.tx, receipt) if receipt else None
    entry = found.entry if found else None
    secrets = [e.text for e in entry.events if context.me in (e.audience or ())] if entry else []
    if entry is None or not (entry.line or secrets):
        raise Refusal(
            "unknown_receipt",
            f"There is no result with the receipt '{clip(rest, 20)}'. "
            "Check the 10 characters after the #. If they are right, "
            "I did not roll it, or it is too old for the log.",
        )
    when = datetime.fromtimestamp(entry.time, UTC).strftime("%Y-%m-%d %H:%M UTC")
    verdict = "was undone by staff" if entry.undone else "is genuine"
    age = duration(context.action.now - entry.time)
    # A display name can be anyone's, so a friend could otherwise roll under it.
    username = context.table.avatar(entry.avatar).username
    source = f", on {username}'s HUD" if username else ""
    context.tell(f"#{entry.receipt} {verdict}, from {when} ({age} ago){source}:")
    context.tell(" ".join(filter(None, [entry.line, *secrets])))


@commands.add("gm [message]", "page staff about your fight", button="Call a GM")
def page_staff(context: AnyContext, rest: str) -> None:
    action, table = context.action, context.table
    helpers = [key for key in dict.fromkeys(action.realm.staff) if key != context.me]
    if not helpers:
        raise Refusal("no_staff", "No other staff are listed here. Message the sim owner.")
    if len(rest) > MAX_PAGE_TEXT:
        raise Refusal("text_too_long", f"A page is at most {MAX_PAGE_TEXT} characters. Shorten it.")
    last_name = f"paged:{context.me}"
    if (action.tx.get(last_name, "", int) or 0) + _PAGE_GAP > action.now:
        raise Refusal("too_soon", "Staff have your page. Give them a minute before the next.")
    action.tx.put_expiring(last_name, action.now, _PAGE_GAP)

    fight = table.fight
    about = f" about a {context.system.title} fight" if fight else ""
    text = f"{table.name(context.me)} ({context.avatar.username}) calls staff to "
    text += f"{context.avatar.region}{about}" + (f": “{rest}”" if rest else ".")
    action.note("gm", text, fight=fight.id if fight else None)
    for system in SYSTEMS.values():
        characters = layout.characters(system.name)
        action.tx.prefetch(characters, helpers)
        for key in helpers:
            if system is context.system or action.tx.raw(characters, key):
                action.mail(system, key, text)
    context.tell("Staff have been paged.")


@commands.add("help [command]", "this list", aliases=("?", "commands"), button="Help")
def show_help(context: AnyContext, rest: str) -> None:
    if rest:
        listed = [context.commands.find(split_verb(rest)[0])]
    else:
        listed = [c for c in context.commands if c.help and (context.staff or not c.staff)]
    lines = [f"{context.system.typed(command.usage)}: {command.help}" for command in listed]
    context.tell_pages(lines, f"help {rest}".strip())
