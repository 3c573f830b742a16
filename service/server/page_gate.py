"""How requests other than HUDs' share a worker with one another, and with clicks."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from service import costly, giving_way

# Longer than most pages take.
TURN_SECONDS = 0.025


class _Turns:
    """One thread at a time, except that nobody waits for one that outlasts its turn."""

    def __init__(self) -> None:
        self._ended = threading.Condition()
        self._holder: int | None = None
        self._ends = 0.0

    def take(self) -> None:
        with self._ended:
            while self._holder and (left := self._ends - time.monotonic()) > 0:
                self._ended.wait(left)
            self._holder, self._ends = threading.get_ident(), time.monotonic() + TURN_SECONDS

    def end(self) -> None:
        with self._ended:
            if self._holder == threading.get_ident():
                self._holder = None
                self._ended.notify()


class PageGate:
    """Lets only a few pages be made at once. One that is just waiting gives up its place.

    Quick pages also take turns. Threads share one interpreter, so making them together would be no
    sooner, and a click would have to compete with them all.
    """

    def __init__(self, places: int) -> None:
        self._places = threading.Semaphore(places)
        self._turns = _Turns()

    def run(self, answer: Callable[[], None]) -> None:
        self._enter()
        costly.while_waiting.set(self._outside)
        try:
            answer()
        finally:
            self._leave()

    @contextlib.contextmanager
    def _outside(self) -> Iterator[None]:
        self._leave()
        try:
            yield
        finally:
            self._enter()

    def _enter(self) -> None:
        self._places.acquire()
        self._turns.take()
        giving_way.count_busy(1)

    def _leave(self) -> None:
        giving_way.count_busy(-1)
        self._turns.end()
        self._places.release()
