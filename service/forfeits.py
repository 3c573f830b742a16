"""Telling staff of a forfeit whose lasting harm waits for their word."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.table import AnyTable
from service.store import layout
from service.text import is_key

if TYPE_CHECKING:
    from service.action import Action
    from service.systems.base import AnySystem


def tell_staff(action: Action, system: AnySystem, table: AnyTable) -> None:
    for event in table.events:
        loser = event.target or ""
        if event.kind != "forfeit" or not is_key(loser):
            continue
        if winner := table.character(loser).forfeit_to:
            name = table.avatar(loser).username or loser
            _mail_staff(
                action,
                system,
                f"{table.name(loser)} has forfeited to {table.name(winner)} in {system.title}, "
                "and any lasting harm waits for staff. To allow it, type "
                f"{system.typed(f'staff forfeit {name}')}. "
                f"To waive it, type {system.typed(f'staff waive {name}')}.",
            )


def _mail_staff(action: Action, system: AnySystem, text: str) -> None:
    """Mail every HUD that staff have worn, since they may be wearing another system's today."""
    # Imported here because the systems import `Action`, which imports this module.
    from service.systems import SYSTEMS

    staff = list(dict.fromkeys(action.realm.staff))
    for each in SYSTEMS.values():
        characters = layout.characters(each.name)
        action.tx.prefetch(characters, staff)
        for key in staff:
            if each is system or action.tx.raw(characters, key):
                action.mail(each, key, text)
