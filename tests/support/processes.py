"""Real processes for tests: Redis and the service itself, on loopback and free ports."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

ROOT = Path(__file__).resolve().parents[2]
# Seconds to wait for a process. It is generous because parallel tests share the CPU.
PATIENCE = 60


def require(program):
    """The path of a program. Without it the test is skipped, except in CI, where it fails."""
    if path := shutil.which(program):
        return path
    reason = f"{program} is not installed"
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI may not skip tests", pytrace=False)
    pytest.skip(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, patience=PATIENCE):
    """Poll until `condition()` is true, and return its value. A lost connection counts as false."""
    give_up = time.monotonic() + patience
    while time.monotonic() < give_up:
        with contextlib.suppress(OSError, redis.ConnectionError, redis.TimeoutError):
            if value := condition():
                return value
        time.sleep(0.03)
    raise AssertionError(f"gave up waiting for {what}")


def host_environment(**settings):
    """This machine's environment, without any settings meant for a developer's own service."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name != "REDIS_URL" and not name.startswith("KNUCKLEBONE_")
    }
    return kept | settings


class Process:
    """A program in its own process group, with a scratch folder and its output kept."""

    def __init__(self):
        # Not pytest's tmp_path, which can be too long for a Unix socket.
        self.folder = Path(tempfile.mkdtemp(prefix="kb-"))
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.kill()
            shutil.rmtree(self.folder, ignore_errors=True)

    def launch(self, command, ready, **options):
        with (self.folder / "output").open("ab") as output:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **options,
            )

        def started():
            assert self.process.poll() is None, f"{command[0]} ended at start:\n{self.output}"
            return ready()

        wait_until(started, f"{command[0]} to start")

    @property
    def output(self):
        """All that it has printed, over every start."""
        return (self.folder / "output").read_text(errors="replace")

    def stop(self, how=signal.SIGTERM):
        """Ask it to end, and return its exit status."""
        if self.process is None:
            return None
        self.process.send_signal(how)
        self.process.send_signal(signal.SIGCONT)
        return self.process.wait(PATIENCE)

    def kill(self):
        """kill -9 for it and everything in its group."""
        if self.process is not None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def restart(self):
        """kill -9, then start again on the same port and files."""
        self.kill()
        self.start()


class RedisServer(Process):
    """`with RedisServer() as r:` gives `r.url`. Extra arguments go to redis-server.

    With `durable=True` it syncs each write to disk, so data outlives `kill()` and `restart()`.
    """

    def __init__(self, *arguments, durable=False):
        self.program = require("redis-server")
        super().__init__()
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        syncing = ["--appendonly", "yes", "--appendfsync", "always"] if durable else []
        self.arguments = [*syncing, *arguments]

    def client(self):
        return redis.Redis.from_url(self.url, socket_timeout=10, retry=Retry(NoBackoff(), 0))

    def start(self):
        place = ["--bind", "127.0.0.1", "--port", self.port, "--dir", self.folder, "--save", ""]
        with self.client() as client:
            self.launch([self.program, *place, *self.arguments], client.ping)

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)


class Server(Process):
    """`with Server() as s:` runs `python -m service serve` and gives `s.url` and `s.token`.

    The store is the Redis at `redis_url` if given; else the embedded one with `embedded=True`;
    else what a user would get: a private Redis where one is installed.
    """

    def __init__(
        self, redis_url=None, *, workers=1, env=None, data=None, embedded=False, command=None
    ):
        super().__init__()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data = Path(data) if data else self.folder / "data"
        self.workers = workers
        self.command = command or [sys.executable, "-m", "service"]
        self.directory = self.folder if command else ROOT
        self.env = host_environment(**(env or {}))
        if redis_url:
            self.env["REDIS_URL"] = redis_url
        if embedded:
            self.env["PATH"] = str(self.folder)

    @property
    def token(self):
        given = self.env.get("KNUCKLEBONE_ADMIN_TOKEN")
        return given or (self.data / "admin-token").read_text().strip()

    def healthy(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.url}/healthz", timeout=10) as reply:
            return reply.status == 200

    def start(self, ready=None):
        options = ["--port", self.port, "--data", self.data, "--workers", self.workers]
        command = [*self.command, "serve", *options]
        self.launch(command, ready or self.healthy, env=self.env, cwd=self.directory)
