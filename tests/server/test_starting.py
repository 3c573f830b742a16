"""Starting and stopping the real command."""

import os
import signal
import stat

import pytest

from tests.server.clients import fetch, logged, player_key, roll
from tests.server.inspection import family, private_redis, refusal, still_running
from tests.support.processes import RedisServer, Server, require, wait_until


@pytest.fixture(scope="module")
def server():
    with Server(embedded=True, workers=3) as running:
        yield running


def test_the_banner_says_where_things_are_and_what_comes_next(server):
    for fact in (server.url, "embedded", "install redis", f"{server.data}/admin-token", "/setup"):
        assert fact in server.output
    assert f"{server.url}/v1/realms/main/scripts/rp_tools_dice.lsl" in server.output
    assert server.token not in server.output


def test_the_token_is_long_and_private(server):
    assert len(server.token) >= 32
    assert stat.S_IMODE((server.data / "admin-token").stat().st_mode) == 0o600
    assert stat.S_IMODE(server.data.stat().st_mode) == 0o700


def test_the_embedded_store_runs_one_worker_whatever_is_asked(server):
    assert len(family(server)) == 2


def test_a_second_service_is_refused_the_folder(server):
    assert f"Another Knucklebone (process {server.process.pid})" in refusal(server)
    assert server.healthy()


def test_a_busy_port_is_named(server, tmp_path):
    said = refusal(server, "--data", tmp_path, "--port", server.port)
    assert f"port {server.port}: another program" in said


def test_a_malformed_setting_stops_it_before_anything_is_made(server, tmp_path):
    said = refusal(server, "--data", tmp_path / "new", KNUCKLEBONE_PUBLIC_URL="example.org")
    assert "KNUCKLEBONE_PUBLIC_URL" in said
    assert not (tmp_path / "new").exists()


def test_a_folder_that_cannot_be_made_is_named(server):
    impossible = server.data / "admin-token" / "data"
    assert f"data folder {impossible}" in refusal(server, "--data", impossible)


@pytest.mark.parametrize("ending", ["ctrl-c", "sigterm", "kill -9 of the master alone"])
def test_no_process_is_left_behind(ending):
    require("redis-server")
    with Server(workers=2) as server:
        # The process for chores joins them after two seconds.
        wait_until(lambda: len(family(server)) >= 5, "master, two workers, keeper and Redis")
        started = family(server)
        if ending == "ctrl-c":
            os.killpg(server.process.pid, signal.SIGINT)
            assert server.process.wait(30) == 0
        elif ending == "sigterm":
            assert server.stop() == 0
        else:
            server.stop(signal.SIGKILL)
            wait_until(lambda: not still_running(started), "the rest to notice")
        assert not still_running(started)
        assert "Traceback" not in server.output


def test_a_redis_that_outlived_its_service_is_replaced():
    require("redis-server")
    with Server() as server:
        roll(server)
        keeper, orphan = private_redis(server)
        os.kill(keeper, signal.SIGKILL)
        server.restart()
        assert not still_running([orphan])
        assert len(logged(server)) == 1


def test_it_starts_while_its_redis_is_down_and_recovers():
    with RedisServer() as redis:
        redis.kill()
        server = Server(redis.url, env={"KNUCKLEBONE_ADMIN_TOKEN": "a-token-of-my-own-choosing"})
        server.healthy = lambda: fetch(server, "GET", "/healthz").status == 503
        with server:
            assert "does not answer" in server.output
            assert not (server.data / "admin-token").exists()
            redis.start()
            assert player_key(server)


def test_a_redis_that_can_never_work_stops_start_up(server, tmp_path):
    with RedisServer("--user", "kb", "on", ">hunter2", "~*", "+@all") as redis:
        url = redis.url.replace("//", "//kb:hunter2@")
        for changes, cause in [
            ({"REDIS_URL": url.replace("hunter2", "hunter3")}, "password in REDIS_URL"),
            ({"REDIS_URL": url + "99"}, "DB index"),
            ({"REDIS_URL": url + "?colour=red"}, "REDIS_URL has an option"),
            ({"REDIS_URL": url, "KNUCKLEBONE_REDIS_CLUSTER": "on"}, "CLUSTER=off"),
        ]:
            said = refusal(server, "--data", tmp_path, **changes)
            assert cause in said
            assert "hunter" not in said
