"""Things break while many fights run. Leaving an Arena checks what must hold afterwards:

every acknowledged attack is in the log once and no other is, each sheet agrees with the log, and
`/v1/hud` gave no 5xx and never took over 5 s.
"""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.arena import Arena
from tests.server.clients import Hud, fetch, player_key, raw_socket
from tests.server.inspection import family, metric, private_redis, workers
from tests.support.processes import ROOT, RedisServer, Server, require


@pytest.fixture
def redis():
    with RedisServer("--include", ROOT / "deploy/redis.conf") as running:
        yield running


@pytest.fixture
def server(redis):
    with Server(redis.url, workers=2) as running:
        yield running


def test_workers_are_killed(server):
    with Arena(server) as arena:
        for _ in range(3):
            os.kill(min(workers(server)), signal.SIGKILL)
            arena.play_on(2)
        arena.until(lambda: len(workers(server)) == 2, "a new worker")


def test_redis_is_killed_and_restarted(redis, server):
    with Arena(server) as arena:
        redis.kill()
        arena.until(lambda: arena.unavailable >= 30, "the outage to be felt")
        assert fetch(server, "GET", "/healthz").status == 503
        redis.start()
    assert metric(server, "knucklebone_unavailable_total") == arena.unavailable
    assert arena.broken == 0


def test_redis_is_paused_with_hundreds_of_requests_queued(redis, server):
    crowd = [Hud(key) for key in [player_key(server)] * 300]
    for_the_log = (
        "GET /v1/realms/main/log HTTP/1.1\r\nHost: a\r\n"
        f"Authorization: Bearer {server.token}\r\n\r\n"
    )
    with Arena(server) as arena, contextlib.ExitStack() as stack:
        redis.pause()
        stack.callback(redis.resume)
        for _ in range(30):
            stack.enter_context(raw_socket(server)).sendall(for_the_log.encode())
        with ThreadPoolExecutor(len(crowd)) as pool:
            replies = list(pool.map(lambda hud: hud.send(server, "roll"), crowd))
        assert {(reply.status, reply.unavailable) for reply in replies} == {(200, True)}
        assert max(reply.seconds for reply in replies) < 5
        assert arena.unavailable


def test_gunicorn_is_reloaded(server):
    with Arena(server) as arena:
        for _ in range(2):
            old = workers(server)
            server.process.send_signal(signal.SIGHUP)
            arena.until(lambda old=old: not workers(server) & old, "the old workers to end")
            arena.play_on(2)
    assert arena.broken == arena.unavailable == 0


def test_replies_are_dropped(server):
    with Arena(server) as arena:
        arena.drop_rate = 0.5
        arena.play_on(20)
    assert arena.dropped > 100


def test_redis_runs_out_of_memory(redis, server):
    client = redis.client()
    with Arena(server) as arena:
        client.config_set("maxmemory", client.info("memory")["used_memory"] + 50_000)
        arena.until(lambda: arena.unavailable >= 50, "memory to fill")
        assert "errorstat_OOM" in client.info("errorstats")
        assert fetch(server, "GET", "/healthz").status == 503
        client.config_set("maxmemory", 0)
    assert client.info("stats")["evicted_keys"] == 0


def test_the_private_redis_is_killed_and_comes_back():
    require("redis-server")
    with Server(workers=2) as server, Arena(server) as arena:
        os.kill(private_redis(server)[1], signal.SIGKILL)
        arena.until(lambda: arena.unavailable, "the outage to be felt")


def test_the_whole_service_is_killed_and_started_on_the_same_folder():
    require("redis-server")
    with Server(workers=2) as server, Arena(server) as arena:
        for pid in family(server):
            os.kill(pid, signal.SIGKILL)
        server.restart()
    assert arena.broken
