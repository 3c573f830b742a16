"""The characters that a report compares. Each differs from a new one in a single respect."""

from contextlib import suppress
from typing import NamedTuple

from engine.refusal import Refusal
from engine.rulebook import editing, sheets
from engine.rulebook.model import Choice, Option, Rulebook, Stat
from engine.rulebook.scope import Person
from engine.rulebook.state import BookSheet

NEW = "A new character"
MOST_LINEUPS = 4
MOST_BUILDS = 8


class Build(NamedTuple):
    title: str
    sheet: BookSheet


class Lineup(NamedTuple):
    """Builds that make sense side by side, such as the classes."""

    by: str
    builds: list[Build]
    left_out: int = 0


def lineups(book: Rulebook) -> list[Lineup]:
    new = Build(NEW, sheets.blank(book))
    choices = sorted(book.choices.values(), key=lambda choice: choice.name != "class")
    found = {choice.title: _by_option(book, choice, new) for choice in choices[: MOST_LINEUPS - 1]}
    found["Best stat"] = [new, *filter(None, (_raised(book, s) for s in book.stats.values()))]
    return [
        Lineup(by, builds[:MOST_BUILDS], len(builds[MOST_BUILDS:]))
        for by, builds in found.items()
        if len(builds) > 1
    ] or [Lineup("", [new])]


def having(book: Rulebook, action: str) -> Build | None:
    """A new character with the first option that grants this action."""
    for choice in book.choices.values():
        for option in choice.options.values():
            if action in option.grants:
                return Build(_title(book, choice, option), _picking(book, choice, option.name))
    return None


def _by_option(book: Rulebook, choice: Choice, new: Build) -> list[Build]:
    builds = [
        Build(_title(book, choice, option), _picking(book, choice, option.name))
        for option in choice.options.values()
    ]
    return builds if choice.pick == 1 else [new, *builds]


def _title(book: Rulebook, choice: Choice, option: Option) -> str:
    """Two choices may each have an option such as None, and a report tells builds by title."""
    others = [each for each in book.choices.values() if each is not choice]
    is_shared = any(o.title == option.title for each in others for o in each.options.values())
    return f"{choice.title}: {option.title}" if is_shared else option.title


def _picking(book: Rulebook, choice: Choice, option: str) -> BookSheet:
    sheet = sheets.blank(book)
    sheet.choices[choice.name] = [option]
    sheets.fit(book, Person("", sheet), keep_full=True)
    return sheet


def _raised(book: Rulebook, stat: Stat) -> Build | None:
    """With this stat as high as its bounds and the budget allow, if that is above its start."""
    low, high, best = stat.start + 1, stat.high, None
    while low <= high:
        value, sheet = (low + high) // 2, sheets.blank(book)
        sheet.stats[stat.name] = value
        sheets.fit(book, Person("", sheet), keep_full=True)
        if _is_affordable(book, sheet):
            low, best = value + 1, Build(f"{stat.title} {value}", sheet)
        else:
            high = value - 1
    return best


def _is_affordable(book: Rulebook, sheet: BookSheet) -> bool:
    with suppress(Refusal):
        return (editing.points_left(book, sheet) or 0) >= 0
    return False
