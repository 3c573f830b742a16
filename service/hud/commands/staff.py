"""The Staff menu. Its commands all start with `staff`, so no rule system's verb can clash."""

import re
from collections.abc import Sequence
from typing import Any

from engine.phrases import count, listing
from engine.refusal import NotFound, Refusal
from engine.state import Fight
from service.hud.commands.staff_orders import Order, confirm, moment_of, propose
from service.hud.commands.staff_set import continue_setting, read_setting
from service.operations import fights, preview, undo
from service.operations.expected import USERNAME, find_or_expect
from service.operations.fights import FIGHT_ID
from service.play.command import Commands, split_verb
from service.play.context import AnyContext
from service.play.menus import Button
from service.play.naming import matches_for
from service.realm.entry import read_receipt
from service.store import directory, log, roster
from service.text import clip, is_key, mentions_as_keys
from service.text.names import Fit, fits

commands = Commands()
_orders = Commands()

_MOST_COLONS_IN_A_NAME = 6


@commands.add("staff [help]", "the staff menu, or its commands", button="Staff", staff=True)
def staff(context: AnyContext, rest: str) -> None:
    verb, rest = split_verb(rest)
    if not verb:
        offered = [c for c in _orders if c.button and (c.when is None or c.when(context))]
        buttons = [Button(command.button, f"staff {command.name}") for command in offered]
        text = f"{context.system.title} staff"
        if waiting := roster.forfeits_waiting(context.action.tx, context.system.name):
            text += f"|Waiting for you: {count(len(waiting), 'forfeit')}"
        context.show(text, buttons, "staff")
    elif command := _orders.get(verb):
        command.run(context, rest)
    elif verb in ("award", "xp"):
        raise Refusal("unknown_command", "For XP, leave out 'staff'. Say: award WHO XP REASON")
    else:
        known = listing([command.name for command in _orders if command.help], "or")
        raise Refusal("unknown_command", f"There is no 'staff {clip(verb, 30)}'. Use {known}.")


def _person(
    context: AnyContext, rest: str, verb: str, question: str, ids: Sequence[str] | None = None
) -> str | None:
    """Whom `rest` names. With no name, offers `ids` (by default, those near) and returns None."""
    command = f"staff {verb}"
    if rest == "?":
        context.ask(command, f"{question} Type a name or username.")
    elif rest:
        return context.who(rest)
    else:
        near = [*(avatar.key for avatar in context.nearby()), context.me] if ids is None else ids
        context.pick(question, command, near)
        buttons = context.menu.buttons if context.menu else ()
        context.show(question, [*buttons, Button("By name…", f"{command} ?")], command)
    return None


def _called(context: AnyContext, who: str) -> str:
    """With the username, since a display name can be anyone's."""
    username = context.table.avatar(who).username
    name = context.table.name(who)
    shows_it = name == username or name.endswith(f"({username})")
    return f"{name} ({username})" if username and not shows_it else name


def _stranger(context: AnyContext, name: str) -> tuple[str, str] | None:
    """For a key or a whole username that is new here: it, and what to call them."""
    tx, name = context.action.tx, mentions_as_keys(name).lower()
    if is_key(name):
        is_new = not directory.avatars(tx, [name])
    else:
        is_new = "." in name and bool(USERNAME.fullmatch(name)) and not matches_for(context, name)
    if not is_new:
        return None
    called = f"{name}, who has never worn a HUD here"
    try:
        find_or_expect(tx.again(), name)
    except NotFound as unknown:
        if not unknown.choices:
            raise
        called += f" (you may have meant {listing(unknown.choices, 'or')})"
    return name, called


def _person_or_stranger(
    context: AnyContext, name: str, verb: str, question: str
) -> tuple[str, str] | None:
    """As `_person`, with what to call them, for an order that can wait for their first request."""
    if stranger := _stranger(context, name):
        return stranger
    try:
        who = _person(context, name, verb, question)
    except Refusal as refusal:
        if refusal.code != "unknown_name":
            raise
        advice = "If they never have, give their whole username, as in jane.doe or jane.resident."
        raise Refusal(refusal.code, f"{refusal.text} {advice}") from None
    return (who, _called(context, who)) if who else None


@_orders.add("reset WHO", "full health, no wounds or effects, out of any fight", button="Reset")
def reset(context: AnyContext, rest: str) -> None:
    if who := _person(context, rest, "reset", "Reset whom?"):
        propose(context, Order("reset", f"Reset {_called(context, who)}?", who))


