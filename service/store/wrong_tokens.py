"""How many wrong admin tokens the service was sent in each hour. Nothing else of them is kept."""

from engine.rules import DAY, HOUR
from service.store.realms import Store

_KEY = "kb:wrong-tokens"
_HOURS = DAY // HOUR


def add(store: Store, now: int) -> int:
    """Returns this hour's count."""
    hour = now // HOUR
    count = int(store.client.hincrby(_KEY, hour, 1))
    if count == 1:
        store.client.expire(_KEY, DAY)
        if stale := [old for old in store.client.hkeys(_KEY) if int(old) <= hour - _HOURS]:
            store.client.hdel(_KEY, *stale)
    return count


def in_last_day(store: Store, now: int) -> int:
    counts = store.client.hgetall(_KEY).items()
    return sum(int(count) for hour, count in counts if int(hour) > now // HOUR - _HOURS)
