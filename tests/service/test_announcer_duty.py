"""Which of two announcers gets the news, at the level of the protocol."""

import pytest

from tests.support.hud import key_of, signed


class Announcer:
    def __init__(self, service, name):
        self.service, self.key, self.seen = service, key_of(name), None

    def call(self):
        form = {"realm": "main", "id": "poll", "time": int(self.service.now), "seen": self.seen}
        key = self.service.keys()["announcer"]
        request = signed(key, key_of("Sim Owner"), form, object_key=self.key)
        reply = self.service.post("/v1/announcer", *request)
        self.seen = reply.one("seen")
        return reply.all("announce")


@pytest.fixture
def pair(stored):
    """The first has fetched a line and not confirmed it, and then nobody calls for 90 s."""
    first, second = Announcer(stored, "first"), Announcer(stored, "second")
    first.call()
    second.call()
    stored.ok("POST", "/announcements", {"text": "The gates close"})
    assert first.call() == ["The gates close"]
    stored.clock.advance(90)
    return first, second


def test_an_outage_after_a_fetch_does_not_make_the_stand_in_repeat_it(stored, pair):
    first, second = pair
    assert second.call() == first.call() == []
    stored.clock.advance(200)
    assert second.call() == []


def test_news_held_by_an_announcer_that_is_gone_is_not_lost(stored, pair):
    _, second = pair
    assert second.call() == []
    stored.clock.advance(60)
    assert second.call() == ["The gates close"]
