"""Reading `staff set WHO FIELD VALUE`, and asking for whatever was left out."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from engine.names import plain
from engine.refusal import Refusal
from service.hud.commands.staff_orders import Order, propose
from service.operations import characters, preview, sheet_edits
from service.play.context import AnyContext
from service.play.menus import Button
from service.play.system import AnySystem
from service.text import clip, is_key
from service.text.validation import signed_step

_MOST_WORDS_IN_A_LABEL = 3
# The end of `level +5`, `level + 5`, `level+5` or `level += 5`.
_SIGNED_END = re.compile(r"([-+−–＋－])[ =]*(\d+)$")


class Setting(NamedTuple):
    name: str
    field: str = ""
    value: str = ""


def read_setting(system: AnySystem, text: str) -> Setting:
    """From `bob level 5`, `bob level=5` or `level bob 5`. A field may be called by its label."""
    labels, fields = _labels(system), _spellings(system)
    signed = _find_setting(_SIGNED_END.sub(r" \1\2", text), fields)
    # Only a number keeps that spacing. A text value such as `MG-42` stays as it was typed.
    if signed and signed_step(signed.value) is not None:
        return signed
    if setting := _find_setting(text, fields):
        return setting
    if len(text.split()) > 2:
        known = ", ".join(map(sheet_edits.mid_sentence, labels.values()))
        raise Refusal("bad_field", f"Say: staff set WHO FIELD VALUE. Fields: {known}.")
    return Setting(text)


def _labels(system: AnySystem) -> dict[str, str]:
    return {name: sheet_edits.label(system, name) for name in system.sheet_schema().load_fields}


def _spellings(system: AnySystem) -> dict[str, str]:
    labels = _labels(system)
    return {plain(each): field for field, label in labels.items() for each in (label, field)}


def _find_setting(text: str, fields: Mapping[str, str]) -> Setting | None:
    words = text.replace("=", " ", 1).split()
    for at in [*range(1, len(words)), 0]:
        for end in range(min(at + _MOST_WORDS_IN_A_LABEL, len(words)), at, -1):
            typed = " ".join(words[at:end]).rstrip(":")
            # `plain` drops signs, so `level +` would otherwise pass for the field's name.
            if not (typed[:1].isalpha() and typed[-1:].isalpha() and plain(typed) in fields):
                continue
            after = words[end:]
            name, value = (words[:at], after) if at else (after[:-1] or after, after[1:][-1:])
            if len(value) > 1 and value[0].casefold() == "to":
                del value[0]
            return Setting(" ".join(name), fields[plain(typed)], " ".join(value))
    return None


def continue_setting(context: AnyContext, who: str, called: str, setting: Setting) -> None:
    """Ask for the field, or else for the value, or else for confirmation."""
    system, command, (_, field, value) = context.system, f"staff set {who}", setting
    if context.table.fight and not is_key(who) and context.table.fight.fighter(who):
        raise Refusal(
            "unknown_avatar", f"{called} is an NPC. Whoever runs the scene can change it."
        )
    # The edit makes the character if there is none yet.
    has_sheet = context.table.world.character(who) is not None
    if not field:
        labels = _labels(system)
        offered = system.sheet_view(context.table, who) if has_sheet else labels
        buttons = [Button(labels[each], f"{command} {each}") for each in labels if each in offered]
        context.show(f"Change what for {called}?", buttons, command)
        return
    sheet = {}
    if has_sheet:
        theirs = preview.of_character(context.action.tx, system, who)
        characters.require_in_version(theirs, system, who, [field])
        sheet = system.sheet_view(theirs, who)
    known = system.sheet_schema().load_fields[field]
    what = sheet_edits.mid_sentence(sheet_edits.label(system, field))
    if sheet and field not in sheet:
        raise Refusal(
            "bad_field",
            f"'{what}' goes with another change, so only the console or the admin API can send it.",
        )
    now = f" It is now {sheet_edits.shown(sheet[field])}." if field in sheet else ""
    if sheet_edits.is_number(known) and _find_setting(value, _spellings(system)):
        raise Refusal("bad_value", f"Set one field at a time. Give {what} just its number.")
    if value:
        change = f"Set {what} to {clip(value, 100)}"
        if sheet_edits.is_number(known) and (step := signed_step(value)) is not None:
            change = f"{'Lower' if step < 0 else 'Raise'} {what} by {abs(step)}"
        propose(context, Order("set", f"{change} for {called}?{now}", who, "", field, value))
    elif choices := sheet_edits.choices(known):
        buttons = [Button(choice, f"{command} {field} {choice}") for choice in choices]
        context.show(f"What is the new {what} for {called}?{now}", buttons, f"{command} {field}")
    else:
        context.ask(f"{command} {field}", f"What is the new {what} for {called}?{now}")
