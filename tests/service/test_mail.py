"""Mailboxes, and the bounds on what grows."""

import pytest

from service.store import layout
from service.systems import SYSTEMS


@pytest.fixture
def bob(stored):
    return stored.player("Bob Smith")


def post(player, *texts):
    for text in texts:
        player.service.referee.run(
            "main", lambda action, text=text: action.mail(SYSTEMS["rptools"], player.key, text)
        )


def test_reading_deletes_nothing(bob):
    post(bob, "one", "two")
    before = bob.seen
    assert bob("sync").all("tell") == ["one", "two"]
    assert bob("sync").all("tell") == []
    assert bob("sync", seen=before).all("tell") == ["one", "two"]


def test_much_mail_comes_in_order_over_several_replies(bob):
    texts = [f"{n} {'é' * 300}" for n in range(20)]
    post(bob, *texts)
    told = []
    for _ in texts:
        told += bob("sync").all("tell")
        if bob.last.one("more") is None:
            break
    assert told == texts


def test_one_commit_with_more_mail_than_a_reply_holds_loses_none(bob):
    texts = [f"{n} {'x' * 900}" for n in range(4)]
    rptools = SYSTEMS["rptools"]
    bob.service.referee.run(
        "main", lambda action: [action.mail(rptools, bob.key, t) for t in texts]
    )
    assert bob("sync").all("tell") + bob("sync").all("tell") == texts


def test_mail_is_dropped_by_age_and_by_count(stored, bob):
    post(bob, "old")
    stored.clock.advance(layout.MAIL_SECONDS + 1)
    assert bob("sync", seen=bob.seen).all("tell") == []
    post(bob, *map(str, range(105)))
    assert bob("sync").all("tell") == [str(n) for n in range(5, 105)]


@pytest.mark.parametrize("seen", [None, "before.3", "nonsense", "{epoch}.999999"])
def test_without_a_usable_position_a_hud_gets_status_and_prompt(stored, bob, seen):
    stored.player("Susan Resident").do("challenge bob")
    reply = bob("sync", seen=seen and seen.format(epoch=bob.seen.split(".")[0]))
    assert "Bob: level 1, 2 hearts." in reply.told
    assert "Type: /7 accept or /7 decline" in reply.told
    assert list(reply.buttons.values()) == ["accept", "decline"]


def test_the_log_keeps_only_its_newest_entries(stored, bob, monkeypatch):
    monkeypatch.setattr(layout, "LOG_ENTRIES", 5)
    receipts = [bob("roll").receipt for _ in range(8)]
    assert [event["receipt"] for event in stored.events()] == receipts[3:]
    assert len(stored.ok("GET", "/log?who=bob.smith")["events"]) == 5
    assert bob(f"verify {receipts[2]}").denied == "unknown_receipt"
    assert stored.redis.hlen("kb:{main}:receipts") == 5


def test_only_the_newest_finished_fights_are_kept(stored, bob, monkeypatch):
    monkeypatch.setattr(layout, "ARCHIVED_FIGHTS", 2)
    susan = stored.player("Susan Resident")
    for _ in range(4):
        bob.do("challenge susan")
        susan.do("decline")
    sizes = [stored.redis.hlen(f"kb:{{main}}:{name}") for name in ("fights", "archive", "heads")]
    assert sizes == [0, 2, 4]
