"""Opening a practice table, and what a visitor does there."""

import hashlib
import secrets
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from engine.phrases import duration
from engine.refusal import NotFound, Refusal
from engine.rules import HOUR
from service import catalogue
from service.hud.request import MAX_COMMAND_BYTES
from service.operations import characters
from service.operations.authoring.rulebooks import Upload, shelve
from service.operations.backups import sections
from service.operations.lookup import find_avatar
from service.play.action import Action
from service.play.system import AnySystem
from service.realm import new_realm
from service.referee import Referee
from service.store import layout, practice
from service.store.realms import UnknownRealm
from service.store.transaction import Transaction
from service.text import clean_name, username_of
from service.web.practice.huds import Huds
from service.web.practice.script import directives_of, obey
from service.web.practice.state import Line, PracticeState, Seat

T = TypeVar("T")

LIFETIME = HOUR
MAX_TABLES = 100
# When all are taken, a newcomer replaces one that has been left alone for this many seconds. One
# that nobody has played at goes soon, so that a program cannot hold them all by opening them.
HELD_WHEN_NEW = 30
HELD_WHEN_PLAYED = 10 * 60
MAX_COMMANDS = 1000
MAX_CHAT_LINES = 150
NAMES = ("Susan", "Bob", "Mira", "Tariq", "Ingrid", "Kenji")
MAX_SEATS = len(NAMES)
PREFIX = "practice-"

_DOCUMENT = "practice"
_MAX_SYNCS = 4 * MAX_SEATS


def open_table(
    referee: Referee, system: AnySystem, rules: dict[str, dict[str, Any]], rules_of: str = ""
) -> "Sitting":
    """For a built-in system."""
    return _open(referee, system.name, rules, rules_of, lambda tx: None)


def open_rulebook_table(
    referee: Referee, upload: Upload, channel: int, rules: dict[str, dict[str, Any]]
) -> "Sitting":
    """The table keeps a copy of the file, which need not be published anywhere."""
    return _open(referee, upload.name, rules, "", lambda tx: shelve(tx, upload, "staff", channel))


def _open(
    referee: Referee,
    system: str,
    rules: dict[str, dict[str, Any]],
    rules_of: str,
    furnish: Callable[[Transaction], object],
) -> "Sitting":
    now, table_id = referee.now(), secrets.token_hex(12)
    realm = new_realm(_realm_name(table_id), now + LIFETIME)
    realm.rules = rules
    _take_place(referee, realm.name, now)
    referee.store.create_realm(realm, LIFETIME)
    tx = referee.open(realm.name)
    furnish(tx)
    state = PracticeState(system=system, hides_id=True, rules_of=rules_of)
    tx.put_expiring(_DOCUMENT, state, LIFETIME)
    tx.commit()
    sitting = Sitting(referee, table_id)
    sitting.add_seat("")
    sitting.add_seat("")
    # Drop the HUDs' greetings: the page has its own.
    sitting.lines.clear()
    sitting.send(0, "menu")
    sitting.save()
    return sitting


def _take_place(referee: Referee, realm: str, now: int) -> None:
    store = referee.store
    while wait := practice.take_place(store, realm, now, now + LIFETIME, MAX_TABLES):
        if idlest := practice.take_idlest(store, now):
            _clear_away(referee, idlest)
            continue
        if idle_at := practice.next_idle(store):
            wait = min(wait, max(idle_at - now, 1))
        raise Refusal("tables_full", f"Every table is in use. Try again in {duration(wait)}.")
    practice.hold(store, realm, now, HELD_WHEN_NEW, LIFETIME)


def _clear_away(referee: Referee, realm: str) -> None:
    with suppress(UnknownRealm):
        tx = referee.open(realm)
        practice.clear_away(tx, sections.collections(catalogue.systems(tx)), _DOCUMENT)


def _realm_name(table_id: str) -> str:
    """Links to fights and receipts hold this name, and must not let their reader play."""
    return PREFIX + hashlib.sha256(table_id.encode(errors="replace")).hexdigest()[:24]


def _find(referee: Referee, table_id: str) -> tuple[Transaction, PracticeState]:
    for name, hides_id in ((_realm_name(table_id), True), (PREFIX + table_id, False)):
        with suppress(UnknownRealm):
            tx = referee.open(name)
            # A real realm has no expiry, so none can be reached from here, whatever its name.
            lasts = (tx.realm.expires or 0) > tx.now
            state = tx.get(_DOCUMENT, "", PracticeState) if lasts else None
            if state and state.hides_id == hides_id:
                return tx, state
    raise NotFound(
        "no_table",
        "This practice table is gone: each lasts an hour, or until you start afresh. "
        "When all are taken, an idle one also makes way for a newcomer.",
    )


