"""A fight's open question, as the dialogs that the one asked sees."""

from __future__ import annotations

import zlib
from itertools import chain, repeat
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
_MOST_NAMES_IN_A_HINT = 2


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


def as_typed(context: AnyContext, words: list[str]) -> str:
    """What follows `divide` on one of these buttons, with names for its ids and its stamp."""
    fight = context.table.fight
    question = fight.question if fight else None
    if not (fight and question and words):
        return " ".join(words)
    if words[0] == stamp_of(question):
        among = question.among[: max(len(words), _MOST_NAMES_IN_A_HINT)]
        shares = dict(zip(among, chain(words[1:], repeat("N")), strict=False))
    elif words[0] in question.among and len(words) == 2:
        shares = {words[0]: words[1]}
    else:
        return " ".join(words)
    names = {each.id: each.name if each.npc else each.username for each in fight.fighters}
    # The amount comes first, since `Rat 2` could be a name or a share.
    return ", ".join(f"{share} to {names.get(who) or who}" for who, share in shares.items())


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
