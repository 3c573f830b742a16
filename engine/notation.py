"""Dice notation as people type it: `3d6+2`, `4d6kh3`, `d% to find the door`."""

import re
from dataclasses import dataclass

from engine.dice import MAX_DICE, MAX_SIDES, Dice, Roll
from engine.phrases import signed
from engine.refusal import Refusal

MAX_BONUS = 1_000_000
MAX_TERMS = 20

_PLAIN_SIGNS = str.maketrans("−–—‐‑‒－＋", "-------+")
_TERM = re.compile(
    r"""(?P<signs>[-+\s]*+)
    (?: (?P<count>[0-9]*+)\s*+d\s*+(?P<sides>[0-9]++|%)
        (?:\s*+(?P<rule>k[hl]?|d[hl])\s*+(?P<number>[0-9]*+)(?![^\W\d]))?
      | (?P<constant>[0-9]++) )
    (?![\w%]|[.,][0-9])""",
    re.IGNORECASE | re.VERBOSE,
)
# What follows the notation is a label, unless it looks like arithmetic that we would be ignoring.
_NOT_A_LABEL = re.compile(
    r"[-+*/×÷^<‹>=!%]|\(\s*[-+]?[0-9d]*[0-9]|[0-9]*d(?:[0-9%]|\b)|x\s*[0-9]|k[hl]?[0-9]",
    re.IGNORECASE,
)
_LABEL_LEAD = re.compile(r"\s*(?:[,:;#]|\.+(?![.0-9])|-\s+(?=[^\W\d]))?\s*")


@dataclass(frozen=True)
class Group:
    count: int
    sides: int
    sign: int = 1
    keep: int | None = None
    highest: bool = True

    def __str__(self) -> str:
        kept = "" if self.keep is None else f"k{'h' if self.highest else 'l'}{self.keep}"
        return f"{self.count if self.count > 1 else ''}d{self.sides}{kept}"


@dataclass(frozen=True)
class Notation:
    groups: tuple[Group, ...]
    bonus: int = 0
    label: str = ""

    def __str__(self) -> str:
        dice = "".join(f"{'+' if group.sign > 0 else '-'}{group}" for group in self.groups)
        return dice.removeprefix("+") + signed(self.bonus)

    def throw(self, dice: Dice, by: str) -> tuple[list[Roll], int]:
        """One roll per group, and the grand total. The first added group carries the bonus."""
        rolls = []
        total = bonus = self.bonus
        for group in self.groups:
            roll = dice.roll(by, group.count, group.sides)
            if group.keep is not None:
                roll.dropped = sorted(roll.dice, reverse=group.highest)[group.keep :]
                roll.total -= sum(roll.dropped)
            total += group.sign * roll.total
            if group.sign > 0:
                roll.bonus, roll.total, bonus = bonus, roll.total + bonus, 0
            rolls.append(roll)
        return rolls, total


def parse(text: str, default: str = "d20") -> Notation:
    """Read notation and the label after it. A label alone rolls `default`."""
    plain = text.translate(_PLAIN_SIGNS)
    groups: list[Group] = []
    bonus = terms = position = 0
    while (term := _TERM.match(plain, position)) and (not terms or term["signs"].strip()):
        terms += 1
        if terms > MAX_TERMS:
            raise Refusal("too_many_terms", f"A roll has at most {MAX_TERMS} parts.")
        sign = -1 if term["signs"].count("-") % 2 else 1
        if term["constant"]:
            bonus += sign * _number(term["constant"])
        else:
            groups.append(_group(term, sign))
        position = term.end()

    lead = _LABEL_LEAD.match(plain, position)
    start = lead.end() if lead else position
    if _NOT_A_LABEL.match(plain, start) or (not terms and plain[start : start + 1].isdigit()):
        raise _unreadable(text[start:])
    if not groups:
        if terms and not plain.lstrip().startswith(("+", "-")):
            raise Refusal("bad_dice", "That roll has no dice. For a 20-sided die, say: roll d20")
        groups = list(parse(default).groups)
    if sum(group.count for group in groups) > MAX_DICE:
        raise Refusal("too_many_dice", f"A roll has at most {MAX_DICE} dice.")
    if abs(bonus) > MAX_BONUS:
        raise Refusal("bonus_too_large", f"A bonus is at most {MAX_BONUS:,} either way.")
    return Notation(tuple(groups), bonus, text[start:].strip())


def _group(term: re.Match[str], sign: int) -> Group:
    count = _number(term["count"] or "1")
    sides = 100 if term["sides"] == "%" else _number(term["sides"])
    if count > MAX_DICE:
        raise Refusal("too_many_dice", f"A roll has at most {MAX_DICE} dice.")
    if sides > MAX_SIDES:
        raise Refusal("too_many_sides", f"A die has at most {MAX_SIDES:,} sides.")
    if not count or not sides:
        raise Refusal("bad_dice", "Roll at least one die with at least one side, such as d6.")
    if not term["rule"]:
        return Group(count, sides, sign)
    rule, number = term["rule"].lower(), _number(term["number"] or "1")
    keep = number if rule.startswith("k") else count - number
    if not 1 <= keep <= count:
        raise Refusal("bad_dice", f"Keep between 1 and {count} of those dice, as in 4d6kh3.")
    return Group(count, sides, sign, keep, highest=rule in ("k", "kh", "dl"))


def _number(digits: str) -> int:
    """Twelve digits are past every limit already, and spare `int` a huge string."""
    return int(digits.lstrip("0")[:12] or "0")


def _unreadable(rest: str) -> Refusal:
    return Refusal(
        "bad_dice", f"I cannot read '{rest.strip()[:20]}' as dice. Try d20, 3d6+2 or 4d6kh3."
    )
