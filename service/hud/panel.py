"""What a touch on a panel means. When in doubt it opens the menu, which does nothing."""

import zlib
from typing import Any

from engine.state import Fight
from service.inworld.panel import DIE, area_at
from service.play.context import AnyContext
from service.store.codec import encode


def state_of(context: AnyContext) -> str:
    """A short name for how things stand. It changes with the fight, the health and each action."""
    sheet = context.table.sheet(context.me)
    facts = context.action.realm.epoch, context.avatar.actions, sheet.hp, _own_fight(context)
    return f"{zlib.crc32(encode(facts)):08x}"


def command_for(context: AnyContext, touch: tuple[float, float] | None, state: str) -> str:
    """The command for a touch that was made while the panel showed `state`."""
    area = area_at(*touch) if touch and state == state_of(context) else None
    if area == DIE:
        target = _only_target(context)
        return f"attack {target}" if target else "menu"
    return area or "menu"


def shown_after(context: AnyContext, lines: list[str]) -> tuple[str, str]:
    """The hint and the state for a reply with these lines."""
    # This refusal tells the player to click for a new menu. Send a state that matches nothing, so
    # that the click opens the menu and makes no move.
    if lines and lines[0].startswith("deny stale_menu "):
        return "", "none"
    return _hint(context), state_of(context)


def _hint(context: AnyContext) -> str:
    """A last line of hover text, whenever the die would do more than open the menu."""
    target = _only_target(context)
    return f"|Click the die to attack {context.table.name(target)}" if target else ""


def _own_fight(context: AnyContext) -> Fight[Any] | None:
    """Not the one that this very action has put the player out of."""
    fight = context.table.fight
    return fight if fight and context.table.character(context.me).fight == fight.id else None


def _only_target(context: AnyContext) -> str | None:
    fight = _own_fight(context)
    if fight is None or fight.phase != "active":
        return None
    # A skipped player clicks to come back, and one with a question waiting clicks to answer it.
    # Neither click should attack.
    is_away = any(fighter.away for fighter in fight.played_by(context.me))
    if is_away or fight.votes or context.system.prompt(context):
        return None
    targets = context.system.attack_targets(context)
    return targets[0] if len(targets) == 1 else None
