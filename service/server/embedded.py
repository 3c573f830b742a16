"""The store for trying things out: fakeredis in a single worker, saved to a file every second."""

import logging
import os
import threading
from typing import Any

import fakeredis
from fakeredis.model import ExpiringMembersSet, Hash, ZSet

from service.server import snapshot
from service.server.folder import DataFolder, wait_for_lock

SAVE_EVERY_SECONDS = 1.0

log = logging.getLogger("knucklebone.embedded")


class EmbeddedStore:
    """Create this in the worker. A copy in gunicorn's master would be stale after a reload."""

    def __init__(self, folder: DataFolder) -> None:
        self._file = folder.snapshot
        # On a reload the new worker starts early, so it must wait until the old one has saved.
        self._lock = wait_for_lock(folder.run / "embedded.lock")
        self._server = fakeredis.FakeServer()
        self.client = fakeredis.FakeRedis(server=self._server)
        snapshot.fill(self.client, snapshot.read(self._file))
        self._changed = threading.Event()
        self._closing = threading.Event()
        self._server.dbs[0].add_change_callback(self._changed.set)
        self._saver = threading.Thread(target=self._keep_saving, daemon=True)
        self._saver.start()

    def close(self) -> None:
        self._closing.set()
        self._saver.join()
        self.save()
        os.close(self._lock)

    def _keep_saving(self) -> None:
        while not self._closing.wait(SAVE_EVERY_SECONDS):
            self.save()

    def save(self) -> None:
        if not self._changed.is_set():
            return
        try:
            # Scripts run under this lock, so the file never holds half an action.
            with self._server.lock:
                self._changed.clear()
                database = self._server.dbs[0]
                entries = [_entry(key, database[key]) for key in list(database)]
            snapshot.write(self._file, entries)
        except Exception:
            log.exception("Cannot save the embedded store. It refuses actions until it can.")
            self._changed.set()
            self._server.connected = False
        else:
            self._server.connected = True


def _entry(key: bytes, item: Any) -> snapshot.Entry:
    value = item.value
    if isinstance(value, bytes):
        command, arguments = "SET", [value]
    elif isinstance(value, list):
        command, arguments = "RPUSH", list(value)
    elif isinstance(value, Hash):
        command, arguments = "HSET", [part for pair in value.items() for part in pair]
    elif isinstance(value, ExpiringMembersSet):
        command, arguments = "SADD", list(value)
    elif isinstance(value, ZSet):
        pairs = ((repr(score).encode(), member) for member, score in value.items())
        command, arguments = "ZADD", [part for pair in pairs for part in pair]
    else:
        raise TypeError(f"no way to save a {type(value).__name__}")
    expires_ms = None if item.expireat is None else round(item.expireat * 1000)
    return snapshot.Entry(key, command, arguments, expires_ms)