class Sitting:
    """One visit to a table. What its HUDs hear is kept here until `save`."""

    def __init__(self, referee: Referee, table_id: str) -> None:
        tx, self.state = _find(referee, table_id)
        self.referee = referee
        self.id = table_id
        self.realm = tx.realm.name
        self.rules = tx.realm.rules
        self.seconds_left = (tx.realm.expires or 0) - tx.now
        self.system = catalogue.systems(tx)[self.state.system]
        self.lines: list[Line] = []
        self._touched: set[int] = set()

    @property
    def _huds(self) -> Huds:
        return Huds(self.referee, self.realm, self.system.name, self.state.seats)

    def clear_away(self) -> None:
        _clear_away(self.referee, self.realm)

    def hold(self) -> None:
        """Someone is playing here, so no newcomer may take its place for a while."""
        now = self.referee.now()
        practice.hold(self.referee.store, self.realm, now, HELD_WHEN_PLAYED, LIFETIME)

    def _change(
        self, change: Callable[[Transaction, PracticeState], T], completes_click: bool = True
    ) -> T:
        def attempt() -> T:
            tx = self.referee.open(self.realm)
            state = tx.get(_DOCUMENT, "", PracticeState) or self.state
            result = change(tx, state)
            tx.put_expiring(_DOCUMENT, state, LIFETIME)
            if completes_click:
                self.referee.commit(tx)
            else:
                tx.commit()
            return result

        return self.referee.retrying(self.realm, attempt)

    def spend(self, commands: int = 1) -> None:
        """Count against the table's limit before acting, so that racing cannot pass it."""

        def count(tx: Transaction, state: PracticeState) -> None:
            if state.commands + commands > MAX_COMMANDS:
                raise Refusal("table_worn", "This table has had its share of rolls. Open another.")
            state.commands += commands

        self._change(count, completes_click=False)

    def save(self, sample: bool = False) -> None:
        def merge(tx: Transaction, state: PracticeState) -> None:
            state.sample = sample
            last = state.chat[-1].number if state.chat else 0
            for number, line in enumerate(self.lines, last + 1):
                line.number = number
            state.chat = [*state.chat, *self.lines][-MAX_CHAT_LINES:]
            state.news_seen = self.state.news_seen
            for index in self._touched:
                state.seats[index] = self.state.seats[index]

        self._change(merge)
        self.lines = []

    def add_seat(self, name: str, staff: bool = False) -> int:
        def add(tx: Transaction, state: PracticeState) -> list[Seat]:
            if len(state.seats) >= MAX_SEATS:
                raise Refusal("table_full", f"A practice table seats {MAX_SEATS}.")
            taken = {seat.username for seat in state.seats}
            spare = next(each for each in NAMES if username_of(each) not in taken)
            shown = clean_name(name) or spare
            typable = shown.isascii() and shown.replace(" ", "").isalpha()
            username = username_of(shown if typable and username_of(shown) not in taken else spare)
            seat = Seat(str(uuid.uuid4()), shown, username, staff)
            state.seats.append(seat)
            # Everyone is a listed game master, so that their scenes can have lasting effects.
            realm = tx.edit_realm()
            realm.gms.append(seat.key)
            realm.staff += [seat.key] if staff else []
            return state.seats

        self.state.seats = self._change(add)
        index = len(self.state.seats) - 1
        self.send(index, "hello")
        return index

    def send(self, index: int, command: str, request_id: str = "", typed: bool = False) -> bool:
        """Send a command from a seat's HUD, and let all who are poked fetch. False if refused."""
        if len(command.encode()) > MAX_COMMAND_BYTES:
            raise Refusal("bad_value", f"A command is at most {MAX_COMMAND_BYTES} bytes.")
        self.state.seats[index].dialog = None
        first = len(self.lines)
        self._fetch_mail(self._call(index, command, request_id, typed))
        return not any(line.kind == "deny" for line in self.lines[first:])

    def edit_sheet(self, index: int, changes: dict[str, Any]) -> None:
        key = self.state.seats[index].key

        def work(action: Action) -> None:
            characters.edit(action, self.system, find_avatar(action.tx, key), changes)

        self.referee.run(self.realm, work, "practice")
        self._fetch_mail([key])

    def _moment(self) -> str:
        return self.referee.open(self.realm).raw(layout.LAST_ENTRY, "").decode()

    def seats_now(self) -> list[Seat]:
        """The seats, with what other players and time-outs have done to their HUDs since."""
        moment = self._moment()
        return [self._huds.seat_now(seat, moment) for seat in self.state.seats]

    def sheets(self) -> list[dict[str, Any]]:
        """Each seat's sheet; empty for one whose character staff have erased."""

        def work(action: Action) -> list[dict[str, Any]]:
            world = action.world(self.system)
            return [
                self.system.sheet_view(action.table_of(self.system, seat.key, world), seat.key)
                if world.character(seat.key)
                else {}
                for seat in self.state.seats
            ]

        return self.referee.read_only().run(self.realm, work)

    def _fetch_mail(self, poked: list[str]) -> None:
        seats = {seat.key: index for index, seat in enumerate(self.state.seats)}
        waiting = deque(
            key for key in dict.fromkeys(poked + self._call_announcer()) if key in seats
        )
        for _ in range(_MAX_SYNCS):
            if not waiting:
                return
            more = self._call(seats[waiting.popleft()], "sync")
            waiting.extend(key for key in more if key in seats and key not in waiting)

    def _call(
        self, index: int, command: str, request_id: str = "", typed: bool = False
    ) -> list[str]:
        """One request, and what a HUD does with the reply. Returns those who should now fetch."""
        seat = self.state.seats[index]
        self._touched.add(index)
        before = seat.dialog
        reply = self._huds.answer(seat, command, request_id, typed)
        lines, poked = obey(seat, index, reply)
        self.lines += lines
        if seat.dialog and seat.dialog is not before:
            acted = any(line.kind == "say" for line in lines)
            seat.dialog.opened_by = "" if acted else command
            seat.dialog.moment = self._moment()
        return poked

    def _call_announcer(self) -> list[str]:
        directives = directives_of(self._huds.news(self.state.news_seen))
        self.lines += [
            Line("announce", None, rest) for verb, rest in directives if verb == "announce"
        ]
        self.state.news_seen = dict(directives)["seen"]
        return [rest for verb, rest in directives if verb == "poke"]
