"""What a list of typed stats comes to on one sheet, where `agility +5` adds."""

from collections.abc import Mapping
from itertools import pairwise
from typing import TypeVar

from engine.refusal import Refusal
from engine.vos.rules import STATS
from engine.vos.sheets import label
from engine.vos.state import VosSheet
from service.play.command import whole_number
from service.play.numbers import new_value
from service.systems.vos import parsing

FieldT = TypeVar("FieldT", bound=str)


def applied(values: Mapping[FieldT, int], text: str, sheet: VosSheet) -> dict[FieldT, int]:
    """`values`, which were read from `text`, with each signed one counted from the sheet."""
    typed = _numbers_as_typed(text)
    now: dict[str, int] = {stat: sheet.stat(stat) for stat in STATS}
    now["hits"] = sheet.hp
    result = dict(values)
    for field in values:
        # `all 40 agility +10` is 50, so `all` comes first.
        for name in ("all", field) if field in STATS else (field,):
            if name in typed:
                result[field] = now[field] = new_value(typed[name], now[field], label(field))
    return result


def _numbers_as_typed(text: str) -> dict[str, str]:
    """By field. A field given twice, or a number such as 4.5, is refused rather than dropped."""
    words = [word for word in parsing.words_of(text) if word.casefold() != "to"]
    typed: dict[str, str] = {}
    for word, number in pairwise(words):
        field = parsing.npc_field(word)
        if field is None or not any(map(str.isdigit, number)):
            continue
        whole_number(number, label(field).capitalize())
        if field in typed:
            raise Refusal("bad_number", f"You gave {label(field)} twice. Give it once.")
        typed[field] = number
    return typed
