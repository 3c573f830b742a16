"""How requests other than HUDs' share a worker with one another, and with clicks."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

from service import costly

# Python lets a busy thread keep the interpreter for 5 ms, and a click needs it about ten times.
# Switching this often costs CPU, so it is done only while a page is being made.
QUICK_SWITCH_SECONDS = 0.0001


class PageGate:
    """Lets only a few pages be made at once. One that is just waiting gives up its place."""

    # The switch interval belongs to the whole process, so all gates count together.
    _usual_switch = sys.getswitchinterval()
    _busy = 0
    _counting = threading.Lock()

    def __init__(self, places: int) -> None:
        self._places = threading.Semaphore(places)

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
        self._count(1)

    def _leave(self) -> None:
        self._count(-1)
        self._places.release()

    @classmethod
    def _count(cls, change: int) -> None:
        with cls._counting:
            cls._busy += change
            sys.setswitchinterval(QUICK_SWITCH_SECONDS if cls._busy else cls._usual_switch)
