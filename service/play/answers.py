"""Answering a fight's open question: picking an option, or dividing an amount."""

import re

from engine import questions
from engine.names import plain
from engine.phrases import listing
from engine.refusal import Refusal
from engine.state import Question
from service.play import question_menus
from service.play.command import Commands, whole_number
from service.play.context import AnyContext
from service.play.leftovers import is_filler
from service.text import clip, mentions_as_keys

commands = Commands()

_BETWEEN_SHARES = re.compile(r"[,;]| and ", re.IGNORECASE)
_NUMBER = re.compile(r"[-+−]?[0-9]+")


def _spelling(text: str) -> str:
    return plain(text.replace("_", " ")) or text.casefold()


def option_named(question: Question, text: str) -> str | None:
    """The option with this name, or else with this title."""
    if text in question.options:
        return text
    known = {_spelling(title): name for name, title in question.options.items()}
    return (known | {_spelling(name): name for name in question.options}).get(_spelling(text))


@commands.add("answer [OPTION]", "answer the question that waits for you")
def answer(context: AnyContext, rest: str) -> None:
    table = context.table
    question = questions.require_asked(table, context.me)
    if question.amount:
        divide(context, rest)
    elif option := option_named(question, rest):
        questions.choose(table, context.me, option)
    elif rest.casefold() == "default" or (len(question.options) == 1 and is_filler(rest)):
        questions.choose(table, context.me, question.default)
    elif rest:
        options = listing(question.options.values(), "or")
        raise Refusal("bad_answer", f"The answer is {options}, not '{clip(rest, 40)}'.")
    else:
        context.menu = question_menus.opening(context, question)


@commands.add("divide WHO N, WHO N…", "share out the amount that you are asked to divide")
def divide(context: AnyContext, rest: str) -> None:
    question = questions.require_asked(context.table, context.me)
    if not question.amount:
        options = listing(question.options.values(), "or")
        raise Refusal("bad_answer", f"There is nothing to divide. The answer is {options}.")
    if not rest:
        context.menu = question_menus.opening(context, question)
    elif rest.casefold() == "default":
        questions.divide(context.table, context.me, question.default_answer().shares)
    elif rest.startswith("#"):
        _divide_by_buttons(context, question, *rest.split())
    else:
        questions.divide(context.table, context.me, _typed_shares(context, question, rest))


def _divide_by_buttons(context: AnyContext, question: Question, stamp: str, *texts: str) -> None:
    """The shares come in the order of `question.among`, and the last person gets what is left."""
    if stamp != question_menus.stamp_of(question) or len(texts) >= len(question.among):
        raise Refusal("stale_menu", "That menu is out of date. Click the dice again.")
    shares = [whole_number(text, "A share") for text in texts]
    left = question.amount - sum(shares)
    if left < 0 or min(shares, default=0) < 0:
        most = question.amount - sum(shares[:-1])
        raise Refusal("bad_answer", f"That share must be from 0 to {most}. Click the dice again.")
    if left and len(shares) < len(question.among) - 1:
        question_menus.ask_next_share(context, question, shares)
    else:
        by_fighter = dict(zip(question.among, [*shares, left], strict=False))
        questions.divide(context.table, context.me, by_fighter)


def _typed_shares(context: AnyContext, question: Question, text: str) -> dict[str, int]:
    """From `susan 2, carl 1` or `2 to susan and 1 to carl`. A name alone gets all of it."""
    _refuse_numbered_name(context, question, text)
    text = re.sub(r"[=:]", " ", mentions_as_keys(text))
    if not any(map(_NUMBER.fullmatch, text.replace(",", " ").split())):
        name = re.sub(r"^all (?:to )?| all$", "", text, flags=re.IGNORECASE)
        return {context.who(name): question.amount}
    shares: dict[str, int] = {}
    for part in _BETWEEN_SHARES.split(text):
        for name, share in _pairs(part.split()):
            who = context.who(name)
            if who in shares:
                raise Refusal("bad_answer", f"{context.table.name(who)} is named twice.")
            shares[who] = whole_number(share, "A share")
    return shares


def _refuse_numbered_name(context: AnyContext, question: Question, text: str) -> None:
    """`rat 3` may be all of it for Rat 3, or 3 for Rat."""
    first, _, last = text.rpartition(" ")
    for name in map(context.table.name, question.among):
        if last.isdecimal() and name.casefold() == text.casefold():
            raise Refusal(
                "ambiguous_name",
                f"That could be {name}, or {last} for {first}. Put the amount first, "
                f"as in: divide {question.amount} to {name}",
            )


def _pairs(words: list[str]) -> list[tuple[str, str]]:
    """Names with their numbers. In `goblin 2 3`, the first number is part of the name."""
    is_number = [bool(_NUMBER.fullmatch(word)) for word in words]
    if words and is_number[0]:
        starts = [at for at in range(len(words) - 1) if is_number[at] and not is_number[at + 1]]
        runs = [words[at:end] for at, end in zip(starts, [*starts[1:], None], strict=False)]
        pairs = [(" ".join(run[1:]).removeprefix("to "), run[0]) for run in runs]
    else:
        ends = [at + 1 for at, number in enumerate(is_number) if number]
        ends = [end for end in ends if end + 1 not in ends]
        runs = [words[at:end] for at, end in zip([0, *ends], ends, strict=False)]
        pairs = [(" ".join(run[:-1]), run[-1]) for run in runs]
    if sum(map(len, runs)) != len(words):
        raise Refusal("bad_answer", "Give each name a number, as in: divide susan 2, carl 1")
    return pairs
