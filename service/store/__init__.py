"""Every Redis key, read and write. Nothing outside this package talks to Redis."""

from redis import RedisError as StoreError

__all__ = ["StoreError"]
