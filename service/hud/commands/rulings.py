"""A GM heals, harms, gives and removes effects, and takes those back."""

import re
from collections.abc import Callable
from functools import partial

from engine import rulings, scenes
from engine.names import alike, look
from engine.phrases import duration, listing
from engine.refusal import Refusal
from engine.rules import MINUTE
from engine.state import Fighter
from service.hud.commands import amounts, subjects
from service.operations import undo
from service.play.command import split_verb, whole_number
from service.play.context import AnyContext
from service.play.fight_commands import allowed
from service.play.leftovers import refuse_leftovers
from service.play.menus import Button
from service.play.naming import matches_for
from service.play.numbers import join_signs
from service.play.scene_menu import pick_fighter
from service.store.log import Numbered
from service.text import clip

UNDO_SECONDS = 10 * MINUTE
# Refusals that leave one fighter out of a ruling on several.
_ABOUT_ONE_FIGHTER = ("no_change", "target_away", "old_wound", "too_many_effects")
_EXAMPLES = {
    "heal": "players fully",
    "harm": "bob, sue by 2d6",
    "effect": "everyone on fire",
}
_USUAL_MARKS = ("boosted +2", "hindered -2")
_BONUS = re.compile(r"(?:^| )([-+−][0-9]\S*)(?= |$)")
_LENGTH = re.compile(r"(?:[0-9] ?|\bfor \w+ )(?:turn|round|minute|hour|day)s?\b", re.IGNORECASE)
_NO_EFFECT_NAMED = re.compile(r"(?:(?:on|off|none|clear|remove|end|all)\b ?)+", re.IGNORECASE)
_OFF = re.compile(r"^(?:remove |clear |no longer |not? |-(?=[^\W\d]))| off$", re.IGNORECASE)


def _standing(context: AnyContext) -> list[str]:
    return [fighter.id for fighter in scenes.require_gm(context.table, context.me).standing()]


def _reached(
    context: AnyContext, fighters: list[Fighter], step: Callable[[str], object]
) -> list[str]:
    """Those for whom `step` is not refused. The GM is told why any others were left out."""
    if len(fighters) > rulings.MAX_SUBJECTS:
        raise Refusal(
            "too_many_targets",
            f"That is {len(fighters)} of them. Name at most {rulings.MAX_SUBJECTS} at a time.",
        )
    ids, refusals = [], []
    for fighter in fighters:
        try:
            step(fighter.id)
        except Refusal as refusal:
            if refusal.code not in _ABOUT_ONE_FIGHTER:
                raise
            refusals.append((fighter, refusal))
        else:
            ids.append(fighter.id)
    if not ids and len(refusals) == 1:
        raise refusals[0][1]
    if refusals:
        names = listing(fighter.name for fighter, _ in refusals)
        reasons = [why.text for _, why in refusals if why.code != "no_change" or not ids]
        text = clip(" ".join([f"Nothing changed for {names}.", *reasons]), 600)
        if not ids:
            raise Refusal(refusals[0][1].code, text)
        context.tell(text)
    return ids


def _in_a_command(fighters: list[Fighter], text: str, rest: str) -> str:
    """One fighter's id. Several would not fit in a button, so they stay as they were typed."""
    return fighters[0].id if len(fighters) == 1 else text.removesuffix(rest).strip(" ,;")


