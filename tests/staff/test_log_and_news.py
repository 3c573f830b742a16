"""The log, announcements, regions and scripts."""

import pytest

from service.inworld.scripts import script_names
from tests.staff.helpers import MISS, Announcer, duel, refusal, strike


def test_an_attack_is_one_event_with_the_attackers_roll_first(service):
    bob, susan = duel(service)
    receipt = strike(service, bob, (6, 5, 1, 2)).receipt
    [event] = service.ok("GET", "/log?limit=1")["events"]
    expected = {"receipt": receipt, "time": service.now, "system": "rptools", "kind": "attack"}
    assert event | expected | {"actor": bob.key, "target": susan.key, "hit": True} == event
    assert [(r["by"], r["sides"], r["dice"], r["bonus"], r["total"]) for r in event["rolls"]] == [
        (bob.key, 6, [6, 5], 0, 11),
        (susan.key, 6, [1, 2], 0, 3),
    ]


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_pages_of_the_log_miss_and_repeat_nothing_while_play_goes_on(service, limit):
    bob, susan = duel(service)
    bystander = service.player("Carl Jones")
    for player, faces in ((bob, (6, 6, 1, 1)), (susan, MISS), (bob, (6, 6, 1, 1))):
        strike(service, player, faces)
        bystander.do("roll")
    kinds, page = [], {"next": ""}
    while page["next"] is not None:
        page = service.ok("GET", f"/log?who=susan&limit={limit}&before={page['next']}")
        kinds += [event["kind"] for event in page["events"]]
        susan.do("roll")
    assert kinds == ["end", "defeat", *["attack"] * 3, "start", "accept", "challenge"]


@pytest.mark.parametrize("query", ["limit=0", "limit=1001", "limit=ten", "before=x", "page=2"])
def test_a_bad_log_query_names_its_field(service, query):
    reply = service.admin("GET", f"/log?{query}")
    assert reply.status == 400
    assert query.partition("=")[0] in reply.error["message"]


def test_an_announcement_goes_to_one_region_or_to_all(stored):
    mauve, teal = Announcer(stored), Announcer(stored, "Teal")
    stored.player("Bob Smith", region="Ochre")
    stored.ok("POST", "/announcements", "text=The gates [close]&region=teal")
    done = stored.ok("POST", "/announcements", {"text": "Restart\nsoon ✨"})
    assert (mauve(), teal()) == (["Restart soon ✨"], ["The gates (close)", "Restart soon ✨"])
    assert done["without_announcer"] == ["Ochre"]
    assert [event["staff"] for event in stored.events("announcement")] == ["owner", "owner"]


@pytest.mark.parametrize(
    ("body", "status"),
    [("", 400), ("text=+", 400), ("text=" + "é" * 251, 400), ("text=hi&region=Atlantis", 404)],
)
def test_a_bad_announcement_is_heard_by_nobody(service, body, status):
    news = Announcer(service)
    assert service.admin("POST", "/announcements", body).status == status
    assert news() == []


def test_regions_show_whether_an_announcer_is_on_duty(service):
    Announcer(service, "Teal")
    service.clock.advance(61)
    Announcer(service)
    regions = service.ok("GET", "/regions")["regions"]
    assert [(r["name"], r["announcer_on_duty"]) for r in regions] == [
        ("Mauve", True),
        ("Teal", False),
    ]


@pytest.mark.parametrize("name", script_names())
def test_a_script_holds_its_own_key_and_no_other(service, name):
    keys = service.keys()
    assert len(set(keys.values())) == 3
    of_a_hud = {"": ["player"], "?scope=staff": ["staff"]}
    # The titler sends no request, so it needs no key.
    others = {"announcer.lsl": {"": ["announcer"]}, "titler.lsl": {"": []}}
    for query, held in others.get(name, of_a_hud).items():
        reply = service.admin("GET", f"/scripts/{name}{query}")
        assert reply.status == 200
        assert [each for each, key in keys.items() if key in reply.text] == held
        assert "#include" not in reply.text


def test_an_unknown_script_lists_those_there_are(service):
    reply = service.admin("GET", "/scripts/hud.lsl")
    assert (reply.status, reply.error["choices"]) == (404, script_names())
    assert refusal(service.admin("GET", "/scripts/announcer.lsl?scope=staff")) == (400, "bad_value")
