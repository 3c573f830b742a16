"""Questions: a move stops halfway until a named fighter picks an option or divides an amount.

A fight has at most one open, and nobody acts meanwhile. The ruleset goes on in `on_answer`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from engine import order
from engine.dice import Roll
from engine.phrases import duration, listing
from engine.refusal import Refusal
from engine.state import Answer, Fight, Question
from engine.table import AnyTable

DEFEND = "defend"


def ask(table: AnyTable, question: Question, rolls: Sequence[Roll] = (), **facts: Any) -> None:
    """`rolls` are those thrown so far. They are logged now, under the receipt that proves them."""
    table.require_fight().question = question
    table.emit(
        "question",
        question.by,
        question.who,
        rolls,
        question=question.name,
        asks=question.text,
        options=question.options,
        amount=question.amount,
        among=question.among,
        lasts=duration(question.until - table.now),
        **facts,
    )


def defence(attacker: str, defender: str, until: int) -> Question:
    """Has a defender click for their own roll.

    The attacker's dice are thrown at that click too, so that one receipt proves the whole strike.
    """
    return Question(
        DEFEND, defender, attacker, "Roll your defence.", until, DEFEND, {DEFEND: "Defend"}
    )


def open_for(fight: Fight[Any] | None, key: str) -> Question | None:
    """The question that waits for this avatar, if any."""
    if fight is None or fight.question is None:
        return None
    asked = fight.fighter(fight.question.who)
    return fight.question if asked and fight.player_of(asked) == key else None


def require_asked(table: AnyTable, key: str) -> Question:
    question = open_for(table.fight, key)
    if question is None:
        raise Refusal("nothing_to_answer", "Nothing is waiting for your answer. See: status")
    order.require_active(table)
    order.require_present(table, key)
    return question


def choose(table: AnyTable, key: str, option: str) -> None:
    question = require_asked(table, key)
    if question.amount:
        raise Refusal("bad_answer", f"Say who gets how much of the {question.amount}.")
    if option not in question.options:
        raise Refusal("bad_answer", f"The answer is {listing(question.options, 'or')}.")
    _close(table, question, Answer(option))


def divide(table: AnyTable, key: str, shares: Mapping[str, int]) -> None:
    """Give out the whole amount, by fighter."""
    question = require_asked(table, key)
    if not question.amount:
        raise Refusal("bad_answer", f"The answer is {listing(question.options, 'or')}.")
    if not set(shares) <= set(question.among):
        names = listing(map(table.name, question.among))
        raise Refusal("bad_answer", f"Divide it among {names}, and nobody else.")
    if min(shares.values(), default=0) < 0 or sum(shares.values()) != question.amount:
        raise Refusal("bad_answer", f"Give shares of 0 or more that add up to {question.amount}.")
    _close(table, question, Answer(shares={who: n for who, n in shares.items() if n}))


def lapse(table: AnyTable) -> None:
    """Give the open question its default answer."""
    if question := table.require_fight().question:
        _close(table, question, question.default_answer())


def _close(table: AnyTable, question: Question, answer: Answer) -> None:
    table.require_fight().question = None
    shown = "" if question.secret and not answer.by_default else answer.option
    table.emit(
        "answer",
        question.who,
        question.by,
        question=question.name,
        option=shown,
        title=question.options.get(shown, ""),
        shares=[{"who": who, "share": share} for who, share in answer.shares.items()],
        by_default=answer.by_default,
    )
    table.ruleset.on_answer(table, question, answer)
