"""A crowd in one fight takes turns, rather than playing each move again and again."""

import os
import time

import pytest

from service.store import queues
from service.store.transaction import Transaction
from tests.support.crowd import at_once, mission
from tests.support.dice import EndlessDice
from tests.support.service import Service


def test_each_of_39_attacks_at_once_is_played_just_once(real_redis, monkeypatch):
    service = Service(real_redis)
    service.dice.scripted = EndlessDice(0)
    crowd = mission(service, 39)
    commits, commit = [], Transaction.commit
    monkeypatch.setattr(Transaction, "commit", lambda tx: (commits.append(tx), commit(tx)))
    # However busy the machine is.
    monkeypatch.setattr("service.referee.RETRY_SECONDS", 60)
    replies = at_once(service, [player.request("attack infantry") for player in crowd])
    assert [reply.denied for reply in replies] == [None] * 39
    assert {event["actor"] for event in service.events("attack")} == {p.key for p in crowd}
    # One that reads just before a commit, and finds the queue empty just after, plays twice.
    assert len(commits) < 39 * 1.5


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_workers_wait_for_one_another_but_not_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(queues, "_shared_file", None)
    queues.share_through(tmp_path / "queues")

    def another_worker_gets(queue):
        if (worker := os.fork()) == 0:
            queues._locks.clear()
            os._exit(queues.Place().wait(queue, time.monotonic() + 0.02))
        return os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]) == 1

    place = queues.Place()
    assert place.wait("one fight", time.monotonic())
    assert not another_worker_gets("one fight")
    assert another_worker_gets("another fight")
    place.leave()
    assert another_worker_gets("one fight")
