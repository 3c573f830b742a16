"""Each request's deadline, which limits how long its thread may wait for Redis."""

import time
from contextvars import ContextVar

import redis

# A HUD is promised an answer in 5 s. Counted from arrival, so time in the queue is included.
HUD_SECONDS = 3.0
OTHER_SECONDS = 120.0
# A large backup may cross a slow line.
BACKUP_SECONDS = 3600.0

expires: ContextVar[float | None] = ContextVar("expires", default=None)


def time_left(at_most: float) -> float:
    """Seconds that the next wait on the store may take. Raises if the deadline has passed."""
    moment = expires.get()
    if moment is None:
        return at_most
    left = moment - time.monotonic()
    if left <= 0:
        raise redis.TimeoutError("The request's time ran out before the store answered")
    return min(left, at_most)
