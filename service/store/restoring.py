"""One restore at a time, so that two realms cannot both take up one backup's secrets."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import RedisError
from redis.lock import Lock

from engine.refusal import Refusal
from service import costly
from service.store.realms import Store

_LOCK = "kb:restoring"
# It is renewed for as long as the restore takes, so a crash blocks the next one for no longer.
_LOCK_SECONDS = 20.0
_RENEW_SECONDS = 4.0
_WAIT_SECONDS = 60.0


@contextmanager
def one_at_a_time(store: Store) -> Iterator[None]:
    lock = store.client.lock(_LOCK, _LOCK_SECONDS, thread_local=False)
    with costly.while_waiting.get()():
        if not lock.acquire(blocking_timeout=_WAIT_SECONDS):
            raise Refusal(
                "restore_under_way",
                "Another restore is under way on this server, so this one was not begun. "
                "Send it again when that has ended.",
            )
    ended = threading.Event()
    try:
        threading.Thread(target=_renew, args=(lock, ended), daemon=True).start()
        yield
    finally:
        ended.set()
        # It runs out by itself, and failing here would hide how the restore went.
        with suppress(RedisError):
            lock.release()


def _renew(lock: Lock, ended: threading.Event) -> None:
    while not ended.wait(_RENEW_SECONDS):
        with suppress(RedisError):
            lock.reacquire()
