"""The process that does the chores, and the master's side of keeping it running."""

import contextlib
import gc
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gunicorn.arbiter import Arbiter

import service
from service.monitoring import logs
from service.server import chores
from service.server.clients import connect
from service.server.cluster import connect_cluster
from service.server.folder import DataFolder, wait_for_lock
from service.settings import read_settings

# The workers get the processor first, and a process that keeps dying cannot take it over.
START_AFTER_SECONDS = 2.0
_WATCH_SECONDS = 0.2

log = logging.getLogger("knucklebone.chores")


class ChoresProcess:
    """Call `tend` often. It starts the process, and starts it again whenever it has ended."""

    def __init__(self, folder: DataFolder, redis_url: str) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(folder.path), str(os.getpid())]
        # The same copy of the code as the master's, wherever the service was started from.
        search = [str(Path(service.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
        self._variables = {
            "REDIS_URL": redis_url,
            "PYTHONPATH": os.pathsep.join(filter(None, search)),
        }
        self._process: subprocess.Popen[bytes] | None = None
        self._due = time.monotonic() + START_AFTER_SECONDS

    def tend(self) -> None:
        if self._process and self._process.poll() is not None:
            log.warning("The process for chores ended, and will be started again")
            self._process, self._due = None, time.monotonic() + START_AFTER_SECONDS
        if self._process is None and time.monotonic() >= self._due:
            try:
                # In its own session, so that Ctrl-C and a reload reach it only through us.
                self._process = subprocess.Popen(
                    self._command,
                    stdin=subprocess.DEVNULL,
                    env=os.environ | self._variables,
                    start_new_session=True,
                )
            except OSError as error:
                log.warning("The process for chores cannot be started: %s", error)

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(chores.FINISH_SECONDS + 1)
            self._process.kill()
            self._process.wait()


class Master(Arbiter):  # type: ignore[misc]
    """gunicorn's master, which looks after our other processes whenever it does its workers."""

    def __init__(self, application: Any, tenders: list[Callable[[], None]]) -> None:
        super().__init__(application)
        self._tenders = tenders

    def manage_workers(self) -> None:
        super().manage_workers()
        for tend in self._tenders:
            tend()


def _work(folder: DataFolder, master: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings = read_settings(os.environ)
    logs.configure(settings)
    # A killed service's process may still be finishing.
    wait_for_lock(folder.run / "chores.lock")
    urls = settings.redis_urls
    client = connect_cluster(urls) if settings.redis_cluster else connect(urls[0])
    with chores.running(settings, client, folder):
        # A master that is killed with kill -9 cannot say so.
        while os.getppid() == master:
            time.sleep(_WATCH_SECONDS)


if __name__ == "__main__":
    os.nice(5)
    gc.freeze()
    _work(DataFolder(Path(sys.argv[1])), int(sys.argv[2]))
