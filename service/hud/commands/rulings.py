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
from service.operations import undo
from service.play.command import split_verb, whole_number
from service.play.context import AnyContext
from service.play.fight_commands import allowed
from service.play.leftovers import refuse_leftovers
from service.play.menus import Button
from service.play.naming import matches_for, tidied
from service.play.numbers import join_signs
from service.play.scene_menu import pick_fighter
from service.store.log import Numbered
from service.text import clip, mentions_as_keys
from service.text.names import Candidate, Fit, fits

UNDO_SECONDS = 10 * MINUTE
_MOST_WORDS_IN_A_NAME = 6
_USUAL_MARKS = ("boosted +2", "hindered -2")
_AMOUNT = re.compile(r"(?:by |for )?(\S+?) ?(?:hp|hearts?|hits?|damage)?", re.IGNORECASE)
_BONUS = re.compile(r"(?:^| )([-+−][0-9]\S*)(?= |$)")
_OFF = re.compile(r"^(?:remove |clear |not? |-(?=[^\W\d]))| off$", re.IGNORECASE)


def _standing(context: AnyContext) -> list[str]:
    return [fighter.id for fighter in scenes.require_gm(context.table, context.me).standing()]


def _subject(context: AnyContext, text: str) -> tuple[Fighter, str]:
    """The fighter whose name the text starts with, and the rest."""
    everyone = [Candidate.of(each) for each in context.table.require_fight().fighters]
    words, size = mentions_as_keys(text).split(), 1
    for length in range(min(len(words), _MOST_WORDS_IN_A_NAME), 1, -1):
        name = tidied(" ".join(words[:length]))
        # Names are compared without signs, so `Wolf -2` would otherwise be the name Wolf 2.
        if words[length - 1][0] not in "+-−?" and (
            fits(name, everyone, Fit.NAME) or fits(name, matches_for(context, name), Fit.NAME)
        ):
            size = length
            break
    if words[size : size + 2] == ["1", "by"]:
        # The 1 of `Rat 1 by 2` belongs to the name.
        size += 1
    who = context.who(" ".join(words[:size]))
    return rulings.require_subject(context.table, context.me, who), " ".join(words[size:])


def rule(context: AnyContext, rest: str) -> None:
    """The menus that lead to a ruling."""
    table, me = context.table, context.me
    ids = _standing(context)
    if not rest:
        pick_fighter(context, "Heal or harm whom, or give whom an effect?", "rule", ids)
        people = context.menu.buttons if context.menu else ()
        take_back = [Button("Undo my last", "scene undo")] * allowed(partial(_last, context))
        context.show("Heal or harm whom, or give an effect?", [*take_back, *people], "scene rule")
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


def _change_health(context: AnyContext, rest: str, verb: str, move: Callable[..., None]) -> None:
    ids = _standing(context)
    if not rest:
        pick_fighter(context, f"{verb.capitalize()} whom?", verb, ids)
        return
    fighter, amount = _subject(context, rest)
    name = context.table.name(fighter.id)
    if not amount:
        _refuse_if_unclear(context, rest, verb, fighter)
    if amount in ("", "?"):
        context.ask(f"scene {verb} {fighter.id} by", f"{verb.capitalize()} {name} by how much?")
        context.tell(f"To {verb} {name}, say by how much.")
    elif verb == "heal" and re.fullmatch(r"(?:by |to )?(?:full|fully|all)", amount.casefold()):
        move(context.table, context.me, fighter.id)
    else:
        found = _AMOUNT.fullmatch(_without_health_title(context, amount))
        number = whole_number(found[1] if found else amount, "The amount")
        move(context.table, context.me, fighter.id, number)


def _without_health_title(context: AnyContext, amount: str) -> str:
    """A rulebook may call health Grit, and its GM then says `by 2 grit`."""
    health = context.system.sheet_schema().load_fields.get("hp")
    title = health.metadata.get("label", "") if health else ""
    return amount.lower().removesuffix(f" {title.lower()}")


def _refuse_if_unclear(context: AnyContext, text: str, verb: str, named: Fighter) -> None:
    """`harm wolf 2` may be Wolf 2 with no amount, or 2 of harm to Wolf."""
    first, _, last = text.rpartition(" ")
    standing = context.table.require_fight().standing()
    if last.isdecimal() and any(look(first) == look(each.name) for each in standing):
        raise Refusal(
            "ambiguous_name",
            f"That could be {named.name}, or {last} for {first}. Put 'by' before the amount, "
            f"as in: scene {verb} {first} by {last}",
        )


heal = partial(_change_health, verb="heal", move=rulings.heal)
harm = partial(_change_health, verb="harm", move=rulings.harm)


def effect(context: AnyContext, rest: str) -> None:
    table, ids = context.table, _standing(context)
    if not rest:
        pick_fighter(context, "Whose effects?", "effect", ids)
        return
    verb, after = split_verb(rest)
    leading = verb in ("add", "remove") and bool(after) and not matches_for(context, verb)
    fighter, text = _subject(context, after if leading else rest)
    known, command = rulings.effects_of(table, fighter), f"scene effect {fighter.id}"
    if text == "?":
        example = "blessed +2" if table.ruleset.adds_marks else "on fire"
        context.ask(command, f"Which effect for {fighter.name}? For example: {example}")
        return
    if not text:
        has = sorted(known, key=lambda name: not known[name])
        buttons = [
            Button(f"End {name}", f"{command} {name} off")
            if known[name]
            else Button(name[:1].upper() + name[1:], f"{command} {name}")
            for name in has
        ]
        if table.ruleset.adds_marks:
            usual = [mark for mark in _USUAL_MARKS if not alike(mark.split()[0], known)]
            buttons += [Button(mark.capitalize(), f"{command} {mark}") for mark in usual]
        question = f"Give {table.name(fighter.id)} an effect, or end one."
        context.show(question, [Button("Type it…", f"{command} ?"), *buttons], command)
        return
    off = leading and verb == "remove"
    if not alike(text, known) or text.startswith("-"):
        text, removals = _OFF.subn("", re.sub(r"(?i)^add | on$", "", text), count=1)
        off = off or bool(removals)
    text, bonus = _without_bonus(text)
    among = [name for name in known if known[name]] if off else list(known)
    rulings.set_effect(table, context.me, fighter.id, _meant(text, among), not off, bonus)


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
    """The effect of that name, or whose name starts with those words. Otherwise a new one."""
    words = look(text)
    found = alike(text, names) or [
        name for name in names if words and words == look(name.partition(" by ")[0])
    ]
    if len(found) > 1:
        choices = clip(listing(found, "or"), 400)
        raise Refusal("ambiguous_name", f"That could be {choices}. Say which.")
    return found[0] if found else text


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
