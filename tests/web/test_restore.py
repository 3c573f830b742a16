"""Restoring from the console."""

import io
import json

import pytest

from tests.staff.helpers import backup_of, traces
from tests.staff.test_backup import fresh_service
from tests.web.visitor import Visitor, duel


@pytest.fixture
def old():
    service = fresh_service()
    duel(service)
    return service


def upload(visitor, document):
    data = document if isinstance(document, bytes) else json.dumps(document).encode()
    visitor.get("/console/main/backup")
    return visitor.press("Preview the restore", {"file": (io.BytesIO(data), "backup.json")})


def test_a_restore_is_shown_first_done_once_and_taken_back(service, owner, old):
    service.player("Test Hud")
    keys = service.keys()
    page = upload(owner, backup_of(old))
    assert "of another realm called main" in page.text
    assert "Avatars 2 1" in page.text
    assert "Choose which HUD keys" in owner.press("Restore", {"keys": ""}).text
    _, path, fields = page.form("Restore")
    for said in ("Restored, with 2 avatars", "counted once"):
        text = owner.post(path, fields | {"keys": "backup"}).text
        assert said in text
        assert "The backup's HUD keys now hold" in text
    assert service.keys() == old.keys()
    _, path, fields = owner.press("Take the restore back…").form("Take it back")
    for said in ("The restore is taken back", "counted once"):
        assert said in owner.post(path, fields).text
    assert service.keys() == keys
    assert [event["kind"] for event in service.events()].count("restore") == 1


def test_a_colleagues_upload_is_never_restored_in_place_of_ones_own(service, owner, old):
    service.player("Test Hud")
    upload(owner, backup_of(service))
    upload(Visitor(service).log_in(service.token), backup_of(old))
    assert "no longer waiting" in owner.press("Restore").text
    assert service.ok("GET", "")["avatars"] == 1


def test_a_changed_realm_gets_a_new_preview(service, owner, old):
    upload(owner, backup_of(old))
    service.player("Late Comer")
    page = owner.press("Restore")
    assert page.status == 409
    assert "The 1 character now in main will be replaced" in page.text


def test_erasure_drops_a_waiting_file(service, owner):
    service.player("Quill Vexley")
    upload(owner, backup_of(service))
    service.ok("DELETE", "/characters/quill.vexley")
    assert traces(service, "quill") == []


def test_a_wrong_file_is_refused_in_plain_words(owner):
    text = upload(owner, b"name,level").text
    assert "not a backup" in text
    assert "curl" not in text
