"""Shutting an avatar out of a realm, and letting them back in."""

from typing import Any

from engine import pacing
from engine.refusal import Refusal
from engine.state import Avatar
from service.operations import characters
from service.play.action import Action
from service.store import layout
from service.text import clean

MAX_REASON = 300


def ban(action: Action, avatar: Avatar, reason: str = "") -> dict[str, Any]:
    """Their HUDs are refused from now on, and they leave any fight. Their sheets are kept."""
    reason = clean(reason)
    if len(reason) > MAX_REASON:
        raise Refusal("bad_value", f"The reason must be at most {MAX_REASON} characters.")
    if _set_banned(action, avatar, True):
        leave_fights(action, avatar)
        why = f" Reason: {reason}" if reason else ""
        action.note("ban", f"Staff banned {avatar.shown}.{why}", avatar.key)
        characters.tell(action, avatar.key, f"Staff have banned you here.{why}")
    return _view(avatar, True)


def unban(action: Action, avatar: Avatar) -> dict[str, Any]:
    if _set_banned(action, avatar, False):
        action.note("unban", f"Staff lifted the ban on {avatar.shown}.", avatar.key)
        characters.tell(action, avatar.key, "Staff have lifted your ban.")
    return _view(avatar, False)


def leave_fights(action: Action, avatar: Avatar) -> None:
    # Undoing this would put a banned player back into the fight.
    action.undoable = False
    for system in characters.systems_of(action, avatar):
        table = action.table_of(system, avatar.key)
        if table.fight:
            pacing.remove(table, avatar.key)


def _set_banned(action: Action, avatar: Avatar, banned: bool) -> bool:
    stored = action.tx.get(layout.AVATARS, avatar.key, Avatar)
    if stored is None or stored.banned == banned:
        return False
    stored.banned = banned
    return True


def _view(avatar: Avatar, banned: bool) -> dict[str, Any]:
    return {"key": avatar.key, "username": avatar.username, "name": avatar.shown, "banned": banned}
