"""How requests other than HUDs' share a worker with one another, and with clicks."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from service import costly, giving_way


class PageGate:
    """Lets only a few pages be made at once. One that is just waiting gives up its place."""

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
        giving_way.count_busy(1)

    def _leave(self) -> None:
        giving_way.count_busy(-1)
        self._places.release()
