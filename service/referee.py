"""What every route shares, and the loop that retries an action until it commits."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from flask import current_app

from engine import pacing
from service import catalogue
from service.play.action import Action, DiceMaker
from service.settings import Settings
from service.store.forms import Claim
from service.store.queues import Place
from service.store.read_only import ReadOnlyStore
from service.store.realms import Store
from service.store.transaction import Conflict, Transaction
from service.store.world import Overdue

T = TypeVar("T")

RETRY_SECONDS = 2.0


class TooBusy(Exception):
    """Others kept changing what this action depends on. Nothing was written."""


@dataclass(frozen=True)
class Referee:
    settings: Settings
    store: Store
    clock: Callable[[], float]
    make_dice: DiceMaker
    # The web form that this request is acting on, if any.
    claim: Claim | None = None

    def now(self) -> int:
        return int(self.clock())

    def open(self, realm: str) -> Transaction:
        return self.store.open(self.store.realm(realm), self.now())

    def read_only(self) -> "Referee":
        """A referee for one request that only looks. It sees time-outs, but stores nothing."""
        return replace(self, store=ReadOnlyStore(self.store), claim=None)

    def commit(self, tx: Transaction) -> None:
        """Commit a change together with the record of the form that asked for it."""
        if self.claim and self.claim.realm == tx.realm.name and tx.has_changes():
            self.claim.join(tx)
        tx.commit()

    def run(self, realm: str, work: Callable[[Action], T], staff: str | None = None) -> T:
        """Do `work` exactly once. It may be called again, so it must touch only its action."""

        def attempt() -> T:
            action = self._action(realm, staff)
            result = work(action)
            action.conclude()
            self.commit(action.tx)
            return result

        return self.retrying(realm, attempt)

    def retrying(
        self,
        realm: str,
        attempt: Callable[[], T],
        pokes: list[tuple[int, str]] | None = None,
        place: Place | None = None,
    ) -> T:
        """Call `attempt` until it meets no conflict, first committing any time-out that it finds.

        The HUDs that should hear of those time-outs are added to `pokes`. After a conflict the
        request queues behind its rivals. Give a `place` if `attempt` takes one before that.
        """
        deadline = time.monotonic() + RETRY_SECONDS
        conflicts = 0
        place = place or Place()
        try:
            while True:
                try:
                    try:
                        return attempt()
                    except Overdue as overdue:
                        owed = self._catch_up(realm, overdue)
                        if pokes is not None:
                            pokes += owed
                except Conflict as conflict:
                    in_time = time.monotonic() < deadline
                    if in_time and conflict.queue and place.wait(conflict.queue, deadline):
                        continue
                    # Spread out rivals, so that they do not collide again in step.
                    time.sleep(random.uniform(0, 0.002 * min(conflicts, 20)))
                    conflicts += 1
                if time.monotonic() > deadline:
                    raise TooBusy
        finally:
            place.leave()

    def _action(self, realm: str, staff: str | None = None) -> Action:
        tx = self.open(realm)
        return Action(tx, self.make_dice, staff=staff, systems=catalogue.systems(tx).values())

    def _catch_up(self, realm: str, overdue: Overdue) -> list[tuple[int, str]]:
        action = self._action(realm)
        system = catalogue.systems(action.tx)[overdue.system]
        table = action.table(system, action.world(system, catching_up=True))
        if fight := table.world.fight(overdue.fight_id):
            table.sit(fight)
            pacing.catch_up(table)
            action.conclude()
            action.tx.commit()
        return list(action.pokes)


def current_referee() -> Referee:
    referee: Referee = current_app.extensions["knucklebone"]
    return referee
