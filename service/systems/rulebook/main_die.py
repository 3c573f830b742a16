"""The dice that a rulebook is known by: those that its first attack rolls."""

import re
from functools import lru_cache

from engine.rulebook.model import Rulebook

_DICE = re.compile(r"(?<![a-z_])(?<![0-9])([0-9]*)d([0-9]+)\b", re.IGNORECASE)


@lru_cache(maxsize=64)
def _main_dice(book: Rulebook) -> tuple[int, int]:
    in_order = sorted(book.actions.values(), key=lambda action: not action.is_attack)
    rules = [*(action.rule for action in in_order), *book.rolls.values()]
    formulas = [rule.throw.roll for rule in rules if rule.throw] + list(book.numbers.values())
    for formula in formulas:
        if found := _DICE.search(formula.text):
            return int(found[1] or 1), int(found[2])
    return 1, 20


def notation(book: Rulebook) -> str:
    """What a plain `roll` rolls."""
    number, sides = _main_dice(book)
    return f"{number if number > 1 else ''}d{sides}"


def pictured(book: Rulebook) -> int:
    """The sides of the die on its panel. A d100 is shown as a d10."""
    sides = _main_dice(book)[1]
    return 10 if sides == 100 else sides
