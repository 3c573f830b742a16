"""The lock that a restore holds."""

import threading

from redis.lock import Lock

from service.store import restoring
from tests.staff.helpers import backup_of, refusal, restore
from tests.support.processes import PATIENCE


def test_a_restore_that_cannot_have_its_turn_is_told_why(service, monkeypatch):
    monkeypatch.setattr(restoring, "_WAIT_SECONDS", 0)
    saved = backup_of(service)
    with restoring.one_at_a_time(service.referee.store):
        assert refusal(restore(service, saved)) == (409, "restore_under_way")
    assert restore(service, saved).status == 200


def test_the_next_restore_outwaits_one_that_crashed(service):
    with restoring.one_at_a_time(service.referee.store):
        assert 0 < service.redis.ttl(restoring._LOCK) < restoring._WAIT_SECONDS


def test_a_long_restore_keeps_its_turn(service, monkeypatch):
    monkeypatch.setattr(restoring, "_RENEW_SECONDS", 0.01)
    reacquire, renewed = Lock.reacquire, threading.Event()
    monkeypatch.setattr(Lock, "reacquire", lambda lock: reacquire(lock) and renewed.set())
    with restoring.one_at_a_time(service.referee.store):
        assert renewed.wait(PATIENCE)
    assert not service.redis.exists(restoring._LOCK)
