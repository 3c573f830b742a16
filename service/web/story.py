"""A fight's public lines, in order and under their rounds."""

from itertools import groupby
from typing import NamedTuple

from engine.table import AnyTable
from service.play.system import AnySystem
from service.realm.entry import Entry
from service.store import log
from service.store.following import entries_after
from service.store.log import Numbered
from service.store.transaction import Transaction

AFTERWARDS = "Afterwards"
# How many of a loser's next actions are searched for the one that settles their fate.
_LOOK_AHEAD = 100


class Line(NamedTuple):
    heading: str
    time: int
    text: str
    # Empty for a time-out that has happened, but is logged only at a player's next click.
    receipt: str = ""
    undone: bool = False


class Story(NamedTuple):
    lines: list[Line]
    # Where the page before this one starts, if there is one.
    earlier: int | None
    # Whether a loser's fate is still open, so that there may be more to tell.
    unsettled: bool

    def parts(self) -> list[tuple[str, list[Line]]]:
        return [(name, list(own)) for name, own in groupby(self.lines, lambda line: line.heading)]


def tell(
    tx: Transaction, system: AnySystem, table: AnyTable, size: int, start: int | None
) -> Story:
    """Up to `size` entries, back from `start`. `table` is a preview of the fight as it is now."""
    assert table.fight
    newest = log.newest(tx, size + 1, table.fight.id, start)
    earlier = newest.pop() if len(newest) > size else None
    own = dict(newest)
    sequels, unsettled = _aftermath(tx, system, newest)
    last = max(own, default=0)
    current = earlier.entry.round if earlier else None
    lines = []
    for number, entry in sorted((sequels | own).items()):
        if number in own:
            heading, current = _heading(_round_played(entry, current)), entry.round
        else:
            over = number > last and table.fight.phase == "over"
            heading = AFTERWARDS if over else _heading(current)
        if entry.line:
            lines.append(Line(heading, entry.time, entry.line, entry.receipt, entry.undone))
    if start is None and (text := _lapses(system, table)):
        lines.append(Line(_heading(current), table.events[-1].time, text))
    return Story(lines, earlier.number if earlier else None, unsettled)


def _heading(round_number: int | None) -> str:
    return f"Round {round_number}" if round_number else "Opening"


def _round_played(entry: Entry, before: int | None) -> int:
    """An entry records the round after its action, and `before` is the round before it."""
    kinds = {event.kind for event in entry.events}
    if "start" in kinds:
        # A move that starts a fight is part of round 1, and may even finish that round.
        return 1 if "attack" in kinds or entry.round > 1 else 0
    return entry.round if before is None else before


def _lapses(system: AnySystem, table: AnyTable) -> str:
    for event in table.events:
        event.text = event.text or system.word(table, event)
    return system.line(table)


def _aftermath(
    tx: Transaction, system: AnySystem, entries: list[Numbered]
) -> tuple[dict[int, Entry], bool]:
    """The entries that settle each loser's fate, and whether anyone's is still open.

    They are not filed under the fight, which may be over by then, but under the loser.
    """
    losers = [
        (number, event.target)
        for number, entry in entries
        for event in entry.events
        if event.kind in system.opens_fate and event.target and not entry.undone
    ]
    found, unsettled = {}, False
    for defeat, loser in losers:
        for number, entry in entries_after(tx, loser, defeat, _LOOK_AHEAD):
            befell = {event.kind for event in entry.events if event.target == loser}
            if befell & system.opens_fate:
                break
            if befell & system.settles_fate:
                found[number] = entry
                if not entry.undone:
                    break
        else:
            unsettled = True
    return found, unsettled