@_orders.add("set WHO FIELD VALUE", "change a level, role or stat; +5 or -5 adds", button="Set…")
def set_field(context: AnyContext, rest: str) -> None:
    setting = read_setting(context.system, rest)
    if found := _person_or_stranger(context, setting.name, "set", "Change whose sheet?"):
        continue_setting(context, *found, setting)


def _here(context: AnyContext) -> list[dict[str, Any]]:
    tx, region = context.action.tx, context.avatar.region
    return fights.under_way(tx, context.system.name, region)


def _title(names: Sequence[str]) -> str:
    return clip(" v ".join(names), 150) or "an empty scene"


def _fight(context: AnyContext, rest: str, verb: str) -> Fight[Any] | None:
    """The fight of whom `rest` names, else one's own, else the only one here, else a menu."""
    tx, system = context.action.tx, context.system
    if FIGHT_ID.fullmatch(rest.lower()):
        system, fight_id = fights.find_fight(tx, rest)
        fight = preview.of_fight(tx, system, fight_id).fight
    elif rest:
        who = context.who(rest)
        fight = context.table.fight_of(who) if is_key(who) else context.table.fight
    elif context.table.fight:
        fight = context.table.fight
    else:
        here = _here(context)
        if len(here) > 1:
            titles = [_title([fighter["name"] for fighter in each["fighters"]]) for each in here]
            pairs = zip(titles, here, strict=True)
            buttons = [Button(title, f"staff {verb} {each['id']}") for title, each in pairs]
            context.show("Which fight?", buttons, f"staff {verb}")
            return None
        fight = preview.of_fight(tx, system, here[0]["id"]).fight if here else None
    if fight is None:
        raise Refusal("not_fighting", "I find no such fight under way. See: staff fights")
    return fight


@_orders.add("fights", "list the fights in this region", button="Fights")
def list_fights(context: AnyContext, rest: str) -> None:
    here = _here(context)
    lines = [f"{context.system.title} has {count(len(here), 'fight')} in {context.avatar.region}."]
    for fight in here:
        people = [
            f"{f['name']} ({f['health'] or f['state']}{', on turn' * (f['id'] == fight['turn'])})"
            for f in fight["fighters"]
        ]
        stage = f"Round {fight['round']}" if fight["phase"] == "active" else fight["phase"].title()
        lines.append(clip(f"{stage}: {', '.join(people) or 'nobody yet'}.", 600))
    context.tell_pages(lines, "staff fights")


@_orders.add("skip [WHO]", "move the turn on in WHO's fight, with no penalty", button="Skip turn")
def skip(context: AnyContext, rest: str) -> None:
    if fight := _fight(context, rest, "skip"):
        slow = fight.fighter(fight.turn)
        question = f"Skip {slow.name}'s turn?" if slow else "Move the fight on?"
        propose(
            context,
            Order("skip", question, fight=fight.id, text=moment_of(context.action, fight.id)),
        )


@_orders.add("remove WHO", "take someone out of their fight, unharmed", button="Remove")
def remove(context: AnyContext, rest: str) -> None:
    near = [] if rest else [a.key for a in context.nearby() if context.table.fight_of(a.key)]
    who = _person(context, rest, "remove", "Take whom out of their fight?", near)
    if who and (fight := _fight(context, who, "remove")):
        question = f"Take {_called(context, who)} out of the fight?"
        propose(context, Order("remove", question, who, fight.id))


@_orders.add("end [WHO]", "end WHO's fight with no winner", button="End fight")
def end(context: AnyContext, rest: str) -> None:
    if fight := _fight(context, rest, "end"):
        title = fight.title or _title([fighter.name for fighter in fight.fighters])
        propose(context, Order("end", f"End {title}, with no winner?", fight=fight.id))


def _scenes_here(context: AnyContext) -> list[str]:
    """The GMs of the scenes in this region."""
    return [fight["judge"] for fight in _here(context) if fight["judge"]]


