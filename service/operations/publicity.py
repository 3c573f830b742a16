"""What anyone may know of a log entry: what was said aloud, or went out as news."""

from contextlib import suppress
from typing import Any

from msgspec import structs

from engine.refusal import Refusal
from engine.state import Event, Fight
from service import catalogue
from service.operations import preview
from service.play.action import SERVER
from service.play.system import AnySystem
from service.realm.entry import Entry
from service.store import layout, log
from service.store.transaction import Transaction
from service.store.world import StoredWorld, fight_type

# An event, under its position in its entry.
Events = dict[int, Event]


class Publicity:
    """Each fight is read once and then kept, so make a new one for each page of the log."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._systems = catalogue.systems(tx)
        self._fights: dict[str, Fight[Any] | None] = {}

    def events(self, entry: Entry) -> Events:
        events = {at: event for at, event in enumerate(entry.events) if event.audience is None}
        if entry.system is None:
            return events
        # Only its system knows which kinds of event it tells to the player alone.
        system = self._systems.get(entry.system)
        if not events or system is None or self._is_quiet(system, entry):
            return {}
        if entry.events[0].kind == "undo":
            return self._of_undo(entry)
        if _is_in_private(entry):
            news = self.news(entry).items()
            wanted = StoredWorld(self._tx, system.ruleset).common.announce
            return {
                at: structs.replace(events[at], text=text, facts={})
                for at, (kind, text) in news
                if getattr(wanted, kind)
            }
        personal = all(event.kind in system.personal_kinds for event in events.values())
        return {} if personal else events

    def line(self, entry: Entry, events: Events) -> str:
        """The entry's public `events` as one line of chat."""
        texts = [event.text for event in events.values()]
        whole = texts == [event.text for event in entry.events if event.audience is None]
        return entry.line if whole else " ".join(texts)

    def news(self, entry: Entry) -> dict[int, tuple[str, str]]:
        """By position, the events that are news: their field of `Announce`, and their wording."""
        system, found = self._systems[entry.system or ""], {}
        table = preview.table(self._tx.again(), system, self._fight(system, entry))
        for at, event in enumerate(entry.events):
            # An erasure can take away the facts or the sheet that the wording needs.
            with suppress(LookupError, Refusal):
                if event.audience is None and (item := system.news(table, event)):
                    found[at] = item
        return found

    def undone_by(self, entry: Entry) -> Entry | None:
        receipt = entry.events[0].facts.get("undoes") if entry.events[0].kind == "undo" else None
        found = log.by_receipt(self._tx, str(receipt)) if receipt else None
        return found.entry if found and found.entry.events[0].kind != "undo" else None

    def _of_undo(self, entry: Entry) -> Events:
        """An undo quotes its action, so it is only as public as that was."""
        undone = self.undone_by(entry)
        if undone is None or not (events := self.events(undone)):
            return {}
        event = structs.replace(entry.events[0], facts={"undoes": undone.receipt})
        if _is_in_private(undone):
            event.text = f"Staff undid this: {self.line(undone, events)}"
        return {0: event}

    def _is_quiet(self, system: AnySystem, entry: Entry) -> bool:
        """A scene that is quiet now also hides what happened in it before."""
        fight = self._fight(system, entry)
        return entry.quiet or bool(fight and fight.quiet)

    def _fight(self, system: AnySystem, entry: Entry) -> Fight[Any] | None:
        if entry.fight and entry.fight not in self._fights:
            kind, places = fight_type(system.ruleset), (layout.FIGHTS, layout.ARCHIVE)
            kept = (self._tx.peek(place, entry.fight, kind) for place in places)
            self._fights[entry.fight] = next(filter(None, kept), None)
        return self._fights.get(entry.fight or "")


def _is_in_private(entry: Entry) -> bool:
    """Staff's work on a sheet is told to its player. Others hear only the news that it makes."""
    by_staff = bool(entry.staff) or entry.avatar == SERVER
    return by_staff and (entry.fight is None or entry.events[0].kind == "edit")
