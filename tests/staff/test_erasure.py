"""Erasing an avatar on request."""

import re

import pytest

from tests.staff.helpers import (
    MISS,
    Announcer,
    ambush_to_defeat,
    backup_of,
    refusal,
    restore,
    staff_member,
    strike,
    traces,
)
from tests.support.hud import key_of


def test_no_key_or_name_is_left_and_others_keep_their_history(stored):
    greta = staff_member(stored)
    quill = stored.player("Quill Vexley", name="Old Alias", scope="staff")
    quill.do("roll d20 my private words")
    quill.name = "Xanthe"
    susan, carl = stored.player("Susan Resident"), stored.player("Carl Jones", name="Xanthe Two")
    stored.ok("PUT", "/staff/quill.vexley")
    stored.ok("PUT", "/gms/quill.vexley")
    quill.do("staff set susan level 2")
    quill.press("Confirm")
    quill.do("challenge susan, carl")
    susan.do("accept")
    carl.do("accept")
    quill.name = "Zephyrine"
    quill.do("gm help me")
    strike(stored, quill, command="attack susan")
    strike(stored, susan, MISS)
    stored.ok("POST", "/undo")
    stored.ok("POST", "/announcements", "text=Quill Vexley is leaving")
    news = Announcer(stored)
    history = [event["receipt"] for event in stored.ok("GET", "/log?who=susan")["events"]]
    pattern = f"{quill.key}|quill|vexley|old alias|xanthe(?! two)|zephyrine|private words|help me"
    assert len(traces(stored, pattern)) > 8

    stored.ok("DELETE", "/characters/quill.vexley")
    assert traces(stored, pattern) == []
    assert not re.search(pattern, f"{greta('sync')} {susan('sync')} {news()}", re.IGNORECASE)
    assert refusal(stored.admin("GET", f"/characters/{quill.key}")) == (404, "unknown_avatar")
    after = stored.ok("GET", "/log?who=susan")["events"]
    assert [event["receipt"] for event in after][-len(history) :] == history
    texts = [event["text"] for event in stored.events()]
    assert "The fight begins: Someone against Susan and Xanthe Two." in texts
    assert restore(stored, backup_of(stored)).status == 200


def test_a_fight_goes_on_without_them(service):
    bob, susan, carl = (service.player(f"{name} Resident") for name in ("Bob", "Susan", "Carl"))
    bob.do("challenge susan, carl")
    susan.do("accept")
    carl.do("accept")
    service.ok("DELETE", "/characters/carl")
    assert traces(service, f"{carl.key}|carl") == []
    strike(service, bob)
    strike(service, susan, MISS)
    assert "Bob wins" in strike(service, bob).said


def test_an_erased_head_is_succeeded_and_an_offer_on_them_lapses(service):
    bob, susan, carl, _ = ambush_to_defeat(service)
    service.ok("DELETE", "/characters/susan")
    assert traces(service, f"{susan.key}|susan") == []
    assert service.sheet(carl)["role"] == "head-warlord"
    assert bob("wound").denied == "no_offer"


def test_coming_back_starts_afresh_but_never_with_the_same_dice(service):
    bob = service.player("Bob Smith")
    first = bob.do("roll 9d1000", id="same").said
    bob.do("level 300")
    service.ok("DELETE", "/characters/bob.smith")
    service.redis.delete(*service.redis.keys("*:reply:*"))
    assert bob.do("roll 9d1000", id="same").said[:-10] != first[:-10]
    assert service.sheet(bob)["level"] == 1
    assert len(service.ok("GET", "/log?who=bob.smith")["events"]) == 1


@pytest.mark.parametrize("listed", ["staff", "gms"])
@pytest.mark.parametrize("has_worn_a_hud", [True, False])
def test_a_page_to_someone_who_is_no_longer_listed_is_erased(service, listed, has_worn_a_hud):
    greta = service.player("Greta Hall") if has_worn_a_hud else None
    service.ok("PUT", f"/{listed}/{key_of('Greta Hall')}")
    service.player("Quill Vexley").do("gm help me")
    service.player("Bob Smith").do("gm Quill is stuck")
    service.ok("DELETE", f"/{listed}/{key_of('Greta Hall')}")
    service.ok("DELETE", "/characters/quill.vexley")
    assert traces(service, "quill|help me") == []
    assert not greta or "“Someone is stuck”" in greta("sync").told


def test_a_page_to_staff_from_before_a_restore_is_not_left_behind(service):
    staff_member(service, "rptools")
    service.ok("PUT", f"/gms/{key_of('Never Came')}")
    service.player("Quill Vexley", "vos").do("gm help me")
    assert restore(service, backup_of(service)).status == 200
    service.ok("DELETE", "/characters/quill.vexley")
    assert traces(service, "quill") == []


@pytest.mark.parametrize("arrives_first", [True, False])
def test_someone_on_a_roster_is_erased_from_both_sides_of_a_restore(service, arrives_first):
    service.ok("POST", "/characters.csv?system=rptools", "username,character\nquill.vexley,Ixora")
    waiting = backup_of(service)
    if arrives_first:
        service.player("Quill Vexley")
    assert restore(service, waiting).status == 200
    if not arrives_first:
        service.player("Quill Vexley")
    service.ok("DELETE", "/characters/quill.vexley")
    assert traces(service, "quill|ixora") == []