def rule(context: AnyContext, rest: str) -> None:
    """The menus that lead to a ruling."""
    table, me = context.table, context.me
    ids = _standing(context)
    if not rest:
        pick_fighter(context, "Heal or harm whom, or give whom an effect?", "rule", ids)
        people = context.menu.buttons if context.menu else ()
        take_back = [Button("Undo my last", "scene undo")] * allowed(partial(_last, context))
        several = [Button("Several…", "scene rule ?")] * (len(ids) > 1)
        buttons = [*take_back, *people, *several]
        context.show("Heal or harm whom, or give an effect?", buttons, "scene rule")
        return
    if rest == "?":
        buttons = [Button(f"{verb.capitalize()}…", f"scene {verb} ?") for verb in _EXAMPLES]
        context.show("Do what to several at once?", buttons, "scene rule ?")
        return
    who = rulings.require_subject(table, me, context.who(rest)).id
    buttons = []
    if allowed(partial(table.ruleset.body, table, who)):
        if allowed(partial(rulings.require_healable, table, me, who)):
            buttons += [Button("Heal 1", f"scene heal {who} by 1")]
            buttons += [Button("Heal fully", f"scene heal {who} fully")]
            buttons += [Button("Heal…", f"scene heal {who} ?")]
        buttons += [Button("Harm 1", f"scene harm {who} by 1")]
        buttons += [Button("Harm…", f"scene harm {who} ?")]
    buttons.append(Button("Effects…", f"scene effect {who}"))
    text = f"{table.name(who)}: {context.system.health(table, who)}"
    context.show(text, buttons, f"scene rule {who}")


def _asks_whom(context: AnyContext, rest: str, verb: str, question: str) -> bool:
    ids = _standing(context)
    if rest == "?":
        context.ask(f"scene {verb}", f"Who, and what? For example: {_EXAMPLES[verb]}")
    elif not rest:
        pick_fighter(context, question, verb, ids)
    return rest in ("", "?")


def _change_health(context: AnyContext, rest: str, verb: str) -> None:
    table, me = context.table, context.me
    if _asks_whom(context, rest, verb, f"{verb.capitalize()} whom?"):
        return
    fighters, amount = subjects.read(context, rest)
    amounts.refuse_if_unclear(context, rest, verb, amount)
    if amount in ("", "?"):
        names = clip(listing(table.name(fighter.id) for fighter in fighters), 200)
        question = f"{verb.capitalize()} {names} by how much? Give a number, or dice such as 2d6."
        context.ask(f"scene {verb} {_in_a_command(fighters, rest, amount)} by", question)
        context.tell(f"To {verb} {names}, say by how much.")
        return
    check = rulings.require_healable if verb == "heal" else rulings.require_harmable
    ids = _reached(context, fighters, partial(check, table, me))
    number = amounts.read(context, amount, verb)
    if number is None:
        context.tell(f"That is less than 1, so it {verb}s nobody.")
    elif verb == "harm":
        rulings.harm_several(table, me, ids, number)
    else:
        for who in ids:
            rulings.heal(table, me, who, number)


heal = partial(_change_health, verb="heal")
harm = partial(_change_health, verb="harm")


def effect(context: AnyContext, rest: str) -> None:
    table = context.table
    if _asks_whom(context, rest, "effect", "Whose effects?"):
        return
    verb, after = split_verb(rest)
    leading = verb in ("add", "remove") and bool(after) and not matches_for(context, verb)
    rest = after if leading else rest
    fighters, text = subjects.read(context, rest, amount=False)
    command = f"scene effect {_in_a_command(fighters, rest, text)}"
    if text == "?" or (fighters[1:] and not text):
        example = "blessed +2" if table.ruleset.adds_marks else "on fire"
        names = clip(listing(fighter.name for fighter in fighters), 200)
        context.ask(command, f"Which effect for {names}? For example: {example}")
    elif text:
        _reached(
            context, fighters, partial(_set_effect, context, text, leading and verb == "remove")
        )
    else:
        _offer_effects(context, fighters[0], command)


def _offer_effects(context: AnyContext, fighter: Fighter, command: str) -> None:
    table = context.table
    known = rulings.effects_of(table, fighter)
    buttons = [
        Button(f"End {name}", f"{command} {name} off")
        if known[name]
        else Button(name[:1].upper() + name[1:], f"{command} {name}")
        for name in sorted(known, key=lambda name: not known[name])
    ]
    if table.ruleset.adds_marks:
        usual = [mark for mark in _USUAL_MARKS if not alike(mark.split()[0], known)]
        buttons += [Button(mark.capitalize(), f"{command} {mark}") for mark in usual]
    question = f"Give {table.name(fighter.id)} an effect, or end one."
    context.show(question, [Button("Type it…", f"{command} ?"), *buttons], command)


