"""Previewing a restore, choosing its keys, and taking it back."""

import json

import pytest

from tests.staff.helpers import (
    backup_of,
    duel,
    everything_stored,
    refusal,
    restore,
    strike,
    traces,
)
from tests.staff.test_backup import fresh_service

DAY = 86400


@pytest.fixture
def old():
    """Another server, with a duel under way."""
    service = fresh_service()
    service.bob, service.susan = duel(service)
    return service


def names(service, realm="main"):
    return sorted(avatar["username"] for avatar in backup_of(service, realm)["avatars"])


def test_a_preview_shows_both_sides_and_changes_nothing(service, old):
    service.keys()
    service.ok("POST", "/v1/realms", "name=ashvale")
    service.player("Test Hud", realm="ashvale")
    before = everything_stored(service.redis)
    shown = restore(service, backup_of(old), "?preview=true&replace=true", realm="ashvale").json
    assert everything_stored(service.redis) == before
    saved, present = shown["backup"], shown["present"]
    assert [saved[k] for k in ("name", "taken", "avatars", "fights")] == ["main", old.now, 2, 1]
    assert [present[k] for k in ("name", "avatars", "fights")] == ["ashvale", 1, 0]
    assert shown["warnings"][0] == "This backup is of the realm main, not ashvale."
    assert (shown["keys"], shown["can_choose_keys"]) == ("current", True)


def test_after_a_test_hud_staff_are_told_of_the_keys_and_can_choose(stored, old):
    tester = stored.player("Test Hud")
    old.bob.service = stored
    done = restore(stored, backup_of(old)).json
    assert done["keys"] == "current"
    assert "kept its own keys" in done["notes"][0]
    assert old.bob("status").denied == "bad_signature"
    assert restore(stored, backup_of(old), "?replace=true&keys=backup").json["keys"] == "backup"
    assert not old.bob("status").denied
    assert tester("status").denied == "bad_signature"
    # The second restore of the same file did not displace the first one's copy.
    assert stored.ok("POST", "/backup/take-back")["keys"] == "backup"
    assert names(stored) == ["test.hud"]
    assert not tester("status").denied


def test_keys_that_are_revoked_or_serve_another_realm_cannot_be_chosen(service, old):
    service.player("Bob Smith")
    saved, query = backup_of(service), "?replace=true&keys=backup"
    service.ok("POST", "/v1/realms", "name=copy")
    assert refusal(restore(service, saved, query, realm="copy")) == (409, "keys_unusable")
    service.ok("POST", "/keys/player/revoke")
    assert refusal(restore(service, saved, query)) == (409, "keys_unusable")
    # The same holds while the realm's secrets are only in the copy that a restore kept.
    assert restore(service, backup_of(old), query).status == 200
    for realm in ("main", "copy"):
        assert refusal(restore(service, saved, query, realm=realm)) == (409, "keys_unusable")


def test_a_stale_preview_restores_nothing_but_play_does_not_make_it_stale(service, old):
    bob, saved = service.player("Bob Smith"), backup_of(old)

    def confirming():
        return f"?replace=true&confirm={restore(service, saved, '?preview=true').json['confirm']}"

    assert refusal(restore(service, backup_of(service), confirming())) == (409, "stale_preview")
    query = confirming()
    service.player("Late Comer")
    assert refusal(restore(service, saved, query)) == (409, "stale_preview")
    query = confirming()
    bob.do("roll")
    assert restore(service, saved, query).status == 200
    assert refusal(restore(service, saved, query)) == (409, "already_restored")


