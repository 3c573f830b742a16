"""The roster that anyone may read. Nothing in it, not even its order, ties characters together."""

from typing import NamedTuple

from engine.names import look
from engine.refusal import Refusal
from service import catalogue
from service.operations import preview
from service.operations.rosters.roster import Filter
from service.store import layout
from service.store.roster import avatar_batches
from service.store.transaction import Transaction


class Row(NamedTuple):
    """Only what `status` would tell any player: not where they are, nor which fight they are in."""

    name: str
    # Empty for a character with a name of its own.
    username: str
    system: str
    summary: str


def page(tx: Transaction, q: str, size: int, after: str = "") -> tuple[list[Row], str | None]:
    """With the `after` of the next page. A character with a name is found by that name alone."""
    if after and not (after.isascii() and after.isdigit() and len(after) < 10):
        raise Refusal("bad_value", "There is no such page. Start from the first.")
    wanted, systems, found = Filter(q=q), catalogue.systems(tx), []
    playing = {name: set(tx.fields(layout.characters(name))) for name in systems}
    for avatar in (avatar for batch in avatar_batches(tx) for avatar in batch):
        for system in (name for name in systems if avatar.key in playing[name]):
            for place, name in enumerate(avatar.characters.get(system, [""])):
                if name and wanted.admits_character(name):
                    found.append((look(name), system, avatar.key, place, name, ""))
                elif not (name or place) and wanted.admits_player(avatar):
                    shown = avatar.shown, avatar.username
                    found.append((avatar.username, system, avatar.key, place, *shown))
    start, rows = int(after or 0), []
    for _, system, key, place, name, username in sorted(found)[start : start + size]:
        character = preview.table(tx.again(), systems[system]).character(key)
        numbers = [character.number, *(other.number for other in character.others)]
        if place >= len(numbers):
            continue
        with preview.of_member(tx, systems[system], key, numbers[place]) as table:
            summary = systems[system].summary(table, key)
        rows.append(Row(name, username, systems[system].title, summary))
    return rows, str(start + size) if len(found) > start + size else None