def _set_effect(context: AnyContext, text: str, off: bool, who: str) -> None:
    table = context.table
    known = rulings.effects_of(table, scenes.standing(table, who))
    if not alike(text, known) and _NO_EFFECT_NAMED.fullmatch(text):
        raise Refusal("name_needed", "Name one effect, as in: scene effect bob on fire off")
    if not alike(text, known) or text.startswith("-"):
        text, removals = _OFF.subn("", re.sub(r"(?i)^(?:add|is|are) | on$", "", text), count=1)
        off = off or bool(removals)
    if not alike(text, known) and _LENGTH.search(text):
        raise Refusal(
            "extra_words",
            "An effect lasts as long as the rules say, or until you end it. Leave the time out.",
        )
    text, bonus = _without_bonus(text)
    among = [name for name in known if known[name]] if off else list(known)
    events = len(table.events)
    try:
        rulings.set_effect(table, context.me, who, _meant(text, among), not off, bonus)
    except Refusal:
        # The others of a group are still ruled on, so a refused one must leave no event.
        del table.events[events:]
        raise


def _without_bonus(text: str) -> tuple[str, int]:
    text = join_signs(text)
    bonuses = _BONUS.findall(text)
    name = _BONUS.sub("", text).strip(" ,:")
    if len(bonuses) > 1 or (
        " " in name and name.rpartition(" ")[2].isdecimal() and " by " not in name
    ):
        raise Refusal("bad_number", "An effect takes one number, with its sign, as in: blessed +2")
    return name, whole_number(bonuses[0], "An effect's bonus") if bonuses else 0


def _meant(text: str, names: list[str]) -> str:
    """The effect of that name, or a form of it, as burning is of Burn. Otherwise a new one."""
    stem = _stem(text)
    found = alike(text, names) or [
        name for name in names if stem and stem == _stem(name.partition(" by ")[0])
    ]
    if len(found) > 1:
        choices = clip(listing(found, "or"), 400)
        raise Refusal("ambiguous_name", f"That could be {choices}. Say which.")
    return found[0] if found else text


def _stem(name: str) -> str:
    """What stun, stunned and stunning have in common."""
    return re.sub(r"(?:(\w)\1)?(?:ed|ing|e)?$", lambda end: end[1] or "", look(name), count=1)


def _last(context: AnyContext) -> Numbered:
    """The GM's latest action, if it is a ruling that they may take back."""
    tx, table = context.action.tx, context.table
    nothing = Refusal(
        "nothing_to_undo",
        f"You can undo your own heal, harm or effect for {duration(UNDO_SECONDS)}, until "
        "anything else happens in the scene. For anything else, ask staff.",
    )
    try:
        found = undo.find_action(tx, who=context.me)
        entry = found.entry
        # The scene may be over, if that very ruling ended it.
        here = table.fight.id == entry.fight if table.fight else entry.system == context.system.name
        ruled = any(e.kind in rulings.KINDS and e.actor == context.me for e in entry.events)
        if not (here and ruled and entry.avatar == context.me):
            raise nothing
        undo.check(tx, found)
    except Refusal:
        raise nothing from None
    if entry.time + UNDO_SECONDS < table.now:
        raise nothing
    if any(event.rolls for event in entry.events):
        raise Refusal("cannot_undo", "Dice were rolled because of that. Only staff can undo it.")
    return found


def take_back(context: AnyContext, rest: str) -> None:
    refuse_leftovers("scene undo", rest, ("last",))
    action, name = context.action, context.table.name(context.me)
    undo.undo_action(action, receipt=_last(context).entry.receipt, by=name)
    context.table = action.table_of(context.system, context.me)
