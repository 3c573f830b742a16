"""A player sets their own stats and choices, by typing or by buttons."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import partial

from engine.phrases import count
from engine.refusal import Refusal
from engine.rulebook import editing
from engine.rulebook.editing import Value
from engine.rulebook.mistakes import unknown
from engine.rulebook.model import Choice, Option, Stat
from engine.rulebook.sheets import book_of
from engine.rulebook.state import BookSheet
from service.play.context import AnyContext
from service.play.fight_commands import allowed
from service.play.menus import Button
from service.play.numbers import join_signs, new_value
from service.systems.rulebook import status
from service.systems.rulebook.phrases import leading
from service.text import clip

# A stat with more values than this is typed in a text box.
_MOST_VALUES = 30
_BETWEEN = re.compile(r"[,;=:]|(?<=[^\W\d])(?=[-+−][0-9])")
# Ends a list of options that is still being picked.
_MORE = "+"
_JOINING_WORDS = ("to", "and", "my")


def _parts(context: AnyContext) -> list[Stat | Choice]:
    book = book_of(context.table)
    return [*book.choices.values(), *book.stats.values()]


def settable(context: AnyContext) -> list[Stat | Choice]:
    can_set = partial(editing.require_can_set, context.table, context.me)
    return [part for part in _parts(context) if allowed(partial(can_set, part.name))]


def set_sheet(context: AnyContext, rest: str) -> None:
    """`set`, `set might`, `set might 3 class mage`, `set might +1` or `set perks -medic`."""
    words = join_signs(_BETWEEN.sub(" ", rest)).split()
    sheet = context.table.sheet(context.me)
    changes: dict[str, Value] = {}
    while words:
        part = _take_part(context, words)
        editing.require_can_set(context.table, context.me, part.name)
        if part.name in changes:
            raise Refusal("bad_value", f"{part.title} is named twice. Give it one value.")
        if not words and not changes:
            _offer_values(context, part)
            return
        if words[-1:] == [_MORE] and isinstance(part, Choice) and not changes:
            _offer_values(context, part, _take_options(sheet, part, words[:-1] or ["none"]))
            return
        changes[part.name] = _take_value(sheet, part, words)
    if not changes:
        _offer_parts(context)
        return
    editing.set_own(context.table, context.me, changes)
    if not context.typed and (still_open := settable(context)):
        if isinstance(part, Choice) and part.pick > 1 and part in still_open:
            _offer_values(context, part)
        else:
            _offer_parts(context)


def _drop_joining_word(words: list[str]) -> None:
    if len(words) > 1 and words[0].casefold() in _JOINING_WORDS:
        del words[0]


def _take_part(context: AnyContext, words: list[str]) -> Stat | Choice:
    parts = _parts(context)
    if not leading(words, parts)[0]:
        _drop_joining_word(words)
    part, length = leading(words, parts)
    if part is None:
        if not parts:
            raise _nothing_to_set(context)
        if pool := leading(words, book_of(context.table).pools.values())[0]:
            raise Refusal("staff_only", f"Only play and staff can change {pool.title}.")
        raise Refusal("bad_value", unknown("stat or choice", words[0], [p.name for p in parts]))
    del words[:length]
    return part


def _take_value(sheet: BookSheet, part: Stat | Choice, words: list[str]) -> Value:
    if not words:
        raise Refusal("bad_value", f"{part.title} has no value after it, so nothing was set.")
    if isinstance(part, Choice):
        return _take_options(sheet, part, words)
    _drop_joining_word(words)
    text = words.pop(0)
    # Where a stat can be below 0, `-1` and `+1` are values. Elsewhere they are changes.
    return new_value(text, 0 if part.low < 0 else part.base(sheet), part.title)


def _take_options(sheet: BookSheet, choice: Choice, words: list[str]) -> list[str]:
    """With signs, they are added to or taken from those already picked."""
    options = choice.options.values()
    if not leading(words, options)[0]:
        _drop_joining_word(words)
    if choice.pick > 1 and words[0].casefold() == "none" and "none" not in choice.options:
        del words[0]
        return []
    picked = list(choice.picked(sheet)) if choice.pick > 1 and words[0][0] in "+-−" else []
    taken = 0
    while words and not (taken and choice.pick == 1):
        skipped = int(bool(taken) and words[0].casefold() == "and")
        option, length = leading(words[skipped:], options)
        if option is None:
            break
        is_dropped = words[skipped][0] in "-−"
        picked = [name for name in picked if name != option.name] + [option.name] * (not is_dropped)
        del words[: skipped + length]
        taken += 1
    if not taken:
        raise Refusal("bad_value", unknown(choice.name, words[0], choice.options))
    return picked


def _nothing_to_set(context: AnyContext) -> Refusal:
    return Refusal("nothing_to_set", f"A sheet in {context.system.title} has nothing to set.")


def _offer_parts(context: AnyContext) -> None:
    table, parts = context.table, settable(context)
    if not parts:
        # Give the reason, which may be the fight that they are in.
        for part in sorted(_parts(context), key=lambda part: part.set_by != "player"):
            editing.require_can_set(table, context.me, part.name)
        raise _nothing_to_set(context)
    book, sheet = book_of(table), table.sheet(context.me)
    lines = ["Change what?", status.budget(book, sheet), *status.choices(book, sheet)]
    lines.append(", ".join(f"{stat.title} {stat.base(sheet)}" for stat in book.stats.values()))
    buttons = [Button(part.title, f"set {part.name}") for part in parts]
    context.show("|".join(filter(None, lines)), buttons, "set")


def _would_work(context: AnyContext, changes: Mapping[str, Value]) -> bool:
    """Try the change on a copy of the sheet, so that buttons follow the rules of the move."""
    table = context.table
    character, events = table.character(context.me), len(table.events)
    sheet, character.sheet = character.sheet, deepcopy(character.sheet)
    try:
        return allowed(partial(editing.set_own, table, context.me, changes))
    finally:
        character.sheet = sheet
        del table.events[events:]


def _offer_values(context: AnyContext, part: Stat | Choice, draft: Sequence[str] = ()) -> None:
    book, sheet = book_of(context.table), context.table.sheet(context.me)
    command = f"set {part.name}"
    notes = [status.budget(book, sheet)]
    notes.append("You can set this only once." * (part.set_by == "player once"))
    notes.append(clip(part.about, 150))
    if isinstance(part, Stat):
        now = f"{part.title} is {part.base(sheet)}. It can be from {part.low} to {part.high}."
        if part.high - part.low >= _MOST_VALUES:
            context.ask(command, " ".join(filter(None, [now, *notes])))
            return
        values = range(part.low, part.high + 1)
        buttons = [
            Button(str(value), f"{command} {value}")
            for value in values
            if _would_work(context, {part.name: value})
        ]
    else:
        at_once = part.pick > 1 and part.set_by == "player once"
        now = f"{part.title}: {status.titles(part, draft if at_once else part.picked(sheet))}."
        now += f" Pick up to {part.pick}." * (part.pick > 1)
        notes += filter(None, map(_about, part.options.values()))
        buttons = (
            _draft_buttons(context, part, draft) if at_once else _option_buttons(context, part)
        )
        command = " ".join([command, *draft, _MORE]) if draft else command
    text = "|".join(filter(None, [now, *notes]))
    context.show(text, [*buttons, Button("Back", "set")], command)


def _about(option: Option) -> str:
    price = f" ({count(option.cost, 'point')})" if option.cost else ""
    about = f": {option.about}" if option.about else ""
    return f"{option.title}{price}{about}" if price or about else ""


def _option_buttons(context: AnyContext, choice: Choice) -> list[Button]:
    picked, buttons = choice.picked(context.table.sheet(context.me)), []
    for name, option in choice.options.items():
        if choice.pick == 1:
            label, sign, result = option.title, "", [name]
        elif name in picked:
            label, sign, result = f"Drop {option.title}", "-", [n for n in picked if n != name]
        else:
            label, sign, result = option.title, "+", [*picked, name]
        if _would_work(context, {choice.name: result}):
            buttons.append(Button(label, f"set {choice.name} {sign}{name}"))
    return buttons


def _draft_buttons(context: AnyContext, choice: Choice, draft: Sequence[str]) -> list[Button]:
    """For several options that can be set only once: nothing is set until Done."""
    so_far = " ".join(["set", choice.name, *draft])
    is_sound = bool(draft) and _would_work(context, {choice.name: draft})
    return [Button("Done", so_far)] * is_sound + [
        Button(option.title, f"{so_far} {name} {_MORE}")
        for name, option in choice.options.items()
        if name not in draft and _would_work(context, {choice.name: [*draft, name]})
    ]
