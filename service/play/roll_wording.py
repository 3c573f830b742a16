"""The words for a free roll."""

from engine import notation
from engine.expression.tree import MAX_EXTRA_DICE
from engine.notation import Notation, Result
from engine.state import Event
from engine.table import AnyTable
from service.realm.entry import MAX_LINE_BYTES, RECEIPT_LENGTH

_ROOM = MAX_LINE_BYTES - len(" #") - RECEIPT_LENGTH


def for_chat(dice: str) -> str:
    """A viewer takes `<` for the start of a tag. `roll` reads both stand-ins."""
    return dice.replace("<=", "≤").replace("<", "‹")


def free_roll(table: AnyTable, event: Event) -> str:
    """`Bob rolls 2d6+1 “to climb”: 8 (3+4 +1).` If all cannot fit, the faces give way."""
    dice, label = event.facts["notation"], event.facts["label"]
    wanted, outcome = notation.parse(dice), notation.replay(dice, event.rolls)
    opening = f"{table.name(event.actor)} rolls {for_chat(dice)}" + (f" “{label}”" if label else "")
    limit = f" It stopped at the limit of {MAX_EXTRA_DICE} extra dice." if outcome.cut_short else ""

    def line(faces: bool) -> str:
        results = "; ".join(_result(wanted, result, faces) for result in outcome.results)
        return f"{opening}: {results}.{limit}"

    whole = line(faces=True)
    return whole if len(whole.encode()) <= _ROOM else f"{line(faces=False)} Too many faces to show."


def _result(wanted: Notation, result: Result, faces: bool) -> str:
    text, working = str(result.total), result.working
    if wanted.counts_successes:
        text += " success" if result.total == 1 else " successes"
    if faces and working != str(result.total):
        in_brackets = working.rfind("(") == 0 and working.endswith(")")
        text += f" {working}" if in_brackets else f" ({working})"
    if result.success is not None:
        text += ", a success" if result.success else ", a failure"
    return text
