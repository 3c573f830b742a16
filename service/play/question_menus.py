"""A fight's open question, as the dialogs that the one asked sees."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING

from engine.phrases import duration
from engine.questions import DEFEND
from engine.state import Question
from engine.table import AnyTable
from service.play.menus import Button, Menu
from service.text import clean, clip

if TYPE_CHECKING:
    from service.play.context import AnyContext
    from service.play.system import AnySystem

# A share with more possible values than this is typed in a text box.
_MOST_NUMBERS = 30
_TEXT_BYTES = 300


def _asks(table: AnyTable, question: Question) -> str:
    text = clip(clean(question.text), _TEXT_BYTES)
    if question.name == DEFEND:
        text = f"{table.name(question.by)} attacks. {text}"
    fighter = table.require_fight().fighter(question.who)
    return f"For {fighter.name}: {text}" if fighter and fighter.npc else text


def _deadline(table: AnyTable, question: Question) -> str:
    if question.name == DEFEND:
        result = "it is rolled for you"
    elif question.amount:
        result = f"it all goes to {table.name(question.default)}"
    else:
        result = f"the answer is {question.options[question.default]}"
    return f"In {duration(question.until - table.now)}, {result}."


def nudge(system: AnySystem, table: AnyTable, question: Question) -> str:
    if question.amount:
        typed = f"divide NAME {question.amount}"
    else:
        typed = DEFEND if question.name == DEFEND else f"answer {question.default}"
    return f"{_asks(table, question)} Click the dice, or type: {system.typed(typed)}"


def opening(context: AnyContext, question: Question) -> Menu:
    table = context.table
    buttons = [Button(title, f"answer {name}") for name, title in question.options.items()]
    if question.amount:
        # A prompt is also worked out where no menu is shown, so put back what `pick` replaces.
        shown = context.menu
        context.pick("", "divide", question.among)
        people, context.menu = context.menu.buttons if context.menu else (), shown
        buttons = [Button(f"All: {name}", f"{to} {question.amount}") for name, to in people]
        if question.amount > 1:
            buttons.append(Button("Split…", f"divide {stamp_of(question)}"))
    # Its other pages come from `answer`, where a lone option would be taken at once.
    source = "answer" if len(buttons) > 1 else "menu"
    return Menu(f"{_asks(table, question)}|{_deadline(table, question)}", buttons, source)


def stamp_of(question: Question) -> str:
    """Ties a list of shares to the people and the amount that it was begun for."""
    return f"#{zlib.crc32(repr((question.among, question.amount)).encode()):08x}"


def ask_next_share(context: AnyContext, question: Question, shares: list[int]) -> None:
    table, left = context.table, question.amount - sum(shares)
    command = " ".join(["divide", stamp_of(question), *map(str, shares)])
    who, *later = question.among[len(shares) :]
    text = f"How much of the {left} for {table.name(who)}?"
    if len(later) == 1:
        text += f" The rest goes to {table.name(later[0])}."
    if left >= _MOST_NUMBERS:
        context.ask(command, text)
    else:
        context.show(text, [Button(str(n), f"{command} {n}") for n in range(left + 1)], command)