@_orders.add(
    "hand GM to WHO",
    "give a GM's scene to someone else, as when they have crashed",
    aliases=("handover",),
    button="Hand over",
    when=lambda context: bool(_scenes_here(context)),
)
def hand(context: AnyContext, rest: str) -> None:
    name, *after = re.split(
        r"(?:^| )to(?: |$)", re.sub(r"(?i)^over\b ?", "", rest), maxsplit=1, flags=re.I
    )
    gms = [] if name else _scenes_here(context)
    if not name and len(gms) != 1:
        if not gms:
            raise Refusal("not_fighting", "No scene is under way here. Say: staff hand GM to WHO")
        context.pick("Whose scene?", "staff hand", gms)
    elif fight := _fight(context, name or gms[0], "hand"):
        who = _person(context, "".join(after), f"hand {fight.id} to", "Who is to take over?")
        if who:
            lasts = fight.practice or context.action.realm.trusts(who)
            note = "" if lasts else " They are not a listed GM, so it becomes practice."
            question = f"Hand {context.table.name(fight.judge)}'s scene to {_called(context, who)}?"
            propose(context, Order("hand", question + note, who, fight.id))


@_orders.add("undo WHO", "take back WHO's last action, or the one with a receipt", button="Undo")
def take_back(context: AnyContext, rest: str) -> None:
    tx = context.action.tx
    # A name of ten letters can look like a receipt, so it counts as one only if it is in the log.
    receipt = read_receipt(rest)
    if receipt and (rest.startswith("#") or log.by_receipt(tx, receipt)):
        found = undo.find_action(tx, receipt=receipt)
    elif who := _person(context, rest, "undo", "Undo the last action involving whom?"):
        found = undo.find_action(tx, who=who)
    else:
        return
    question = f"Undo this? “{undo.summary(found.entry)}”"
    propose(context, Order("undo", question, name=found.entry.receipt))


@_orders.add("announce TEXT", "tell everyone in this region", button="Announce")
def announce(context: AnyContext, rest: str) -> None:
    region = context.avatar.region
    if rest:
        question = f"Announce in {region}: “{clip(rest, 300)}”?"
        propose(context, Order("announce", question, name=region, text=rest))
    else:
        context.ask("staff announce", f"What shall everyone in {region} be told?")


@_orders.add("forfeit WHO", "confirm the lasting harm of a forfeit", button="Forfeits")
def forfeit(context: AnyContext, rest: str) -> None:
    waiting = [] if rest else roster.forfeits_waiting(context.action.tx, context.system.name)
    if not (rest or waiting):
        context.tell("No forfeit is waiting for staff.")
    elif who := _person(context, rest, "forfeit", "Confirm whose forfeit?", waiting):
        question = f"Allow the lasting harm of {_called(context, who)}'s forfeit?"
        propose(context, Order("forfeit", question, who))
        if context.menu:
            waiver = Button("Waive it", f"staff waive {who}")
            context.show(question, [*context.menu.buttons, waiver])


@_orders.add("waive WHO", "let a forfeit pass with no lasting harm")
def waive(context: AnyContext, rest: str) -> None:
    if who := _person(context, rest, "waive", "Waive whose forfeit?"):
        propose(context, Order("waive", f"Waive {_called(context, who)}'s forfeit?", who))


@_orders.add("ban WHO[: REASON]", "shut someone out of the realm", button="Ban")
def ban(context: AnyContext, rest: str) -> None:
    name, reason = _name_and_reason(context, rest)
    if found := _person_or_stranger(context, name, "ban", "Ban whom?"):
        who, called = found
        if who == context.me:
            raise Refusal("self_target", "You cannot ban yourself: you could not lift it.")
        propose(context, Order("ban", f"Ban {called}?", who, text=reason))


def _name_and_reason(context: AnyContext, text: str) -> tuple[str, str]:
    """Split at the first colon, unless it is part of a name, as in `.:Raven:.: spam`."""
    parts = mentions_as_keys(text).split(":")
    for length in range(min(len(parts), _MOST_COLONS_IN_A_NAME + 1), 1, -1):
        name = ":".join(parts[:length]).strip()
        if fits(name, matches_for(context, name), Fit.EXACT_NAME):
            return name, ":".join(parts[length:])
    return parts[0].strip(), ":".join(parts[1:])


@_orders.add("unban WHO", "lift a ban", button="Unban")
def unban(context: AnyContext, rest: str) -> None:
    near = [avatar.key for avatar in context.nearby() if avatar.banned]
    if who := _person(context, rest, "unban", "Lift whose ban?", near):
        propose(context, Order("unban", f"Lift the ban on {_called(context, who)}?", who))


_orders.add("confirm CODE", "")(confirm)


@_orders.add("help", "this list", aliases=("?",), button="Help")
def show_help(context: AnyContext, rest: str) -> None:
    lines = [f"{context.system.typed(f'staff {c.usage}')}: {c.help}" for c in _orders if c.help]
    context.tell_pages(lines, "staff help")
