"""Requests that want the same fight take turns, so that they do not keep undoing each other's work.

This only saves effort. A commit is checked all the same, so a request that has waited too long goes
ahead, and so do those on other machines.
"""

import contextlib
import fcntl
import os
import threading
import time
import zlib
from pathlib import Path
from weakref import WeakValueDictionary

_POLL_SECONDS = 0.002

# Threads queue for one of these locks. The one in front then locks a byte of the workers' file.
_locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
_finding = threading.Lock()
_shared_file: int | None = None


def share_through(path: Path) -> None:
    """Call before the workers start, so that they take turns with one another too."""
    global _shared_file
    _shared_file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


class Place:
    """One request's place in a queue. It has at most one, so no two can wait for each other."""

    _queue = ""
    _lock: "threading.RLock | None" = None
    _byte: int | None = None
    _gave_up = False

    def take_if_free(self, queue: str) -> bool:
        """Whether the request may go ahead. This is every click's path, so it asks no file."""
        return queue == self._queue or self._gave_up or self._take(queue, 0)

    def wait(self, queue: str, until: float) -> bool:
        """Wait to be first on this machine. False if that brought the request no further."""
        if self._gave_up or (queue == self._queue and self._byte is not None):
            return False
        if queue != self._queue and not self._take(queue, max(until - time.monotonic(), 0)):
            self._gave_up = True
            return False
        byte = zlib.crc32(queue.encode())
        while not _lock_byte(byte, fcntl.LOCK_EX | fcntl.LOCK_NB):
            if time.monotonic() > until:
                self._gave_up = True
                return False
            time.sleep(_POLL_SECONDS)
        self._byte = byte
        return True

    def _take(self, queue: str, seconds: float) -> bool:
        self.leave()
        with _finding:
            lock = _locks.setdefault(queue, threading.RLock())
        if lock.acquire(timeout=seconds):
            self._queue, self._lock = queue, lock
        return self._lock is not None

    def leave(self) -> None:
        if self._byte is not None:
            _lock_byte(self._byte, fcntl.LOCK_UN)
        if self._lock:
            self._lock.release()
        self._queue, self._lock, self._byte = "", None, None


def _lock_byte(byte: int, how: int) -> bool:
    with contextlib.suppress(BlockingIOError, PermissionError):
        if _shared_file is not None:
            fcntl.lockf(_shared_file, how, 1, byte)
        return True
    return False
