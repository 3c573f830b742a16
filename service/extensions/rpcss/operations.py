"""What staff can do with lines of succession, from the admin API or the console."""

from collections.abc import Sequence
from typing import Any

from engine.names import alike
from engine.phrases import listing
from engine.refusal import NotFound
from engine.rpcss import posts
from engine.rpcss.roles import TRACKS, read_track, title
from engine.rpcss.state import RpcssTable
from engine.state import Avatar
from service.operations.lookup import find_avatar
from service.play.action import Action
from service.store import layout
from service.systems.rpcss import SYSTEM
from service.text import clean, clip


def list_lines(action: Action, faction: str | None = None) -> list[dict[str, Any]]:
    """All four lines of one faction, or of every faction in which someone holds a post."""
    table = action.table(SYSTEM)
    names = [_find(action, table, faction)] if faction else _factions(action, table)
    return [_view(action, table, name, track) for name in names for track in TRACKS]


def show_line(action: Action, faction: str, track: str) -> dict[str, Any]:
    table = action.table(SYSTEM)
    return _view(action, table, _find(action, table, faction), read_track(track))


def reorder_line(action: Action, faction: str, track: str, agents: Sequence[str]) -> dict[str, Any]:
    """Put these agents, by key or username, at the front. The others keep their order."""
    table = action.table(SYSTEM)
    faction, track = _find(action, table, faction), read_track(track)
    before = posts.line_of(table, faction, track).agents
    posts.reorder(table, faction, track, [find_avatar(action.tx, who).key for who in agents])
    if posts.line_of(table, faction, track).agents != before:
        event = table.emit("reorder", faction=faction, track=track)
        event.text = f"Staff reordered the Agents to {title(track)} of {faction}."
    return _view(action, table, faction, track)


def promote(action: Action, faction: str, track: str) -> dict[str, Any]:
    """Fill a vacant post with the next in line."""
    table = action.table(SYSTEM)
    faction, track = _find(action, table, faction), read_track(track)
    posts.fill_vacancy(table, faction, track)
    return _view(action, table, faction, track)


def _factions(action: Action, table: RpcssTable) -> list[str]:
    names = sorted(action.tx.fields(layout.ledgers(SYSTEM.name)))
    action.tx.prefetch(layout.ledgers(SYSTEM.name), names)
    factions = [posts.faction_named(table, name) for name in names]
    return [faction.name for faction in factions if faction.lines]


def _find(action: Action, table: RpcssTable, name: str) -> str:
    name = clip(clean(name), 200)
    if name and (faction := posts.faction_named(table, name)).lines:
        return faction.name
    known = _factions(action, table)
    if len(matches := alike(name, known)) == 1:
        return matches[0]
    hint = f"Use {listing(known, 'or')}." if known else "Give someone a role and a faction first."
    raise NotFound("unknown_faction", f"Nobody holds a post in '{name}'. {hint}", known)


def _view(action: Action, table: RpcssTable, faction: str, track: str) -> dict[str, Any]:
    line = posts.line_of(table, faction, track)
    for collection in (layout.AVATARS, layout.characters(SYSTEM.name)):
        action.tx.prefetch(collection, line.agents)

    def holder(key: str) -> dict[str, Any]:
        member = posts.holder(table, key)
        avatar = action.tx.peek(layout.AVATARS, key, Avatar) or Avatar(key=key)
        return {
            "key": key,
            "username": avatar.username,
            "name": avatar.called(member.name).shown,
            "promotable": member.sheet.promotable,
        }

    return {
        "faction": faction,
        "track": track,
        "head": holder(line.head) if line.head else None,
        "agents": [holder(key) for key in line.agents],
        "next": posts.successor(table, line),
    }
