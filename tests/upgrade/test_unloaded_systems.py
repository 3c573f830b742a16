"""Data of a system that is not loaded."""

import json
from contextlib import contextmanager

import fakeredis
import pytest

from service import catalogue
from service.store import held
from tests.staff.helpers import Announcer, backup_of, refusal, restore, traces
from tests.support.hud import key_of
from tests.support.service import Service
from tests.upgrade.released import SYSTEM_NAMES, documents, load_redis_keys, play_on, worn
from tests.web.visitor import Visitor


@contextmanager
def without(name):
    registry = catalogue.built_in()
    whole = dict(registry)
    del registry[name]
    try:
        yield
    finally:
        registry.clear()
        registry.update(whole)


@pytest.fixture
def played(service):
    load_redis_keys(service.redis)
    return service


def data_of(service, system):
    names = [f"characters:{system}", f"ledgers:{system}"]
    found = [
        json.loads(raw) for name in names for _, raw in sorted(documents(service, name).items())
    ]
    fights = map(json.loads, documents(service, "fights").values())
    return found + [fight for fight in fights if fight["system"] == system]


def empty_service():
    return Service(fakeredis.FakeRedis(server=fakeredis.FakeServer()))


@pytest.mark.parametrize("system", SYSTEM_NAMES)
def test_it_moves_to_another_server_whole_and_plays_when_it_is_back(played, system):
    other, before = empty_service(), data_of(played, system)
    with without(system):
        notes = restore(other, backup_of(played), query="").json["notes"]
        assert any(f"The system {system} is not loaded" in note for note in notes)
        assert data_of(other, system) == before
        assert restore(other, backup_of(empty_service())).status == 200
        assert data_of(other, system) == []
        other.ok("POST", "/backup/take-back")
        assert data_of(other, system) == before
    play_on(other, system)


def test_staff_are_told_why_its_fights_and_actions_are_out_of_reach(played):
    fight = played.ok("GET", "/fights?system=rptools")["fights"][0]["id"]
    with without("rptools"):
        assert len(played.ok("GET", "/fights")["fights"]) == 3
        assert "rptools, is not loaded" in played.admin("GET", f"/fights/{fight}").error["message"]
        assert played.ok("GET", f"/log?fight={fight}")["events"]
        assert refusal(played.admin("POST", "/undo")) == (409, "cannot_undo")
        assert len(played.ok("GET", "/rules")["sections"]) == len(catalogue.built_in()) + 1
    played.ok("POST", "/undo")


@pytest.mark.parametrize("system", SYSTEM_NAMES)
@pytest.mark.parametrize("name", ["Bob Smith", "Carl Jones", "Greta Master"])
def test_erasure_reaches_it_and_the_others_play_when_it_is_back(played, system, name):
    assert restore(played, backup_of(played)).status == 200
    with without(system):
        played.ok("DELETE", f"/characters/{key_of(name)}")
    # The restore left the earlier news behind, which nobody reads and which expires in minutes.
    found = traces(played, f"{key_of(name)}|{name.split()[0]}")
    assert [key for key in found if ":news:" not in key] == []
    worn(played, "Susan Resident", system).do("status")
    for path in ("/fights", "/characters", "/rpcss/lines"):
        played.ok("GET", path)
    assert restore(played, backup_of(played)).status == 200


@pytest.mark.parametrize("older_than_the_list", [False, True])
def test_a_system_that_the_first_release_lacked_is_found(service, monkeypatch, older_than_the_list):
    monkeypatch.setattr(held, "UNLISTED", ())
    if older_than_the_list:
        load_redis_keys(service.redis)
    service.player("Bob Smith", "vos")
    before = data_of(service, "vos")
    with without("vos"):
        saved = backup_of(service)
        assert saved["characters"]["vos"]
        assert refusal(restore(service, saved, query="")) == (409, "not_empty")
        assert restore(service, saved).status == 200
        assert data_of(service, "vos") == before
        assert backup_of(service)["characters"]["vos"] == saved["characters"]["vos"]
        service.ok("DELETE", "/backup/replaced")
    assert service.redis.keys("*replaced*") == []


@pytest.mark.parametrize("system", SYSTEM_NAMES)
def test_no_page_route_or_announcer_call_fails_over_it(played, system):
    played.edit_realm(rules={system: {"anything": 1}})
    fight = played.ok("GET", f"/fights?system={system}")["fights"][0]["id"]
    receipt = [event for event in played.events() if event["system"] == system][-1]["receipt"]
    owner = Visitor(played).log_in(played.token)
    with without(system):
        assert f"The system {system} is not loaded" in owner.get("/console/main").text
        pages = ["log", f"log?fight={fight}", "characters", "rules/common", "backup"]
        assert {owner.get(f"/console/main/{page}").status for page in pages} == {200}
        for link in owner.get("/console/main/log").links:
            assert not link.startswith("/") or owner.get(link).status < 500, link
        for path in (
            "/log",
            "/log?who=bob.smith",
            "/characters",
            "/characters/bob.smith",
            "/rules",
        ):
            played.ok("GET", path)
        announcer = Announcer(played)
        played.ok("POST", "/announcements", {"text": "Dusk falls."})
        assert "Dusk falls." in announcer()[-1]
        other = next(name for name in SYSTEM_NAMES if name != system)
        assert "is genuine" in worn(played, "Bob Smith", other).do(f"verify {receipt}").told
