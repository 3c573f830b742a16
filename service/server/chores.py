"""Periodic work beside play. To add some, write a function of a `Workplace` and list it here."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from engine.dice import SeededDice
from service import relay
from service.referee import Referee
from service.server import daily_backups
from service.server.folder import DataFolder
from service.settings import Settings
from service.store import StoreError
from service.store.realms import Store
from service.store.scripts import Client

# How long shutdown waits for a chore that is under way. After that it is cut off.
FINISH_SECONDS = 2.0

log = logging.getLogger("knucklebone.chores")


class Workplace(NamedTuple):
    referee: Referee
    folder: DataFolder
    # Set when the service is stopping. A long chore should look at it, and return early.
    stopping: threading.Event


class Chore(NamedTuple):
    """Done at start-up, and again `pause` seconds after each time, whether or not that failed.

    Every machine does it, and a crash can cut it off anywhere.
    """

    name: str
    pause: float
    work: Callable[[Workplace], object]


CHORES: list[Chore] = [
    Chore("The relay", 1, lambda place: relay.post_what_is_due(place.referee, place.stopping)),
    Chore(
        "The daily backup",
        300,
        lambda at: daily_backups.take_those_due(at.referee, at.folder.backups, at.stopping),
    ),
]


@contextmanager
def running(
    settings: Settings, client: Client, folder: DataFolder, chores: Iterable[Chore] = CHORES
) -> Iterator[None]:
    """Each chore has a thread, so that a slow one holds up no other."""
    referee = Referee(settings, Store(client), time.time, SeededDice)
    place = Workplace(referee, folder, threading.Event())
    threads = [threading.Thread(target=_repeat, args=(each, place), daemon=True) for each in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        place.stopping.set()
        give_up = time.monotonic() + FINISH_SECONDS
        for thread in threads:
            thread.join(max(give_up - time.monotonic(), 0))


def _repeat(chore: Chore, place: Workplace) -> None:
    while not place.stopping.is_set():
        try:
            chore.work(place)
        except StoreError as error:
            log.warning("%s must wait, since the store did not answer: %r", chore.name, error)
        except Exception:
            log.exception("%s failed, and will be tried again", chore.name)
        place.stopping.wait(chore.pause)
