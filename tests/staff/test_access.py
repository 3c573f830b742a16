"""Realms, tokens, keys and the staff list."""

import logging
import re

import pytest

from service.admin.routing import ROUTES
from service.realm import new_realm
from tests.staff.helpers import duel, everything_stored, refusal

DAY = 86400


def address(rule, realm="main"):
    return re.sub(r"<[^>]+>", "x", rule.replace("<realm>", realm))


def test_every_admin_route_needs_a_token_of_its_own_realm(service):
    service.ok("POST", "/v1/realms", "name=other")
    foreign = service.ok("POST", "/tokens", "name=Eve", realm="other")["token"]
    wrong = ["", "Bearer", "Bearer wrong", f"Basic {service.token}", f"Bearer {foreign}"]
    wrong.append(f"Bearer {service.keys()['staff']}")
    # From Flask's own map, so that a route which bypassed `route` would be caught too.
    rules = [r for r in service.app.url_map.iter_rules() if r.rule.startswith("/v1/realms")]
    assert len(rules) == len(ROUTES) > 30
    for rule in rules:
        for method in rule.methods - {"OPTIONS"}:
            for header in wrong:
                status, *_ = service.send(
                    method, address(rule.rule), None, {"Authorization": header}
                )
                assert status == 401, (method, rule.rule, header)


def test_realms_are_made_and_listed(stored):
    made = stored.admin("POST", "/v1/realms", "name=Ash-Vale")
    assert (made.status, made.json["name"]) == (201, "ash-vale")
    assert [r["name"] for r in stored.ok("GET", "/v1/realms")["realms"]] == ["ash-vale", "main"]
    for name in ("main", "ash-vale"):
        assert refusal(stored.admin("POST", "/v1/realms", {"name": name})) == (409, "name_taken")
    for name in ("", "two words", "{x}", "-x", "x" * 41, "practice-1"):
        assert refusal(stored.admin("POST", "/v1/realms", {"name": name})) == (400, "bad_value")


def test_a_throwaway_realm_is_out_of_reach(service):
    service.referee.store.create_realm(new_realm("practice-1", int(service.now) + 60), 60)
    assert [realm["name"] for realm in service.ok("GET", "/v1/realms")["realms"]] == ["main"]
    for declared in ROUTES:
        if "<realm>" in declared.rule:
            reply = service.admin(declared.method, address(declared.rule, "practice-1"))
            assert refusal(reply) == (404, "unknown_realm")


def test_nothing_of_one_realm_works_in_another(service):
    bob, _ = duel(service)
    receipt = bob.do("roll").receipt
    service.ok("POST", "/v1/realms", "name=other")
    token = service.ok("POST", "/tokens", "name=Eve", realm="other")["token"]
    assert bob("roll", realm="other").denied == "bad_signature"
    for method, path, body in [
        ("GET", "/characters/bob.smith/rptools", None),
        ("GET", f"/fights/{service.sheet(bob)['fight']}", None),
        ("POST", "/undo", f"receipt={receipt}"),
        ("POST", "/announcements", "text=hi&region=Mauve"),
    ]:
        reply = service.admin(method, path, body, realm="other", token=token)
        assert (reply.status, reply.error["choices"]) == (404, [])
    # An unknown realm answers as a known one does, so a token cannot learn which exist.
    assert service.admin("GET", "/keys", realm="nowhere", token=token).status == 401


def test_a_named_token_is_logged_by_name_stored_hashed_and_revocable(stored, caplog):
    caplog.set_level(logging.DEBUG)
    stored.player("Bob Smith")
    token = stored.ok("POST", "/tokens", "name=Greta M")["token"]
    assert token.startswith("main.")
    stored.ok("POST", "/characters/bob.smith/reset", token=token)
    stored.ok("GET", "/backup", token=token)
    assert [event["staff"] for event in stored.events()] == ["owner", "Greta M", "Greta M"]
    assert stored.ok("GET", "/tokens")["tokens"] == [
        {"name": "Greta M", "created": stored.now, "role": "full"}
    ]
    assert refusal(stored.admin("POST", "/tokens", "name=Eve", token=token)) == (403, "owner_only")
    for taken in ("greta m", "Owner"):
        assert refusal(stored.admin("POST", "/tokens", {"name": taken})) == (409, "name_taken")
    for secret in (token.partition(".")[2], stored.token):
        assert secret not in str(everything_stored(stored.redis)) + caplog.text

    stored.ok("DELETE", "/tokens/greta%20m")
    assert stored.admin("GET", "/keys", token=token).status == 401
    assert refusal(stored.admin("DELETE", "/tokens/greta")) == (404, "unknown_token")


def test_a_rotated_key_works_for_its_grace_and_says_so(stored):
    old = stored.player("Bob Smith")
    before = stored.keys()
    rotated = stored.ok("POST", "/keys/player/rotate", f"grace_seconds={2 * DAY}")
    assert stored.keys() == before | {"player": rotated["key"]} != before
    assert "This HUD stops working in 2 days. Get a new one." in old.do("roll").told
    new = stored.player("Susan Resident")
    assert new.do("roll").told == ""
    assert stored.ok("GET", "/old-keys")["old_keys"] == [
        {"scope": "player", "until": stored.now + 2 * DAY}
    ]
    stored.clock.advance(2 * DAY)
    assert (old("roll").denied, new("roll").denied) == ("bad_signature", None)
    assert not any(key in str(stored.events()) for key in (before["player"], rotated["key"]))


@pytest.mark.parametrize(
    ("method", "path", "second_works"),
    [("POST", "/keys/player/revoke", False), ("DELETE", "/old-keys/player", True)],
)
def test_revoking_stops_keys_that_were_in_their_grace(service, method, path, second_works):
    first, staff = service.player("Bob Smith"), service.player("Greta Master", scope="staff")
    service.ok("POST", "/keys/player/rotate")
    second = service.player("Susan Resident")
    service.ok(method, path)
    worked = [player("roll").denied is None for player in (first, second, staff)]
    assert worked == [False, second_works, True]
    assert refusal(service.admin("POST", "/keys/admin/revoke")) == (404, "unknown_scope")


def test_the_staff_and_gm_lists_and_the_public_roster_are_set(service):
    bob, susan = duel(service)
    newcomer = "0A0A0A0A-0000-4000-8000-000000000001"
    body = f"staff=Bob Smith, {newcomer}&gms=susan&public_roster=true"
    settings = service.ok("PATCH", "/settings", body)
    assert settings == service.ok("GET", "/settings")
    assert [person["key"] for person in settings["staff"]] == [bob.key, newcomer.lower()]
    assert (settings["gms"][0]["key"], settings["public_roster"]) == (susan.key, True)
    assert "You are now on the staff list." in bob("sync").told

    assert service.admin("PATCH", "/settings", {"staff": [], "gms": ["nobody"]}).status == 404
    assert service.ok("GET", "/settings") == settings
    assert len(service.ok("DELETE", "/staff/bob.smith")["staff"]) == 1
    assert service.ok("DELETE", "/gms/susan")["gms"] == []
    assert "You are no longer on the staff list." in bob("sync").told
