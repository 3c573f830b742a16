"""Quick pages are made one at a time, and no page holds up the rest for long."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from service import costly
from service.server import page_gate

PLACES = 4


def make_together(page):
    gate = page_gate.PageGate(PLACES)
    with ThreadPoolExecutor(PLACES) as pool:
        list(pool.map(gate.run, [page] * PLACES))


def test_pages_within_their_turns_never_overlap(monkeypatch):
    monkeypatch.setattr(page_gate, "TURN_SECONDS", 60)
    steps = []

    def page():
        steps.append("begin")
        time.sleep(0.01)
        steps.append("end")

    make_together(page)
    assert steps == ["begin", "end"] * PLACES


def test_nobody_waits_for_a_page_that_outlasts_its_turn():
    all_begun = threading.Barrier(PLACES, timeout=20)
    make_together(all_begun.wait)
    assert not all_begun.broken


def test_a_page_that_waits_for_a_costly_result_gives_up_its_turn(monkeypatch):
    monkeypatch.setattr(page_gate, "TURN_SECONDS", 60)
    all_waiting = threading.Barrier(PLACES, timeout=20)

    def page():
        with costly.while_waiting.get()():
            all_waiting.wait()

    make_together(page)
    assert not all_waiting.broken
