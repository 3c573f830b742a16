"""Telling staff of a forfeit whose lasting harm waits for their word."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.table import AnyTable
from service.text import is_key

if TYPE_CHECKING:
    from service.play.action import Action
    from service.play.system import AnySystem


def tell_staff(action: Action, system: AnySystem, table: AnyTable) -> None:
    for event in table.events:
        loser = event.target or ""
        if event.kind != "forfeit" or not is_key(loser):
            continue
        if winner := table.character(loser).forfeit_to:
            name = table.avatar(loser).username or loser
            action.mail_every_hud(
                system,
                list(dict.fromkeys(action.realm.staff)),
                f"{table.name(loser)} has forfeited to {table.name(winner)} in {system.title}, "
                "and any lasting harm waits for staff. To allow it, type "
                f"{system.typed(f'staff forfeit {name}')}. "
                f"To waive it, type {system.typed(f'staff waive {name}')}.",
            )
