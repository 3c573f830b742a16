"""A Redis of the service's own: it uses a Unix socket and the data folder, and stops at exit."""

import contextlib
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import redis

from service.server import keeper, snapshot
from service.server.clients import connect
from service.server.folder import WIND_DOWN_SECONDS, DataFolder, rename_durably, wait_for_lock
from service.server.redis_output import RedisOutput
from service.settings import StartupError

LONGEST_SOCKET_PATH = 100
_TRIM_BYTES = 64 * 1024
OPTIONS = {
    "port": "0",
    "unixsocketperm": "600",
    "appendonly": "yes",
    "appendfsync": "always",
    "save": "",
    "maxmemory-policy": "noeviction",
    # Otherwise clicks would wait while the copy kept from before a restore is freed.
    "lazyfree-lazy-expire": "yes",
}

log = logging.getLogger("knucklebone.redis")


def find_redis() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


def take_over(program: str, folder: DataFolder) -> bool:
    """Move what the embedded store saved into Redis's files. Says whether there was anything."""
    if folder.written_by_redis() or not folder.snapshot.exists():
        return False
    entries = snapshot.read(folder.snapshot)
    # Build in a temporary folder and rename it last, so an interrupted move can start again.
    staging = folder.path / "redis.new"
    shutil.rmtree(staging, ignore_errors=True)
    with PrivateRedis(program, folder, staging) as server, connect(server.url) as client:
        snapshot.fill(client, entries)
    rename_durably(staging, folder.redis)
    rename_durably(folder.snapshot, folder.snapshot.with_suffix(".taken-over"))
    return True


def _trim_unwritten_end(files: Path) -> bool:
    """Remove what a power cut may leave at the end of Redis's log, and Redis refuses to load.

    That is zeros in place of a write that never reached the disk, or just a command's first byte.
    A whole command ends in a line feed, so none is touched. Says whether there was anything.
    """
    logs = list(files.glob("appendonlydir/appendonly.aof.*.incr.aof"))
    if not logs:
        return False
    with max(logs, key=lambda path: int(path.name.split(".")[2])).open("r+b") as file:
        size = end = file.seek(0, os.SEEK_END)
        while end:
            start = file.seek(max(end - _TRIM_BYTES, 0))
            end = start + len(file.read(end - start).rstrip(b"\0*"))
            if end > start:
                break
        if end < size:
            file.truncate(end)
    return end < size


class PrivateRedis:
    def __init__(self, program: str, folder: DataFolder, files: Path) -> None:
        self._program = str(Path(program).absolute())
        self._files = files
        self._lock_file = folder.run / "redis.lock"
        self._log = folder.path / "redis.log"
        self._incident_folder = folder.incidents
        self._socket = folder.run / "redis.sock"
        self._awaits_keeper = False
        self._scratch: Path | None = None
        if len(bytes(self._socket)) > LONGEST_SOCKET_PATH:
            self._scratch = Path(tempfile.mkdtemp(prefix="knucklebone-"))
            self._socket = self._scratch / "redis.sock"
        self.url = f"unix://{quote(str(self._socket))}"

    def __enter__(self) -> "PrivateRedis":
        self._files.mkdir(mode=0o700, exist_ok=True)
        lock = self._claim()
        self.output = RedisOutput(self._log, self._incident_folder)
        if _trim_unwritten_end(self._files):
            self.output.note_cut_short()
        self._start_keeper(lock)
        try:
            self._wait_until_loaded()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._keeper.stdin:
            self._keeper.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._keeper.wait(WIND_DOWN_SECONDS)
        self._kill()
        self.output.close()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def tend(self) -> None:
        """Call often. It logs what has befallen Redis, and replaces a keeper that has ended."""
        self.output.read(explain=True)
        if self._keeper.poll() is not None:
            if not self._awaits_keeper:
                log.warning("Redis's keeper ended, so both will be started again")
                self._kill()
            self._awaits_keeper = True
            # The new keeper would start Redis at once, and it would seem that play goes on.
            if problem := keeper.write_problem(str(self._files)):
                self.output.note_no_room(problem)
                return
            try:
                self._start_keeper(self._claim())
                self._awaits_keeper = False
            except (OSError, StartupError) as error:
                log.error("Redis cannot be started yet: %s", error)

    def _start_keeper(self, lock: int) -> None:
        options = OPTIONS | {"dir": str(self._files), "unixsocket": str(self._socket)}
        command = [word for name, value in options.items() for word in (f"--{name}", value)]
        script = [sys.executable, "-I", "-S", keeper.__file__, str(lock), str(self._files)]
        try:
            # In its own session, so that Ctrl-C leaves it running while the workers finish.
            self._keeper = subprocess.Popen(
                [*script, self._program, *command],
                stdin=subprocess.PIPE,
                stdout=self.output.pipe,
                stderr=subprocess.STDOUT,
                pass_fds=[lock],
                start_new_session=True,
            )
        finally:
            os.close(lock)

    def _kill(self) -> None:
        """In case Redis hangs, or its keeper was killed. Every write is on disk already."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._keeper.pid, signal.SIGKILL)

    def _claim(self) -> int:
        """Take the lock that Redis holds while it runs, so that two never share the files."""
        try:
            lock = wait_for_lock(self._lock_file, patience=0)
        except StartupError:
            # An earlier service left its Redis running. Stop it at the address in the lock file.
            with contextlib.suppress(redis.RedisError, ValueError):
                connect(self._lock_file.read_text()).shutdown()
            lock = wait_for_lock(self._lock_file)
        os.ftruncate(lock, 0)
        with contextlib.suppress(OSError):  # The disk may be full.
            os.write(lock, self.url.encode())
        return lock

    def _wait_until_loaded(self) -> None:
        with connect(self.url) as client:
            while True:
                with contextlib.suppress(redis.ConnectionError):
                    client.ping()
                    self.output.read()
                    return
                self.output.read()
                if self.output.has_ended or self._keeper.poll() is not None:
                    last_words = "\n".join(self.output.last_lines)
                    raise StartupError(
                        f"{self._program} did not start. The end of {self._log}:\n{last_words}"
                    )
                time.sleep(0.02)