def test_taking_back_restores_everything_once_and_loses_nothing(stored, old):
    old.ok("POST", "/tokens", "name=Eve")
    strike(stored, duel(stored)[0])
    stored.ok("PATCH", "/rules/rptools", "rest_seconds=60")
    before = backup_of(stored)
    restore(stored, backup_of(old), "?replace=true&keys=backup")
    assert stored.ok("GET", "/backup?replaced=true") == before
    stored.player("Late Comer")
    assert stored.ok("POST", "/backup/take-back?preview=true")["present"]["avatars"] == 3
    stored.ok("POST", "/backup/take-back")
    after = backup_of(stored)
    for part in ("characters", "fights", "regions"):
        assert after[part] == before[part]
    for part in ("keys", "dice_secret", "rules", "tokens"):
        assert after["realm"][part] == before["realm"][part]
    assert after["log"][:-1] == before["log"]
    assert refusal(stored.admin("POST", "/backup/take-back")) == (409, "already_taken_back")
    assert "late.comer" in json.dumps(stored.ok("GET", "/backup?replaced=true"))


def test_taking_back_revives_no_key_or_token_revoked_since(service):
    bob = service.player("Bob Smith")
    token = service.ok("POST", "/tokens", "name=Eve")["token"]
    restore(service, backup_of(service))
    service.ok("POST", "/keys/player/revoke")
    service.ok("DELETE", "/tokens/Eve")
    assert service.ok("POST", "/backup/take-back")["keys"] == "current"
    assert bob("status").denied == "bad_signature"
    assert service.admin("GET", "/keys", token=token).status == 401


def test_dice_counts_never_go_back_even_for_someone_who_was_gone(stored):
    without = backup_of(stored)
    late = stored.player("Late Comer")
    early = backup_of(stored)

    def roll():
        stored.redis.delete("-", *stored.redis.keys("*:reply:*"))
        return late.do("roll 9d1000", id="same").said.rpartition("#")[0]

    rolled = [roll()]
    restore(stored, without)
    restore(stored, early)
    rolled.append(roll())
    stored.ok("POST", "/backup/take-back")
    rolled.append(roll())
    assert len(set(rolled)) == 3


def test_the_copy_lasts_a_week_or_until_it_is_deleted(stored, old):
    stored.player("Quill Vexley")
    restore(stored, backup_of(old))
    stored.ok("DELETE", "/backup/replaced")
    assert stored.redis.keys("*replaced*") == []
    restore(stored, backup_of(old))
    stored.clock.advance(7 * DAY)
    assert refusal(stored.admin("POST", "/backup/take-back")) == (409, "nothing_kept")


@pytest.mark.parametrize("still_in_the_realm", [True, False])
def test_erasure_reaches_the_copy_which_can_still_be_put_back(stored, still_in_the_realm):
    susan = stored.player("Susan Resident")
    without = backup_of(stored)
    quill = stored.player("Quill Vexley")
    quill.do("challenge susan")
    susan.do("accept")
    restore(stored, backup_of(stored) if still_in_the_realm else without)
    stored.ok("DELETE", "/characters/quill.vexley")
    assert traces(stored, f"{quill.key}|quill|vexley") == []
    assert all(0 < stored.redis.ttl(key) < 7.01 * DAY for key in stored.redis.keys("*replaced*"))
    stored.ok("POST", "/backup/take-back")
    assert names(stored) == ["susan"]


def test_restored_fights_get_their_full_time_again(service):
    bob, susan = duel(service)
    service.clock.advance(20 * 60)
    susan.do("skip")
    saved = backup_of(service)
    service.clock.advance(3 * DAY)
    assert restore(service, saved).json["fights"] == 1
    service.clock.advance(19 * 60)
    assert service.sheet(bob)["fight"]
    assert bob("skip").denied == "too_soon"


def test_a_fight_abandoned_before_the_backup_is_not_revived(service):
    duel(service)
    service.clock.advance(DAY)
    assert restore(service, backup_of(service)).json["fights"] == 0
    assert service.ok("GET", "/fights")["fights"] == []


def test_a_file_in_a_windows_code_page_is_refused_with_the_mend(service):
    service.player("Zoe Resident", name="Zoë")
    data = json.dumps(backup_of(service), ensure_ascii=False).encode("cp1252")
    reply = service.admin("PUT", "/backup?replace=true", data)
    assert refusal(reply) == (400, "bad_backup")
    assert "Windows code page" in reply.error["message"]
    assert "save it as UTF-8" in reply.error["message"]
