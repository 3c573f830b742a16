"""Slips that are easy to make with curl change nothing, and say what to do."""

from tests.staff.helpers import duel, everything_stored, strike

SLIPS = [
    ("POST", "/undo", "who=", "who: is empty"),
    ("POST", "/undo", "receipt=", "receipt: is empty"),
    ("DELETE", "/rules/rptools?setting=", None, "setting: is empty"),
    ("POST", "/reset", "region=+&system=rptools&confirm=true", "region: is empty"),
    ("PATCH", "/settings", "staff=bob.smith&staff=susan", "staff: is given twice"),
    ("POST", "/characters/susan/reset?system=vos&system=rptools", None, "system: is given twice"),
    ("POST", "/announcements", "text=Ale & songs", "--data-urlencode"),
    ("POST", "/announcements", "text=100%be there", "--data-urlencode"),
    ("POST", "/characters/susan/rptools", "level=3", "takes GET or PATCH, not POST"),
    ("GET", "/characters/susan/reset", None, "-X POST"),
    ("GET", "/v1/characters", None, "/v1/realms/main/"),
    ("PUT", "/backup", "main.json", "-T FILE"),
]


def test_a_slip_is_named_and_changes_nothing(service):
    service.ok("PATCH", "/rules/rptools", "rest_seconds=60")
    strike(service, duel(service)[0])
    before = everything_stored(service.redis)
    for method, path, body, words in SLIPS:
        reply = service.admin(method, path, body)
        assert 400 <= reply.status < 500, path
        assert words in reply.error["message"]
    assert everything_stored(service.redis) == before
