"""The words of RP Tools."""

from engine.phrases import count
from engine.rptools.combat import RpToolsTable
from engine.state import Event
from service.play.system import Wording
from service.play.wording import faces


def hearts(hp: int, max_hp: int) -> str:
    return "♥" * hp + "♡" * (max_hp - hp)


def _attack(table: RpToolsTable, event: Event) -> str:
    target, facts = table.name(event.target), event.facts
    pairs = [
        f"{faces(strike)} vs {faces(guard)}"
        for strike, guard in zip(event.rolls[::2], event.rolls[1::2], strict=True)
    ]
    outcome = "Hit!" if facts["hit"] else "Miss."
    return (
        f"{table.name(event.actor)} attacks {target}: {', a tie; '.join(pairs)}. "
        f"{outcome} {target} {hearts(facts['hp'], facts['max_hp'])}."
    )


def _level(table: RpToolsTable, event: Event) -> str:
    facts = event.facts
    return (
        f"{table.name(event.actor)} is now level {facts['level']} (was {facts['before']}), "
        f"with {count(facts['max_hp'], 'heart')}."
    )


WORDINGS: dict[str, Wording] = {"attack": _attack, "level": _level}
