"""Letting clicks go ahead of a thread that has much to compute."""

import contextlib
import gc
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

# Python lets a busy thread keep the interpreter for 5 ms, and a click needs it about ten times.
# Switching this often costs CPU, so it is done only while some thread is busy.
QUICK_SWITCH_SECONDS = 0.0001
# A full search for garbage stops every thread, for 70 ms late in a large import. A busy worker
# makes one only after this many partial searches, where Python's own number is 10.
_RARE_FULL_SEARCH = 500

_usual_switch = sys.getswitchinterval()
_usual_full_search = gc.get_threshold()[2]
_busy = 0
_counting = threading.Lock()


def count_busy(change: int) -> None:
    """These settings belong to the whole process, so all busy threads count together."""
    global _busy
    with _counting:
        _busy += change
        sys.setswitchinterval(QUICK_SWITCH_SECONDS if _busy else _usual_switch)
        gc.set_threshold(
            *gc.get_threshold()[:2], _RARE_FULL_SEARCH if _busy else _usual_full_search
        )


@contextlib.contextmanager
def to_clicks() -> Iterator[None]:
    """For slow work that a HUD's thread may do. A page's thread gives way all the time."""
    count_busy(1)
    try:
        yield
    finally:
        count_busy(-1)


def paced(steps: Iterable[T]) -> Iterator[T]:
    """Rest between a job's steps for as long as the last one took, so clicks have half the time.

    Switching threads helps only this process. A job that writes also keeps Redis and the disk busy.
    """
    took = 0.0
    for step in steps:
        if took:
            time.sleep(took)
        started = time.perf_counter()
        yield step
        took = time.perf_counter() - started


def free(*collections: list[Any] | dict[Any, Any]) -> None:
    """Empty these an item at a time. No other thread runs while a whole one is freed."""
    for collection in collections:
        remove_one = collection.popitem if isinstance(collection, dict) else collection.pop
        while collection:
            remove_one()
