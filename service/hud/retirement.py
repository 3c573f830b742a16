"""What the HUD of a retired system can still do: finish the fight that its wearer is in."""

from engine.refusal import Refusal
from service.hud.wire import denial
from service.play.context import AnyContext
from service.play.system import AnySystem
from service.store import layout
from service.store.transaction import Transaction


def _refusal(system: AnySystem) -> Refusal:
    return Refusal(
        "retired",
        f"{system.title} is retired, so this HUD no longer plays. Ask staff what to use instead.",
    )


def turns_away(tx: Transaction, system: AnySystem, key: str) -> bool:
    """Someone with no character is answered before one would be made for them."""
    return system.retired and not tx.raw(layout.characters(system.name), key)


def reply_to_stranger(system: AnySystem) -> str:
    refusal = _refusal(system)
    return f"{denial(refusal.code, refusal.text)}\nhover {system.title}|Retired\nend"


def require_playable(context: AnyContext, command: str) -> None:
    if not context.system.retired:
        return
    fight = context.table.fight
    is_under_way = fight is not None and fight.phase in ("active", "paused")
    # The news of a fight's last blow is fetched once the fight is over.
    if not (is_under_way or (command.casefold() == "sync" and not context.fresh)):
        raise _refusal(context.system)
