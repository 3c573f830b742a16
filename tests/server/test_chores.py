"""Chores: repeated whatever goes wrong, in a process that comes back and is never left behind."""

import os
import signal

import fakeredis

from service.server import chores
from service.server.folder import DataFolder
from service.settings import Settings
from tests.server.inspection import family, still_running
from tests.support.processes import Server, require, wait_until


def test_a_chore_that_fails_or_hangs_stops_neither_itself_nor_another(tmp_path, caplog):
    tries, realms = [], []

    def fail(place):
        tries.append(1)
        raise ValueError("no luck")

    listed = [
        chores.Chore("Waiting", 0.01, lambda place: place.stopping.wait()),
        chores.Chore("Failing", 0.01, fail),
        chores.Chore("Listing", 0.01, lambda p: realms.extend(p.referee.store.realm_names())),
    ]
    client = fakeredis.FakeRedis(server=fakeredis.FakeServer())
    with chores.running(Settings(admin_token="x"), client, DataFolder(tmp_path), listed):
        wait_until(lambda: len(tries) > 1 and realms[:2] == ["main", "main"], "two rounds")
    assert "Failing failed, and will be tried again" in caplog.text


def chores_pids(server):
    return {pid for pid, command in family(server).items() if "chores_process" in command}


def test_the_process_is_started_again_and_ends_with_a_killed_master():
    # With the built-in store, chores are done inside the one worker.
    require("redis-server")
    with Server() as server:
        (first,) = wait_until(lambda: chores_pids(server), "the process for chores")
        os.kill(first, signal.SIGKILL)
        assert server.healthy()
        wait_until(lambda: chores_pids(server) - {first}, "another")
        everyone = family(server)
        server.process.kill()
        wait_until(lambda: not still_running(everyone), "every process to end")
