"""What a region's announcer would tell everyone."""

import uuid

from tests.support.hud import key_of, signed


def listener(service, region="Mauve"):
    """A function that gives the news since it was last called."""
    key, seen = service.keys()["announcer"], None

    def news():
        nonlocal seen
        fields = {"realm": "main", "id": str(uuid.uuid4()), "time": int(service.now), "seen": seen}
        request = signed(key, key_of("Sim Owner"), fields, region=region)
        reply = service.post("/v1/announcer", *request)
        seen = reply.one("seen") or seen
        return reply.all("announce")

    news()
    return news
