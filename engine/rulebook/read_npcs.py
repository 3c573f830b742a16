"""Reads a rulebook's ready-made NPCs."""

from typing import Any

from engine import npcs
from engine.names import look
from engine.refusal import Refusal
from engine.rulebook import limits
from engine.rulebook.model import Choice, Stat
from engine.rulebook.section import Section
from engine.rulebook.state import HP


def read(
    section: Section, stats: dict[str, Stat], choices: dict[str, Choice]
) -> dict[str, dict[str, Any]]:
    """By title, the stats, choices and full health that each is given."""
    found: dict[str, dict[str, Any]] = {}
    for name, body in section.named():
        title = body.only("title", HP, *stats, *choices).title(name)
        try:
            npcs.require_name(title)
        except Refusal as refusal:
            raise body.mistake("title", refusal.text) from None
        if look(title) in map(look, found):
            raise body.place.mistake(f"Another NPC is called {title}. Give each its own title.")
        values: dict[str, Any] = {
            key: body.whole(key, 0, stat.low, stat.high)
            for key, stat in stats.items()
            if key in body
        }
        values |= {key: _picked(body, choice) for key, choice in choices.items() if key in body}
        if HP in body:
            values[HP] = body.whole(HP, 0, 1, limits.MAGNITUDE)
        found[title] = values
    return found


def _picked(body: Section, choice: Choice) -> str | list[str]:
    picked = list(dict.fromkeys(body.names(choice.name, choice.name, choice.options)))
    if len(picked) > choice.pick or (choice.pick == 1 and not picked):
        wanted = "one" if choice.pick == 1 else f"at most {choice.pick}"
        raise body.mistake(choice.name, f"Pick {wanted} for {choice.title}.")
    return picked[0] if choice.pick == 1 else picked
