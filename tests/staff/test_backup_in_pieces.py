"""Play goes on between the pieces in which a backup or a restore reads a large realm."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from service.store import backup, layout, roster
from service.store.transaction import Transaction
from tests.staff.helpers import HIT, backup_of, duel, restore, strike, traces
from tests.support.processes import RedisServer
from tests.support.service import Service

WATCHERS, CHANGED = "kb:{main}:watchers", "kb:{main}:changed"


@pytest.fixture(autouse=True)
def every_realm_is_large(monkeypatch):
    monkeypatch.setattr(backup, "_MOST_IN_ONE_STEP", 0)


@pytest.fixture
def after_reading(monkeypatch):
    """Has `play` run once, as soon as a job has read the pieces of that collection."""
    documents, waiting = roster.documents, {}

    def interrupted(tx, collection):
        yield from documents(tx, collection)
        if play := waiting.pop(collection, None):
            play()

    monkeypatch.setattr(roster, "documents", interrupted)
    yield waiting.__setitem__
    assert not waiting


def in_one_step(service, monkeypatch):
    monkeypatch.setattr(backup, "_MOST_IN_ONE_STEP", 10**6)
    return backup_of(service)


@pytest.mark.parametrize("watch", ["holds", "is shared", "runs out", "runs out and begins anew"])
def test_a_backup_has_all_that_changed_while_it_was_read(stored, after_reading, monkeypatch, watch):
    monkeypatch.setattr(layout, "ARCHIVED_FIGHTS", 1)
    bob, susan = duel(stored)
    for player in (bob, susan):
        player.do("stop")
    bob.do("challenge susan")
    susan.do("accept")

    def play():
        if "runs out" in watch:
            stored.redis.delete(WATCHERS)
        # This changes sheets, ends a fight, and pushes the one before out of the archive.
        strike(stored, bob, HIT)
        if watch == "is shared":
            backup_of(stored)
        if "anew" in watch:
            backup.Watch(stored.referee.open("main")).begin([layout.AVATARS])
        for player in (bob, susan):
            player.do("stop")
        stored.player("Abe Newcomer", region="Far Region")

    after_reading(layout.characters("rptools"), play)
    saved = backup_of(stored)
    assert (len(saved["avatars"]), len(saved["finished_fights"]), saved["fights"]) == (3, 1, [])
    assert saved == in_one_step(stored, monkeypatch)
    assert stored.redis.exists(WATCHERS, CHANGED) == 2 * ("anew" in watch)


def test_the_last_step_of_a_backup_reads_only_what_changed(stored, after_reading, monkeypatch):
    bob, _ = duel(stored)
    snapshot, replies = backup._SNAPSHOT, []
    monkeypatch.setattr(
        backup, "_SNAPSHOT", lambda *args: replies.append(snapshot(*args)) or replies[-1]
    )
    after_reading(layout.AVATARS, lambda: bob.do("roll"))
    backup_of(stored)
    (reply,) = replies
    assert [field for _, flat in reply[4:] for field in flat[::2]] == [bob.key.encode()]


def test_a_watch_that_nobody_ends_runs_out(stored):
    bob, _ = duel(stored)
    backup.Watch(stored.referee.open("main")).begin([layout.AVATARS])
    stored.redis.expire(WATCHERS, 30)
    bob.do("roll")
    backup_of(stored)
    assert 0 < stored.redis.ttl(WATCHERS) <= 30
    assert 0 < stored.redis.ttl(CHANGED) <= 120


def test_a_full_store_still_gives_a_backup():
    with RedisServer() as node, node.client() as client:
        service = Service(client)
        duel(service)
        saved = backup_of(service)
        client.config_set("maxmemory", 1)
        assert backup_of(service) == saved


@pytest.mark.parametrize("watch_runs_out", [False, True])
@pytest.mark.parametrize("moment", ["while counts are read", "just before the switch"])
@pytest.mark.parametrize("in_backup", [False, True])
def test_a_roll_made_during_a_restore_is_never_repeated(
    stored, after_reading, monkeypatch, in_backup, moment, watch_runs_out
):
    without = backup_of(stored)
    late = stored.player("Late Comer")
    saved, rolled = backup_of(stored) if in_backup else without, []

    def roll_twice():
        for _ in range(2):
            stored.redis.delete("-", *stored.redis.keys("*:reply:*"))
            rolled.append(late.do("roll 9d1000", id="same").said.rpartition("#")[0])

    def play():
        if watch_runs_out:
            stored.redis.delete(WATCHERS)
        roll_twice()

    stage = backup._stage_avatars

    def play_once_first(*arguments):
        if not rolled:
            play()
        return stage(*arguments)

    if moment == "while counts are read":
        after_reading(layout.AVATARS, play)
    else:
        monkeypatch.setattr(backup, "_stage_avatars", play_once_first)
    assert restore(stored, saved).status == 200
    roll_twice()
    assert len(set(rolled)) == 4
    assert not stored.redis.exists(WATCHERS, CHANGED)


def test_a_scan_that_skips_avatars_is_made_again(stored, monkeypatch):
    """As one does when a reshard or a failover hands its cursor to another server."""
    bob, susan = duel(stored)
    early = backup_of(stored)
    for player in (bob, susan):
        player.do("roll")
    whole, documents, scans = backup_of(stored), roster.documents, itertools.count()

    def every_other_scan_skips_one(tx, collection):
        found = list(documents(tx, collection))
        return found[1:] if collection == layout.AVATARS and next(scans) % 2 == 0 else found

    monkeypatch.setattr(roster, "documents", every_other_scan_skips_one)
    assert backup_of(stored) == whole
    assert restore(stored, early).status == 200
    assert backup_of(stored)["avatars"] == whole["avatars"] != early["avatars"]


@pytest.mark.parametrize("commits", [2, 5, 9])
def test_an_erasure_that_a_restore_overtakes_starts_again(service, monkeypatch, commits):
    bob, susan = duel(service)
    strike(service, bob)
    saved, commit, count = backup_of(service), Transaction.commit, itertools.count(1)
    statuses = []

    def commit_and_restore(tx):
        commit(tx)
        if next(count) == commits:
            with ThreadPoolExecutor(1) as colleague:
                statuses.append(colleague.submit(restore, service, saved).result().status)

    monkeypatch.setattr(Transaction, "commit", commit_and_restore)
    service.ok("DELETE", f"/characters/{bob.key}")
    assert statuses == [200]
    assert traces(service, f"{bob.key}|bob.smith") == []
    after = backup_of(service)
    assert [each["avatar"] for each in after["characters"]["rptools"]] == [susan.key]
    assert restore(service, after).status == 200
