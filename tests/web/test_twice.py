"""A console form acts once, loses nothing, and is answered truthfully."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import RedisError

from service.operations import announcements
from service.store.forms import Claim
from service.web import once
from tests.web.visitor import Visitor, duel

SHEET = "/console/main/characters/bob.jones/rptools"


def announcement(service, owner):
    service.player("Susan Smith")
    _, path, fields = owner.get("/console/main/announcements").form("Announce")
    return path, fields | {"text": "Court at eight"}


@pytest.mark.parametrize(
    ("path", "button", "typed"),
    [
        ("/announcements", "Announce", {"text": "Court at eight"}),
        ("/access", "Replace the key", {"confirm": "on"}),
        ("/access", "Make a realm", {"realm": "avalon"}),
        ("/characters", "Reset them all", {"region": "Mauve", "confirm": "on"}),
        ("/characters/bob.jones/rptools", "Reset to full health", {}),
    ],
)
def test_a_form_sent_twice_acts_once(service, owner, path, button, typed):
    duel(service)
    _, action, fields = owner.get(f"/console/main{path}").form(button)
    first = owner.post(action, fields | typed)
    logged = service.events()
    second = owner.post(action, fields | typed)
    assert service.events() == logged
    assert (second.status, second.path) == (200, first.path)
    assert "sent twice, and counted once" in second.text


def test_the_same_words_from_a_fresh_page_act_again(service, owner):
    owner.post(*announcement(service, owner))
    owner.press("Announce", {"text": "Court at eight"})
    assert len(service.events("announcement")) == 2


def test_two_copies_in_flight_act_once(stored, monkeypatch):
    owner = Visitor(stored).log_in(stored.token)
    path, fields = announcement(stored, owner)
    announce, waiting = announcements.announce, threading.Event()
    monkeypatch.setattr(once.time, "sleep", lambda _: waiting.set())

    def once_the_other_waits(*args):
        assert waiting.wait(10)
        return announce(*args)

    monkeypatch.setattr(announcements, "announce", once_the_other_waits)
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: owner.client.post(path, data=fields), range(2)))
    assert [reply.status_code for reply in replies] == [303, 303]
    assert len(stored.events("announcement")) == 1


def test_a_request_that_dies_after_its_commit_is_not_repeated(service, owner, monkeypatch):
    path, fields = announcement(service, owner)

    def die(*_):
        raise RedisError

    monkeypatch.setattr(once, "WAIT_SECONDS", 0)
    monkeypatch.setattr(Claim, "finish", die)
    assert owner.post(path, fields).status == 503
    [record] = service.redis.keys("kb:{main}:form:*")
    assert service.redis.ttl(record) > 3000
    assert "sent twice" in owner.post(path, fields).text
    assert len(service.events("announcement")) == 1


def test_a_refused_form_may_be_sent_again(service, owner):
    _, path, fields = owner.get("/console/main/announcements").form("Announce")
    assert "nobody would hear" in owner.post(path, fields | {"text": "Hear ye"}).text
    service.player("Susan Smith")
    assert "Sent to Mauve" in owner.post(path, fields | {"text": "Hear ye"}).text


def test_both_replies_to_a_double_click_show_the_one_token(service, owner):
    _, path, fields = owner.get("/console/main/access").form("Make a token")
    fields["name"] = "Mira"
    first, second = (re.search(r"main\.\w{48}", owner.post(path, fields).html)[0] for _ in "12")
    assert first == second
    assert [token["name"] for token in service.ok("GET", "/tokens", token=second)["tokens"]] == [
        "Mira"
    ]
    strings = [key for key in service.redis.scan_iter() if service.redis.type(key) == b"string"]
    assert first[5:].encode() not in b"".join(service.redis.mget(strings))
    owner.press("Revoke Mira")
    assert "since been revoked" in owner.post(path, fields).text
    assert service.admin("GET", "/tokens", token=first).status == 401


def test_saving_after_the_session_ended_loses_nothing(service, owner):
    _, bob, _ = duel(service)
    owner.get(SHEET)
    service.clock.advance(13 * 3600)
    assert "was not saved" in owner.press("Save sheet", {"sheet.level": "70"}).text
    assert "not an admin token" in owner.press("Log in", {"token": "wrong"}).text
    page = owner.press("Log in", {"token": service.token})
    assert "Nothing has been done yet" in page.text
    assert service.token not in page.html
    assert service.sheet(bob)["level"] == 1
    assert "is saved" in owner.press("Save sheet").text
    assert service.sheet(bob)["level"] == 70


def test_a_form_from_an_earlier_log_in_loses_nothing(service, owner):
    _, bob, _ = duel(service)
    _, path, fields = owner.get(SHEET).form("Save sheet")
    owner.log_in(service.token)
    assert "earlier log-in" in owner.post(path, fields | {"sheet.level": "70"}).text
    owner.press("Save sheet")
    assert service.sheet(bob)["level"] == 70


@pytest.mark.parametrize(
    ("path", "button", "typed", "first", "second"),
    [
        (SHEET, "Ban", {}, "Bob is banned.", "Bob was banned already"),
        (SHEET, "Save sheet", {"sheet.level": "9"}, "is saved", "had those values already"),
        ("/console/main/access", "Add", {"who": "bob.jones"}, "Bob is now on", "Bob was already"),
        ("/console/main/access", "Make it public", {}, "is now public", "that way already"),
    ],
)
def test_a_notice_is_true_when_a_colleague_was_first(
    service, owner, path, button, typed, first, second
):
    duel(service)
    colleague = Visitor(service).log_in(service.token)
    owner.get(path)
    colleague.get(path)
    assert first in colleague.press(button, typed).text
    text = owner.press(button, typed).text
    assert second in text
    assert first not in text


def test_a_missions_phase_is_skipped_once_by_two_colleagues(service, owner):
    gm, bob = service.player("Gail Master", "march"), service.player("Bob Jones", "march")
    gm.do("mission open The Bridge")
    bob.do("join gail")
    gm.do("begin")
    colleague = Visitor(service).log_in(service.token)
    owner.get("/console/main")
    assert "Round 2" in colleague.press("Skip phase").text
    assert "has moved on" in owner.press("Skip phase").text
    assert "Round 2" in owner.page.text


def test_a_browser_is_never_advised_to_use_curl(owner):
    reply = owner.client.get("/logout", headers={"Accept": "text/html"})
    assert (reply.status_code, "curl" in reply.text) == (405, False)
    assert "belongs to a button" in reply.text
