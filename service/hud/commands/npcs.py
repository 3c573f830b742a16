"""Adding NPCs to a scene, and changing them."""

import re
from collections.abc import Collection

from marshmallow import fields

from engine import entering, npcs, scenes
from engine.names import look
from engine.refusal import Refusal
from service.hud.commands import subjects
from service.operations import sheet_edits
from service.play.command import split_verb
from service.play.context import AnyContext
from service.play.menus import Button
from service.play.naming import matches_for
from service.play.npc_fields import ASK
from service.play.npc_names import counted, listed_as, ready_made, reserved_names
from service.play.scene_menu import npc_menu, pick_fighter, show_again
from service.text.validation import signed_step

_MAY_BE_A_COUNT = re.compile(
    r"^(?:two|three|four|five|six|seven|eight|nine|ten) | [0-9]+$", re.IGNORECASE
)
_NAME_FIELD_NUMBER = re.compile(r"(.+) ([^\W\d]\w*) [-+]?[0-9]+")


def add(context: AnyContext, rest: str) -> None:
    table, system = context.table, context.system
    scenes.require_gm(table, context.me)
    kit, ready = system.scenes, ready_made(context.action.realm, system, table)
    verb, after = split_verb(rest)
    rest = after if verb == "add" and not listed_as(rest, ready) else rest
    if not rest:
        if table.ruleset.takes_turns:
            entering.require_room(table)
        context.menu = npc_menu(context)
        return
    if rest == "?":
        context.ask("scene add", f"Who? For example: {kit.example}")
        return
    # A ready-made name is taken whole, even if it is Level 2 Guard.
    text, number = (rest, None) if listed_as(rest, ready) else counted(rest)
    typed_name = text if listed_as(text, ready) else kit.name_in(system, text)
    _check_for_a_list(context, rest, typed_name, ready)
    listed = listed_as(typed_name, ready, plural=(number or 1) > 1)
    name, values = (listed, kit.load(system, ready[listed])) if listed else (typed_name, {})
    text = "" if listed and text == typed_name else text
    kit.add(system, table, context.me, name, number, values, text, reserved_names(context, name))
    if number is None and not listed and _MAY_BE_A_COUNT.search(name):
        example = system.typed("npc Wolf x3")
        context.tell(f"I took “{name}” as one NPC's name. To add several, type as in: {example}")
    show_again(context)


def _check_for_a_list(context: AnyContext, text: str, name: str, ready: Collection[str]) -> None:
    """`Grom, the Bold` is one NPC, but `Guard, Wolf x2` means several kinds."""
    others = list(filter(None, map(str.strip, re.split("[,;]", name))))[1:]
    if not others:
        return
    counted_later = counted(text)[1] is not None and not text[0].isdigit()
    if counted_later or any(part[0].isdigit() or listed_as(part, ready) for part in others):
        raise Refusal("bad_name", "Add one kind of NPC at a time, with no comma in its name.")
    context.tell(f"I took “{name}” as one name. Add different kinds of NPC one at a time.")


def edit(context: AnyContext, rest: str) -> None:
    table, system, me = context.table, context.system, context.me
    scene, kit = scenes.require_gm(table, me), system.scenes
    if not rest:
        pick_fighter(context, "Edit which NPC?", "edit", [f.id for f in scene.standing() if f.npc])
        return
    name, typed = _name_and_fields(context, rest)
    named = subjects.group(context, name) or [context.who(name)]
    ids = [npcs.require_npc(table, me, who).id for who in named]
    is_asking = list(typed.values()) == [ASK]
    if len(ids) > 1 and (is_asking or not typed):
        raise Refusal("bad_stat", "To change several NPCs at once, add a field and its value.")
    if is_asking:
        _ask_for(context, ids[0], next(iter(typed)))
        return
    if not typed:
        _offer_fields(context, ids[0])
        return
    for who in ids:
        _refuse_step_if_hurt(context, who, typed.get("hp") or typed.get("hits", ""))
        kit.edit(system, table, me, who, kit.values_in(system, table, who, rest))
    if len(ids) == 1 and not context.typed:
        _offer_fields(context, ids[0])


def _name_and_fields(context: AnyContext, text: str) -> tuple[str, dict[str, str]]:
    """A field that is named with no value gets `ASK`."""
    system, fighters = context.system, context.table.require_fight().fighters
    names = {look(word) for fighter in fighters for word in (fighter.name, fighter.id)}
    names |= {look(f"the {fighter.name}") for fighter in fighters if fighter.npc}
    if look(text) in names:
        return text, {}
    name, typed = system.scenes.split(system, text)
    shorter, asked = system.scenes.split(system, f"{text} {ASK}")
    # Beside Wolf 2, `wolf 2 hp` is about that NPC, and does not give Wolf 2 hp.
    if list(asked.values()) == [ASK] and (
        not typed or (shorter != name and look(shorter) in names)
    ):
        return shorter, asked
    if not typed and not matches_for(context, text):
        # These refuse a field that NPCs do not have, as in `ogre strength 40`.
        if (found := _NAME_FIELD_NUMBER.fullmatch(text)) and look(found[1]) in names:
            system.scenes.refuse_unknown_field(system, found[2])
        system.scenes.name_in(system, text)
    return name, typed


def _refuse_step_if_hurt(context: AnyContext, who: str, health: str) -> None:
    sheet, name = context.table.sheet(who), context.table.name(who)
    if signed_step(health) is not None and sheet.hp < sheet.max_hp:
        raise Refusal(
            "bad_stat",
            f"{name} has {sheet.hp} of {sheet.max_hp}, so {health} could be for either. Give its "
            "new full health without a sign, or use scene heal or scene harm.",
        )


def _titles(context: AnyContext) -> dict[str, str]:
    known = context.system.scenes.npc_schema(context.system).load_fields
    return {name: sheet_edits.label(context.system, name) for name in known}


def _offer_fields(context: AnyContext, who: str) -> None:
    table, system, command = context.table, context.system, f"scene edit {who}"
    titles, buttons = _titles(context), []
    for name, value in system.scenes.view(system, table, who).items():
        if isinstance(value, bool):
            switched = "off" if value else "on"
            buttons.append(Button(f"{titles[name]} {switched}", f"{command} {name} {switched}"))
        else:
            buttons.append(Button(f"{titles[name]}…", f"{command} {name}"))
    buttons += [*system.scenes.npc_buttons(who), Button("Status", f"status {who}")]
    context.show(f"{table.name(who)}: {system.npc_summary(table, who)}.", buttons, command)


def _ask_for(context: AnyContext, who: str, name: str) -> None:
    table, system, command = context.table, context.system, f"scene edit {who} {name}"
    field = system.scenes.npc_schema(system).load_fields.get(name)
    what = sheet_edits.mid_sentence(_titles(context).get(name, "stats"))
    question = f"Set {what} for {table.name(who)} to what?"
    if (now := system.scenes.view(system, table, who).get(name)) is not None:
        question += f" It is now {sheet_edits.shown(now)}."
    if field and not isinstance(field, fields.List) and (choices := sheet_edits.choices(field)):
        buttons = [Button(sheet_edits.choice_title(field, c), f"{command} {c}") for c in choices]
        context.show(question, buttons, command)
    else:
        context.ask(command, question)
