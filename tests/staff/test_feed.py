"""The feed: every public event once, in order, and nothing else."""

import json

import pytest

from service.operations import feed
from service.store import layout
from tests.staff.helpers import (
    ambush_to_defeat,
    backup_of,
    duel,
    open_scene,
    refusal,
    restore,
    strike,
)
from tests.web.visitor import Visitor

CONSOLE = "/console/main/feed"


class Follower:
    """Calling it gives the events since the last call."""

    def __init__(self, service, limit=100):
        self.service, self.limit, self.after = service, limit, ""

    def __call__(self):
        events, page = [], {"more": True}
        while page["more"]:
            page = self.service.ok("GET", f"/feed?limit={self.limit}&after={self.after}")
            assert len(page["events"]) <= self.limit
            events, self.after = events + page["events"], page["next"]
        return events

    def labels(self):
        return [event["label"] for event in self()]


def rolls(player, *labels):
    for label in labels:
        player.do(f"roll d20 # {label}")


@pytest.mark.parametrize("limit", [1, 2, 100])
def test_it_gives_each_public_event_once_at_any_page_size(stored, limit, monkeypatch):
    monkeypatch.setattr(feed, "MAX_LOOKED_AT", 3)
    bob, susan = duel(stored)
    receipts = [strike(stored, player).receipt for player in (bob, susan, bob)]
    for number in range(4):
        stored.ok("POST", "/tokens", {"name": f"Helper {number}"})
    stored.dice.load(17)
    receipts.append(bob.do("roll d20 to climb").receipt)
    follower = Follower(stored, limit)
    events = follower()
    logged = [event for event in stored.events() if not event["secret"]]
    assert [(e["receipt"], e["text"]) for e in events] == [
        (e["receipt"], e["text"]) for e in logged
    ]
    assert [e["receipt"] for e in events if e["kind"] in ("attack", "roll")] == receipts
    assert events[-1]["rolls"][0]["dice"] == [17]
    assert logged[0]["fight"] not in json.dumps(events)
    assert follower() == []


def test_what_is_told_to_one_player_is_left_out(service):
    _, _, carl, _ = ambush_to_defeat(service)
    follower = Follower(service)
    assert "agent" not in json.dumps(follower()).lower()
    service.edit(carl, role="agent-spy-master")
    service.ok("POST", "/undo")
    service.ok("POST", "/characters/carl.jones/ban", {"reason": "Spam"})
    service.player("Eve Hill").do("afk")
    assert follower() == []
    service.ok("POST", "/characters/susan/reset")
    assert "reset" in [event["kind"] for event in follower()]


@pytest.mark.parametrize(("system", "switch"), [("vos", "scene quiet"), ("march", "quiet")])
def test_a_quiet_scene_stays_out_even_when_undone_or_opened_up_again(service, system, switch):
    players = open_scene(service, system)
    players["greta"].do(f"{switch} on")
    rolls(players["bob"], "hush", "hush again")
    players["greta"].do("npc 1 hushman" if system == "vos" else "spawn 1 infantry")
    service.ok("POST", "/undo")
    assert Follower(service)() == []
    players["greta"].do(f"{switch} off")
    rolls(players["bob"], "aloud")
    events = Follower(service)()
    assert "hush" not in json.dumps(events)
    assert "undo" not in [event["kind"] for event in events]
    assert events[-1]["label"] == "aloud"


def test_a_reader_who_fell_behind_starts_at_the_oldest_kept(service, monkeypatch):
    monkeypatch.setattr(layout, "LOG_ENTRIES", 3)
    bob, follower = service.player("Bob Smith"), Follower(service)
    rolls(bob, "a")
    assert follower.labels() == ["a"]
    rolls(bob, *"bcdef")
    assert follower.labels() == Follower(service).labels() == ["d", "e", "f"]


@pytest.mark.parametrize("seconds", [0, 60])
def test_a_cursor_survives_a_restore_and_its_taking_back(stored, monkeypatch, seconds):
    monkeypatch.setattr(layout, "LOG_ENTRIES", 12)
    bob = stored.player("Bob Smith")
    behind, level, ahead = (Follower(stored) for _ in range(3))

    def play(*labels):
        for label in labels:
            stored.clock.advance(seconds)
            rolls(bob, label)

    # Enough for the log to drop some, so that the restore renumbers the rest.
    play(*["old"] * 15)
    behind()
    play("a")
    level()
    saved = backup_of(stored)
    play("lost", "lost too")
    ahead()
    stored.clock.advance(seconds)
    assert restore(stored, saved).status == 200
    play("b")
    assert behind.labels() == ["a", "b"]
    assert level.labels() == ahead.labels() == ["b"]
    stored.ok("POST", "/backup/take-back")
    play("c")
    assert ahead.labels() == ["c"]


def test_a_cursor_within_an_action_survives_a_restore(service):
    bob, susan = duel(service)
    for player in (bob, susan, bob):
        strike(service, player)
    everything = Follower(service)()
    assert "-" in everything[-1]["receipt"]
    follower = Follower(service)
    follower.after = service.ok("GET", f"/feed?limit={len(everything) - 1}")["next"]
    assert restore(service, backup_of(service)).status == 200
    assert follower() == everything[-1:]


def test_a_cursor_that_is_not_ours_is_refused(service):
    for wrong in ("yesterday", "12", "a.1.0.5.-.", "a.１.0.5.-"):
        assert refusal(service.admin("GET", f"/feed?after={wrong}")) == (400, "bad_value")


def test_an_announcement_is_public_with_a_receipt_that_opens(service):
    service.player("Bob Smith")
    service.ok("POST", "/announcements", {"text": "Court at eight"})
    [event] = Follower(service)()
    assert (event["kind"], event["text"]) == ("announcement", "Court at eight")
    assert (event["regions"], event["system"], event["actor"]) == (["Mauve"], None, None)
    assert "Court at eight" in Visitor(service).get(f"/r/main/receipts/{event['receipt']}").text
    assert "Court at eight" in Visitor(service).log_in(service.token).get(CONSOLE).text
    assert restore(service, backup_of(service)).status == 200
    assert Follower(service)() == [event]


def test_a_secret_roll_is_left_out_and_so_is_its_receipt(service):
    bob, _ = duel(service)
    follower = Follower(service)
    follower()
    receipt = bob.do("secret d20 # hush").told.rpartition("#")[2][:10]
    assert follower() == []
    assert service.events("roll")[-1]["receipt"] == receipt
    assert receipt not in follower.after
