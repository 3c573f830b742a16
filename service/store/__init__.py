"""Every Redis key, read and write. Nothing outside this package talks to Redis."""

from redis import RedisError as StoreError
from redis.exceptions import OutOfMemoryError, ResponseError

__all__ = ["StoreError", "trouble"]


def trouble(error: StoreError) -> str:
    """What is wrong with the store, in words that anyone may be shown."""
    if isinstance(error, OutOfMemoryError):
        return "is out of memory"
    return "refuses writes" if isinstance(error, ResponseError) else "does not answer"
