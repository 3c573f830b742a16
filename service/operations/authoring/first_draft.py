"""A first rulebook, written from the answers to a short form."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from engine.refusal import Refusal
from engine.rulebook import limits
from service.text import clean

_DICE = re.compile(r"(\d{0,2})d(\d{1,3})([-+]\d{1,3})?")
_MOST = 1000


class Ask(NamedTuple):
    name: str
    label: str
    default: str
    hint: str = ""
    # By value. Empty for a box to type in.
    options: Mapping[str, str] = {}


FORM = (
    Ask("title", "What is your system called?", "Our Rules"),
    Ask("dice", "An attacker rolls", "d20", "Such as d20, 2d6 or d100+5"),
    Ask(
        "against",
        "Against",
        "roll",
        options={"roll": "the defender's own roll", "number": "a fixed number"},
    ),
    Ask("number", "The fixed number", "10", "Used only against a fixed number"),
    Ask(
        "ties",
        "A tie",
        "miss",
        options={"miss": "is a miss", "hit": "is a hit", "again": "is rolled again"},
    ),
    Ask(
        "criticals",
        "Criticals",
        "none",
        options={
            "none": "There are none",
            "double": "The best roll does double",
            "both": "That, and the worst hurts you",
        },
    ),
    Ask("health", "Health", "3", "What each fighter starts with"),
    Ask("damage", "A hit takes away", "1", "A number, or dice such as d6"),
    Ask("healing", "Healing gives back", "0", "A number or dice. 0 is no healing"),
    Ask("heals", "Heals in one fight", "2", "For each fighter"),
)


def write(given: Mapping[str, str]) -> str:
    """A question that is left out or left blank takes its default."""
    answers = _Answers(given)
    dice, damage = answers.dice("dice"), answers.amount("damage", least=1)
    is_opposed = answers.option("against") == "roll"
    against = f'"{dice[0]}"' if is_opposed else answers.whole("number")
    lines = [
        f"format = {limits.FORMAT}",
        f"title = {json.dumps(answers.text('title'), ensure_ascii=False)}",
        "",
        "[pools.hp]",
        f"max = {answers.whole('health', least=1)}",
        "",
        "[actions.attack]",
        f'roll = "{dice[0]}"',
        f"against = {against}",
        "# The first row that fits is played.",
        "outcomes = [",
        *(f"  {{ {row} }}," for row in _outcomes(answers, dice, damage)),
        "]",
    ]
    if (healing := answers.amount("healing")) != "0":
        lines += [
            "",
            "[pools.heals]",
            f"max = {answers.whole('heals', least=1)}",
            "",
            "[actions.heal]",
            'target = "ally or self"',
            "needs = \"target's hp < target's max_hp\"",
            'why_not = "There is no wound to heal."',
            'cost = "1 heals"',
            f'do = "target gains {healing} hp"',
        ]
    return "\n".join(lines) + "\n"


def _outcomes(answers: "_Answers", dice: re.Match[str], damage: str) -> list[str]:
    count, criticals, ties = int(dice[1] or 1), answers.option("criticals"), answers.option("ties")
    rows = []
    if criticals != "none":
        double = 2 * int(damage) if damage.isdecimal() else f"2 * ({damage})"
        rows.append(
            f'when = "face = {count * int(dice[2])}", do = "target loses {double} hp", '
            'say = "A critical hit!"'
        )
    if criticals == "both":
        rows.append(f'when = "face = {count}", do = "actor loses 1 hp", say = "A fumble!"')
    if ties == "again":
        rows.append('when = "roll = against", do = "roll again"')
    beats = ">=" if ties == "hit" else ">"
    return [*rows, f'when = "roll {beats} against", do = "target loses {damage} hp"']


class _Answers:
    def __init__(self, given: Mapping[str, str]) -> None:
        self._asks = {ask.name: ask for ask in FORM}
        self._given = given

    def text(self, name: str) -> str:
        return clean(self._given.get(name, "")) or self._asks[name].default

    def _refusal(self, name: str, wanted: str) -> Refusal:
        return Refusal("bad_value", f"“{self._asks[name].label}” must be {wanted}.")

    def _compact(self, name: str) -> str:
        # Only beside a sign or a d, or "1 0" would pass for 10.
        return re.sub(r" ?([-+d]) ?", r"\1", self.text(name).lower().replace("−", "-"))

    def option(self, name: str) -> str:
        if self.text(name) not in self._asks[name].options:
            raise self._refusal(name, "one of its listed choices")
        return self.text(name)

    def whole(self, name: str, least: int = 0, wanted: str = "a whole number") -> int:
        text = self.text(name)
        if not re.fullmatch(r"[0-9]{1,4}", text) or not least <= int(text) <= _MOST:
            raise self._refusal(name, f"{wanted} from {least} to {_MOST:,}")
        return int(text)

    def dice(self, name: str) -> re.Match[str]:
        dice = _DICE.fullmatch(self._compact(name))
        if not dice or not dice[0].isascii() or int(dice[1] or 1) < 1 or int(dice[2]) < 2:
            raise self._refusal(name, "dice such as d20 or 2d6+1. Other rolls go in the editor")
        return dice

    def amount(self, name: str, least: int = 0) -> str:
        if "d" in self._compact(name):
            return self.dice(name)[0]
        return str(self.whole(name, least, "dice such as d6, or a whole number"))
