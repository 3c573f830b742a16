"""Temporary files go as soon as their work ends. On a nearly full disk, play needs the room."""

import gc
import json
import weakref

import pytest

from service.store.shelf import Shelf
from tests.staff.helpers import duel
from tests.support.service import Service


@pytest.fixture
def shelves(monkeypatch):
    """A weak reference to each one made, with no search for garbage to come to the rescue."""
    made, make = [], Shelf.__init__

    def noting(shelf, *args, **options):
        made.append(weakref.ref(shelf))
        make(shelf, *args, **options)

    monkeypatch.setattr(Shelf, "__init__", noting)
    gc.disable()
    yield made
    gc.enable()


def with_a_bad_avatar(saved):
    backup = json.loads(saved)
    backup["avatars"][0]["actions"] = "many"
    return json.dumps(backup)


@pytest.mark.parametrize(
    ("query", "spoil", "status"),
    [
        ("?replace=true", bytes, 200),
        ("?preview=true", bytes, 200),
        ("", bytes, 409),
        ("?replace=true", lambda saved: saved[:-50], 400),
        ("?replace=true", lambda saved: saved[:-50] + b"\0" + saved[-50:], 400),
        ("?replace=true", with_a_bad_avatar, 400),
    ],
)
def test_no_shelf_outlasts_a_backup_or_a_restore(real_redis, shelves, query, spoil, status):
    service = Service(real_redis)
    duel(service)
    saved = service.admin("GET", "/backup").data
    assert service.admin("PUT", f"/backup{query}", spoil(saved)).status == status
    assert shelves and [each for each in shelves if each() is not None] == []
