"""The service comes back from a bad day by itself, and says what happened."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from fakeredis import FakeRedis

from engine.rules import DAY
from tests.faults.arena import Arena
from tests.server.clients import Hud, fetch, logged, player_key, roll
from tests.server.inspection import family, metric, private_redis, still_running, workers
from tests.support.processes import RedisServer, Server, require, wait_until
from tests.support.service import Clock, Service
from tests.web.visitor import Visitor


class OnSmallDisk(Server):
    """Its data folder is an 8 MB tmpfs, in a mount namespace that ends with it."""

    def __init__(self):
        unshare = [require("unshare"), "--mount", *["--map-root-user"] * (os.geteuid() != 0)]
        mount = "mount -t tmpfs -o size=8m tmpfs"
        tried = subprocess.run([*unshare, *mount.split(), "/tmp"], capture_output=True, text=True)
        if tried.returncode:
            # Even in CI: unlike a missing program, a missing privilege cannot be installed.
            pytest.skip(f"a tmpfs cannot be mounted here: {tried.stderr.strip()}")
        super().__init__(workers=2, env={"KNUCKLEBONE_ADMIN_TOKEN": "a-token-for-a-small-disk"})
        self.data.mkdir()
        script = f'{mount} "$0" && exec "$@"'
        self.command = [*unshare, "sh", "-c", script, self.data, sys.executable, "-m", "service"]

    @property
    def filler(self):
        return Path(f"/proc/{self.process.pid}/root{self.data}/filler")


def console_page(incident_folder, seconds_later=0):
    clock = Clock(time.time() + seconds_later)
    service = Service(FakeRedis(), clock, incident_folder=incident_folder)
    return Visitor(service).log_in(service.token).page.text


def test_the_disk_fills_during_play_and_is_freed():
    require("redis-server")
    with OnSmallDisk() as server, Arena(server, duels=4) as arena:
        with contextlib.suppress(OSError):
            server.filler.write_bytes(bytes(9_000_000))
        arena.until(lambda: "No space left on device. Free some" in server.output, "the reason")
        assert fetch(server, "GET", "/healthz").status == 503
        # A new worker makes new files for its metrics.
        arena.until(lambda: arena.unavailable, "the outage to be felt")
        old = workers(server)
        server.process.send_signal(signal.SIGHUP)
        arena.until(lambda: not workers(server) & old, "new workers")
        assert metric(server, "knucklebone_requests_total", route="health", status="503") == 1
        assert fetch(server, "GET", "/healthz").status == 503
        server.filler.unlink()
        arena.until(lambda: "down because the disk was full" in server.output, "the all-clear")
        assert server.healthy()
        folder = server.filler.with_name("incidents")
        wait_until(lambda: "disk was full" in console_page(folder), "the console's notice")
        assert "SIGBUS" not in server.output


def test_a_full_disk_fails_the_health_check_before_any_click_and_after_a_lost_keeper():
    require("redis-server")
    with OnSmallDisk() as server:
        with contextlib.suppress(OSError):
            server.filler.write_bytes(bytes(9_000_000))
        health = fetch(server, "GET", "/healthz")
        assert (health.status, "disk is full" in health.text) == (503, True)
        os.kill(private_redis(server)[0], signal.SIGKILL)
        wait_until(lambda: "No space left on device. Free some" in server.output, "the reason")
        assert not [each for each in family(server).values() if "keeper.py" in each]
        server.filler.unlink()
        wait_until(lambda: "down because the disk was full" in server.output, "the all-clear")
        assert roll(server)
        assert server.healthy()
        assert server.output.count("keeper ended") == 1


@pytest.mark.parametrize(
    ("kept", "zeros"),
    [(0, 70_000), (1, 0), (900, 4096)],
    ids=["only zeros", "one byte", "half, then zeros"],
)
def test_it_starts_when_a_power_cut_left_part_of_a_write(kept, zeros):
    require("redis-server")
    with Server() as server:
        hud = Hud(player_key(server))
        assert hud.send(server, "roll d20 kept").line("say")
        assert hud.send(server, "roll d20 dropped").line("say")
        server.stop()
        (file,) = server.data.glob("redis/appendonlydir/*.incr.aof")
        whole = file.read_bytes()
        last_write = whole.rindex(b"*1\r\n$5\r\nMULTI", 0, whole.index(b"dropped"))
        file.write_bytes(whole[: last_write + kept] + bytes(zeros))
        server.start()
        wait_until(lambda: "Note: Redis's file ended in the middle" in server.output, "the note")
        (event,) = logged(server)
        assert "kept" in event["text"]


def test_a_lost_keeper_is_replaced_and_a_file_that_was_cut_short_is_reported():
    require("redis-server")
    with Server() as server:
        old = private_redis(server)
        os.kill(old[0], signal.SIGKILL)
        wait_until(lambda: not still_running(old) and server.healthy(), "a new keeper")
        hud = Hud(player_key(server))
        for label in ("kept", "dropped"):
            assert hud.send(server, f"roll d20 {label}").line("say")
        server.stop()
        assert "in the middle of an action" not in server.output
        assert "in the middle of an action" not in console_page(server.data / "incidents")
        (file,) = server.data.glob("redis/appendonlydir/*.incr.aof")
        os.truncate(file, file.read_bytes().rindex(b"dropped"))
        server.start()
        wait_until(lambda: "Note: Redis's file ended in the middle" in server.output, "the note")
        (event,) = logged(server)
        assert "kept" in event["text"]
        assert "in the middle of an action" in console_page(server.data / "incidents")
        assert "in the middle of an action" not in console_page(server.data / "incidents", 4 * DAY)


def test_a_redis_without_info_will_do():
    with RedisServer("--rename-command", "INFO", "") as redis, Server(redis.url) as server:
        assert roll(server)
        assert "does not allow INFO" in server.output


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [("maxmemory", 1, "out of memory"), ("min-replicas-to-write", 1, "refuses writes")],
)
def test_health_fails_while_redis_answers_but_stores_nothing(real_redis, setting, value, cause):
    service = Service(real_redis)
    bob = service.player("Bob Smith")
    keys = set(real_redis.keys())
    assert service.send("GET", "/healthz")[0] == 200
    assert set(real_redis.keys()) == keys
    real_redis.config_set(setting, value)
    try:
        assert bob("roll").denied == "unavailable"
        status, body, _ = service.send("GET", "/healthz")
        assert cause in service.admin("POST", "/characters/bob/ban").error["message"]
    finally:
        real_redis.config_set(setting, 0)
    assert status == 503
    assert cause in body.decode()
    assert service.send("GET", "/healthz")[0] == 200
