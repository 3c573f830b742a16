"""Costly work is done once, in a process of its own."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.refusal import Refusal
from service import costly
from tests.support.processes import wait_until

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def shared(tmp_path, monkeypatch):
    monkeypatch.setattr(costly, "_folder", None)
    monkeypatch.setattr(costly, "_results", {})
    costly.share_through(tmp_path / "costly")
    yield tmp_path / "costly"
    costly.stop()


def become_another_worker():
    costly._results.clear()


def test_visitors_to_any_worker_share_one_run_in_a_process_of_low_priority(tmp_path):
    runs, go = tmp_path / "runs", tmp_path / "go"

    def work():
        with runs.open("a") as file:
            file.write("x")
        while not go.exists():
            time.sleep(0.01)
        return os.getpid(), os.nice(0)

    with pytest.raises(costly.NotReady):
        costly.once(("page",), work, wait=0)
    wait_until(runs.exists, "the work to start")
    become_another_worker()
    with ThreadPoolExecutor(8) as pool:
        visits = [pool.submit(costly.once, ("page",), work) for _ in range(8)]
        go.touch()
    ((process, niceness),) = {visit.result() for visit in visits}
    assert runs.read_text() == "x"
    assert process != os.getpid()
    assert niceness == min(os.nice(0) + 10, 19)
    assert costly.once(("another page",), lambda: costly.once(("part",), lambda: 7)) == 7


def test_a_failure_reaches_the_caller_and_is_not_kept():
    def refuse():
        raise Refusal("bad_rule", "No such die.")

    with pytest.raises(Refusal, match="No such die") as refused:
        costly.once(("page",), refuse)
    assert refused.value.code == "bad_rule"
    with pytest.raises(RuntimeError, match="status -9"):
        costly.once(("page",), lambda: os.kill(os.getpid(), signal.SIGKILL))
    with pytest.raises(Refusal, match="too long"):
        costly.once(("page",), lambda: os.kill(os.getpid(), signal.SIGXCPU))
    assert costly.once(("page",), lambda: 7) == 7


def test_a_child_that_was_forked_while_a_lock_was_held_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(costly, "CHECK_SECONDS", 0.05)
    lock, started = threading.Lock(), tmp_path / "started"

    def work():
        started.touch()
        with lock:
            return 7

    with lock:
        with pytest.raises(costly.NotReady):
            costly.once(("page",), work, wait=0)
        wait_until(started.exists, "the fork")
    assert costly.once(("page",), work, wait=10) == 7


def test_a_result_that_was_cut_short_is_worked_out_again(shared):
    costly.once(("page",), lambda: "first" * 100)
    (file,) = shared.iterdir()
    os.truncate(file, 50)
    become_another_worker()
    assert costly.once(("page",), lambda: "second") == "second"


def test_only_so_many_results_are_kept(shared, monkeypatch):
    monkeypatch.setattr(costly, "KEPT_FILES", 2)
    for number in range(4):
        costly.once(("page", number), int)
    assert len(list(shared.iterdir())) == 2


def test_a_page_that_is_not_ready_says_so_and_reloads(service, monkeypatch):
    monkeypatch.setattr(costly, "MOST_UNDER_WAY", 0)
    status, page, headers = service.send("GET", "/r/main/odds/vos")
    assert (status, headers["Refresh"]) == (503, "5")
    assert b"Still working it out" in page
    monkeypatch.setattr(costly, "MOST_UNDER_WAY", 1)
    assert service.send("GET", "/r/main/odds/rptools")[0] == 200
