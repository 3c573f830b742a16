"""The daily backups in the data folder."""

import gzip
import json
import stat
import threading

import pytest

from engine.rules import DAY
from service.operations.backups import dailies
from service.realm import day_of, new_realm
from service.server import daily_backups
from tests.staff.helpers import backup_of, refusal, restore
from tests.support.processes import Server, wait_until
from tests.support.service import RemoteService, Service
from tests.web.visitor import Visitor


@pytest.fixture
def host(service, tmp_path, monkeypatch):
    monkeypatch.setattr(daily_backups, "_warned", {})
    host = Service(service.redis, backup_folder=tmp_path / "backups")
    host.folder = tmp_path / "backups"
    host.clock.now = host.now // DAY * DAY + 12 * 3600
    host.player("Bob Smith").do("roll")
    return host


def chore(host, days_later=0):
    """The days of which backups are kept afterwards, counted from today."""
    host.clock.now += days_later * DAY
    daily_backups.take_those_due(host.referee, host.folder, threading.Event())
    listed = host.ok("GET", "/backup/daily")["backups"]
    return [each["taken"] // DAY - host.now // DAY for each in listed]


def test_one_is_taken_each_day_and_three_are_kept_even_through_an_outage(host):
    assert chore(host) == chore(host) == [0]
    assert [chore(host, 1) for _ in range(3)] == [[0, -1], [0, -1, -2], [0, -1, -2]]
    assert chore(host, 30) == [0, -30, -31]


def test_one_that_a_wrong_clock_dated_next_year_does_not_keep_its_place(host):
    chore(host, 365)
    assert chore(host, -365) == [365, 0]
    assert [chore(host, 1) for _ in range(2)] == [[364, 0, -1], [0, -1, -2]]


def test_a_clock_that_is_far_behind_costs_only_the_oldest(host):
    assert [chore(host, 1) for _ in range(3)][-1] == [0, -1, -2]
    assert chore(host, -365) == [365, 364, 0]


def test_they_are_private_and_compressed_and_restore_as_they_are(host):
    host.referee.store.create_realm(new_realm("table", int(host.now) + 600), 600)
    host.referee.run("table", lambda action: action.note("roll", "Someone rolled."))
    host.referee.store.create_realm(new_realm("unused"))
    chore(host)
    [file] = [path for path in host.folder.rglob("*") if path.is_file()]
    assert (file.parent.name, stat.S_IMODE(file.stat().st_mode)) == ("main", 0o600)
    assert json.loads(gzip.decompress(file.read_bytes())) == backup_of(host)

    host.player("Late Comer")
    saved = host.admin("GET", f"/backup?daily={day_of(host.now)}").data
    assert saved == file.read_bytes()
    assert host.ok("PUT", "/backup?replace=true", saved)["avatars"] == 1
    assert refusal(host.admin("PUT", "/backup?replace=true", saved[:-9])) == (400, "bad_backup")
    assert refusal(host.admin("GET", "/backup?daily=2001-01-01")) == (404, "unknown_backup")


@pytest.mark.parametrize("free", [[10**6], [10**12, 10**6]], ids=["at the start", "midway"])
def test_with_little_room_it_is_skipped_with_one_warning(host, monkeypatch, caplog, free):
    chore(host)
    answers = iter(free)
    monkeypatch.setattr(dailies, "free_bytes", lambda _: next(answers, free[-1]))
    assert chore(host, 1) == chore(host) == [-1]
    assert caplog.text.count("The daily backup of main is skipped") == 1
    assert len(list((host.folder / "main").iterdir())) == 1
    assert "has 1 MB free" in Visitor(host).log_in(host.token).get("/console/main/backup").text


def test_erasure_says_when_the_last_copy_goes_and_it_does_go(host, monkeypatch):
    host.player("Dana Reed")
    chore(host)
    midnight = host.now - 12 * 3600
    assert host.ok("DELETE", "/characters/dana.reed")["copies_expire"] == midnight + 3 * DAY + 3600
    # With no new ones to push it out.
    monkeypatch.setattr(dailies, "free_bytes", lambda _: 0)
    assert [chore(host, 1) for _ in range(3)] == [[-1], [-2], []]

    restore(host, backup_of(host))
    erased = host.ok("DELETE", "/characters/bob.smith")
    assert erased["copies_expire"] == host.now + 7 * DAY
    assert "from before the last restore" in erased["notes"][1]


def test_the_console_lists_them_for_a_full_token_and_restores_one(host):
    chore(host)
    host.player("Late Comer")
    owner = Visitor(host).log_in(host.token)
    assert "do not survive losing" in owner.get("/console/main/backup").text
    owner.press("Restore…")
    assert "Restored, with 1 avatar" in owner.press("Restore").text
    token = host.ok("POST", "/tokens", "name=Greta&role=staff")["token"]
    for path in ("/backup/daily", f"/backup?daily={day_of(host.now)}"):
        assert host.admin("GET", path, token=token).status == 403


def test_a_real_server_takes_one_unasked():
    with Server(embedded=True) as server:
        remote = RemoteService(server.url, server.token)
        remote.player("Bob Smith").do("roll")
        server.stop()
        server.start()
        wait_until(lambda: remote.ok("GET", "/backup/daily")["backups"], "the daily backup")
