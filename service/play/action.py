"""One unit of work in a realm. Its state, log entries, mail and news are committed together."""

from __future__ import annotations

import logging
import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from engine.dice import Dice
from engine.state import Avatar, Event
from engine.table import AnyTable, Table
from service.play import delivery, forfeits
from service.realm.entry import Entry, receipt_for
from service.store import directory, layout, log, mail
from service.store.transaction import Transaction
from service.store.world import StoredWorld
from service.text import clip, is_key

if TYPE_CHECKING:
    from service.play.system import AnySystem

DiceMaker = Callable[[bytes, str, str, int], Dice]

SERVER = "server"
ANNOUNCER_CHANNEL = -7_400_000
MAX_MAIL_BYTES = 1000
MAX_NEWS_BYTES = 500

logger = logging.getLogger("knucklebone.dice")


class Action:
    """Make tables, change them with the engine's moves, then `conclude`."""

    def __init__(
        self,
        tx: Transaction,
        make_dice: DiceMaker,
        *,
        avatar: Avatar | None = None,
        request_id: str | None = None,
        near: tuple[str, ...] = (),
        staff: str | None = None,
        systems: Iterable[AnySystem] = (),
    ) -> None:
        self.tx = tx
        self.realm = tx.realm
        self.now = tx.now
        # Whose HUD is acting, if anyone's.
        self.avatar = avatar
        self.near = near
        # All that the realm plays, for mail that should reach someone on any of their HUDs.
        self._systems = systems
        # The staff member's name, for the log, when staff power is being used.
        self.staff = staff
        # Whether a HUD will say the result in local chat.
        self.aloud = avatar is not None
        self.undoable = True
        # Keeps its events out of region-wide news.
        self.quiet = False
        self.entries: list[Entry] = []
        # For the acting HUD: lines to say, lines to tell, and (channel, key) pairs to poke.
        self.said: list[str] = []
        self.told: list[str] = []
        self.pokes: dict[tuple[int, str], None] = {}
        self._key = avatar.key if avatar else SERVER
        self._request_id = request_id or secrets.token_hex(16)
        self._count = avatar.actions if avatar else 0
        self._seeded = tx.realm.with_secret_seeds(tx.now)
        self._seed = self._seeded.seed_at(tx.now)
        self._make_dice = make_dice
        self._dice = make_dice(self._seed, self._key, self._request_id, self._count)
        self._secret_requests: dict[AnyTable, str] = {}
        self._tables: list[tuple[AnySystem, AnyTable]] = []
        self._notes: list[Event] = []
        self._saw_dropped_dice = False

    def world(self, system: AnySystem, catching_up: bool = False) -> StoredWorld:
        return StoredWorld(self.tx, system.ruleset, catching_up)

    def table(self, system: AnySystem, world: StoredWorld | None = None) -> AnyTable:
        """A new table, about no fight yet. Each table with events becomes one log entry."""
        world = world or self.world(system)
        table = Table(system.ruleset, world, self._dice, self.now, world.rule_changes)
        self._tables.append((system, table))
        return table

    def table_of(self, system: AnySystem, key: str, world: StoredWorld | None = None) -> AnyTable:
        """A table about this character's fight, if they are in one."""
        table = self.table(system, world)
        if fight := table.fight_of(key):
            table.sit(fight)
        return table

    def secret_table(self, system: AnySystem) -> AnyTable:
        """A table whose dice nobody can work out from a public receipt of the same action."""
        table = self.table(system)
        if self.event_count():
            # A public receipt shows the request's id, and the day's seed is published later.
            # Together they give away the dice, so these use an id that is never shown.
            request_id = self._secret_requests[table] = secrets.token_hex(16)
            table.dice = self._make_dice(self._seed, self._key, request_id, self._count)
        return table

    def event_count(self) -> int:
        return len(self._notes) + sum(len(table.events) for _, table in self._tables)

    def note(self, kind: str, text: str, target: str | None = None, **facts: Any) -> None:
        """Log something that belongs to no system, such as a ban. Only staff can read it."""
        actor = self.avatar.key if self.avatar else None
        self._notes.append(Event(kind, self.now, actor, target, [], facts, [], text))

    def proclaim(self, kind: str, text: str, **facts: Any) -> None:
        """Like a note, but public: it is in the feed, and its receipt has a page."""
        self._notes.append(Event(kind, self.now, None, None, [], facts, None, text))

    def take_place_of(self, refused: Action) -> None:
        """A refusal can hint at how the dice fell, so they must never fall that way again."""
        self._saw_dropped_dice = refused._dice.thrown > 0

    def mail(self, system: AnySystem, key: str, text: str, region: str | None = None) -> None:
        """Put a line in a character's mailbox and poke them. `region` saves looking it up."""
        if region is None:
            avatar = self.tx.peek(layout.AVATARS, key, Avatar)
            region = avatar.region if avatar else ""
        mail.send(self.tx, system.name, key, region, clip(text, MAX_MAIL_BYTES))
        self.poke(system, key)

    def mail_every_hud(self, system: AnySystem, keys: Sequence[str], text: str) -> None:
        """Mail people in `system`, and in each other that they play, since they may wear any."""
        for each in {system: None} | dict.fromkeys(self._systems):
            characters = layout.characters(each.name)
            self.tx.prefetch(characters, keys)
            for key in keys:
                if each is system or self.tx.raw(characters, key):
                    self.mail(each, key, text)

    def poke(self, system: AnySystem, key: str) -> None:
        self.pokes[system.link_channel, key] = None

    def announce(self, region: str, text: str, time: int | None = None) -> None:
        mail.send_news(self.tx, region, time or self.now, clip(text, MAX_NEWS_BYTES))
        known = directory.region(self.tx, region) if self.avatar else None
        if known and known.announcer:
            # A full reply drops its last pokes, so the announcer's goes first.
            self.pokes = {(ANNOUNCER_CHANNEL, known.announcer): None, **self.pokes}

    def conclude(self) -> None:
        """Word the events, log them, and tell everyone who should know. The caller commits."""
        eventful = [(system, table) for system, table in self._tables if table.events]
        # Several tables may be about one fight, which is archived once.
        for ended in {t.fight.id for _, t in eventful if t.fight and t.fight.phase == "over"}:
            self.tx.archive(ended)
        # An undo puts back everything that the commit changed, so only a lone entry can be undone.
        undoable = self.undoable and len(eventful) == 1
        for system, table in eventful:
            for event in table.events:
                event.text = event.text or system.word(table, event)
            fight = table.fight
            entry = self._entry(system.name, table.events, system.line(table))
            entry.request = self._secret_requests.get(table, entry.request)
            entry.fight = fight.id if fight else None
            entry.round = fight.round if fight else 0
            entry.region = fight.region if fight else entry.region
            entry.quiet = self.quiet or bool(fight and fight.quiet)
            entry.characters = _characters_in(table)
            self._log(entry, undoable)
            delivery.deliver(self, system, table, entry)
            forfeits.tell_staff(self, system, table)
            system.on_logged(self, table)
        if self._notes:
            line = " ".join(note.text for note in self._notes if note.audience is None)
            self._log(self._entry(None, self._notes, line), undoable=False)
        if self.avatar and (self.entries or self._saw_dropped_dice):
            self.avatar.actions += 1

    def _entry(self, system: str | None, events: list[Event], line: str) -> Entry:
        return Entry(
            time=self.now,
            system=system,
            fight=None,
            region=self.avatar.region if self.avatar else "",
            avatar=self._key,
            request=self._request_id,
            count=self._count,
            events=events,
            line=line,
            staff=self.staff,
            part=len(self.entries),
        )

    def _seed_under_wrong_clock(self, entry: Entry) -> bytes:
        """Today's seed is public already, so play replaces it. A staff edit need not."""
        if not (self.avatar or any(event.rolls for event in entry.events)):
            return self.realm.seed_at(self.now)
        logger.warning(
            "The clock is or was wrong: today's dice seed in the realm %s was published already,"
            " so a new one replaces it",
            self.realm.name,
        )
        realm = self.tx.edit_realm()
        realm.reseedings = self._seeded.reseedings
        realm.published_through = self._seeded.published_through
        return self._seed

    def _log(self, entry: Entry, undoable: bool) -> None:
        seed = self._seed if self._seeded is self.realm else self._seed_under_wrong_clock(entry)
        entry.receipt = receipt_for(seed, entry.sealed())
        self.entries.append(entry)
        self.tx.log(entry, log.subjects_of(entry), undoable)


def _characters_in(table: AnyTable) -> dict[str, int]:
    numbers = {}
    for key in {who for event in table.events for who in (event.actor, event.target)}:
        if key and is_key(key) and (character := table.world.character(key)):
            number = table.visited[key][0] if key in table.visited else character.number
            if number != 1:
                numbers[key] = number
    return numbers
