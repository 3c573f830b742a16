"""Each role of token, against every route, page and button that there is."""

import json
import re
from dataclasses import replace

import pytest

from service.admin.routing import ROUTES
from service.realm import tickets
from service.realm.roles import ROLES
from service.web.console.pages import PAGES
from tests.own_rules.support import DUEL, begin
from tests.staff.helpers import backup_of, duel, refusal, restore, strike, traces
from tests.web.visitor import Visitor

PARTS = {
    "realm": "main",
    "who": "susan",
    "system": "rptools",
    "section": "rptools",
    "fight": "susan",
    "scope": "player",
    "file": "announcer.lsl",
}
# Written out here, so that a wrong declaration cannot vouch for itself.
FULL_ONLY = re.compile(r"/(keys|old-keys|scripts|tokens|backups?|setup)\b")
FULL_ONLY_BUTTONS = {"rotate_key", "revoke_old_keys", "create_token", "revoke_token"}
OPEN_TO_READ = re.compile(r"/(v1/realms|console)/main(/feed|/rules.*)?")
WEBHOOK_CODE = "never-called-code"


def address(rule):
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda part: PARTS.get(part[1], "x"), rule)


def token_for(service, role):
    return service.ok("POST", "/tokens", {"name": f"A {role}", "role": role})["token"]


def secrets_of(service):
    realm = service.referee.open("main").realm
    hashes = [token.sha256 for token in realm.tokens]
    keys = [*realm.keys.values(), *(old.key for old in realm.old_keys)]
    keys += [realm.pairing_root, tickets.witness_secret(realm, realm.keys["announcer"])]
    today = realm.seed_at(int(service.now)).hex()
    return {
        *keys,
        *hashes,
        realm.dice_secret,
        realm.pairing_root,
        today,
        WEBHOOK_CODE,
        service.token,
        "llHTTPRequest",
    }


@pytest.fixture
def busy(service):
    """A realm with a fight, a rotated key, a webhook and a restore that could be taken back."""
    bob, _ = duel(service)
    strike(service, bob)
    service.ok("POST", "/keys/player/rotate")
    service.ok("PATCH", "/discord", {"url": f"https://discord.com/api/webhooks/1/{WEBHOOK_CODE}"})
    assert restore(service, backup_of(service)).status == 200
    return service


@pytest.mark.parametrize("role", ROLES)
def test_every_route_with_each_role(busy, role):
    token = token_for(busy, role)
    secrets, said = secrets_of(busy), ""
    for declared in sorted(ROUTES, key=lambda each: each.method != "GET"):
        path = address(declared.rule)
        reply = busy.admin(declared.method, path, token=token)
        said += reply.data.decode(errors="replace") + str(reply.headers)
        public = declared.method == "GET" and OPEN_TO_READ.fullmatch(path)
        if declared.owner_only:
            assert reply.status in (401, 403), path
        elif role == "full":
            assert reply.status != 403, path
        elif FULL_ONLY.search(path) or (role == "read" and not public):
            assert reply.status == 403, path
    leaked = {secret for secret in secrets | secrets_of(busy) if secret in said}
    assert bool(leaked) == (role == "full")


@pytest.mark.parametrize("role", ["read", "staff"])
def test_every_page_and_button_with_a_lesser_role(busy, role):
    visitor = Visitor(busy).log_in(token_for(busy, role))
    secrets, before, said = secrets_of(busy), len(busy.events()), ""
    rules = {rule.endpoint.rpartition(".")[2]: rule.rule for rule in busy.app.url_map.iter_rules()}
    paths = {each: address(rules[each.endpoint]) for each in PAGES}
    shown = {each: visitor.get(path) for each, path in paths.items()}
    refused = {paths[each] for each, page in shown.items() if page.status == 403}
    csrf = visitor.get("/console").form("Log out")[2]
    for each, page in shown.items():
        said += page.html
        assert page.status == 403 or not FULL_ONLY.search(paths[each])
        assert page.status == 403 or role == "staff" or OPEN_TO_READ.fullmatch(paths[each])
        assert not refused & {link.partition("?")[0] for link in page.links}, paths[each]
        buttons = [button for form in page.forms for button in form["buttons"]]
        offered = {button["value"] for button in buttons if button.get("name") == "do"}
        for action in each.actions_need:
            answer = visitor.post(paths[each], {"do": action, **csrf})
            said += answer.html
            assert not (action in offered and answer.status == 403), action
            if role == "read" or page.status == 403 or action in FULL_ONLY_BUTTONS:
                assert answer.status == 403, action
    assert not {secret for secret in secrets | secrets_of(busy) if secret in said}
    assert role == "staff" or len(busy.events()) == before


def test_a_staff_token_runs_the_realm(busy):
    token = token_for(busy, "staff")
    for method, path, body in [
        ("GET", "/log", None),
        ("GET", "/characters", None),
        ("POST", "/fights/susan/skip", None),
        ("POST", "/undo", None),
        ("PATCH", "/characters/susan/rptools", {"hp": 1}),
        ("POST", "/characters/susan/ban", None),
        ("PATCH", "/rules/common", {"skips_to_forfeit": 2}),
        ("PATCH", "/settings", {"public_roster": True}),
        ("PUT", "/gms/susan", None),
        ("POST", "/announcements", {"text": "Hello"}),
    ]:
        busy.ok(method, path, body, token=token)
    refused = busy.admin("GET", "/keys", token=token).error
    assert refused["code"] == "role_too_low"
    assert "needs a full token, and yours is a staff token" in refused["message"]
    moderator = Visitor(busy).log_in(token)
    moderator.get("/console/main/access")
    assert "The roster is now private." in moderator.press("Make it private").text
    moderator.get("/console/main/characters")
    assert "The limit is saved" in moderator.press("Save the limit", {"most": "5"}).text


def test_a_rule_that_fails_gives_its_author_no_look_at_a_later_roll(service):
    """This rule is refused just when the die shows 20, which marks that request id as lucky."""
    peek = '[actions.peek]\ntarget = "self"\nroll = "1 / (d20 - 20)"\n'
    service.ok("PUT", "/rulebooks/ours", DUEL + peek, token=token_for(service, "staff"))
    mod = service.player("Mo Derator", "ours")
    begin(service, mod, service.player("Sue Jones", "ours"))

    def counted():
        proof = Visitor(service).get(f"/r/main/receipts/{mod.do('roll d20').receipt}.json")
        return json.loads(proof.html)["entry"]["count"]

    before = counted()
    for attempt in ("first", "second", "third"):
        service.dice.load(20)
        assert mod("peek", id=attempt).denied == mod("peek", id=attempt).denied == "rule_failed"
    assert mod("nonsense").denied
    # The earlier roll, and each look. Neither a repeat nor a refusal without dice counts.
    assert counted() == before + 1 + 3


def test_a_role_is_chosen_when_a_token_is_made_and_kept_by_a_restore(service, owner):
    assert service.ok("POST", "/tokens", "name=Old")["role"] == "full"
    assert service.ok("POST", "/tokens", {"name": "Bot", "role": " Read "})["role"] == "read"
    for wrong in ("moderator", "", None, 1):
        assert service.admin("POST", "/tokens", {"name": "Eve", "role": wrong}).status == 400
    owner.get("/console/main/access")
    assert (
        "Mira staff, since" in owner.press("Make a token", {"name": "Mira", "role": "staff"}).text
    )
    assert restore(service, backup_of(service)).status == 200
    roles = {each["name"]: each["role"] for each in service.ok("GET", "/tokens")["tokens"]}
    assert roles == {"Old": "full", "Bot": "read", "Mira": "staff"}


def test_a_staff_token_turns_pairing_on_but_never_off(busy):
    token = token_for(busy, "staff")
    busy.ok("PATCH", "/settings", {"pairing": True}, token=token)
    for body in ({"pairing": False}, "pairing=off", "pairing=0&public_roster=1"):
        assert refusal(busy.admin("PATCH", "/settings", body, token=token)) == (403, "role_too_low")
    moderator = Visitor(busy).log_in(token)
    csrf = moderator.page.form("Log out")[2]
    switch = {"do": "set_switch", "switch": "pairing", "on": "no"}
    assert moderator.post("/console/main/access", csrf | switch).status in (400, 403)
    assert moderator.post("/console/main/pairing", csrf | {"do": "turn_off"}).status == 403
    busy.admin("POST", "/undo", token=token)
    settings = busy.ok("GET", "/settings")
    assert (settings["pairing"], settings["public_roster"]) == (True, False)


def test_wrong_tokens_are_counted_for_a_day_and_seldom_logged(stored, caplog):
    named = token_for(stored, "staff")
    stored.admin("GET", "/v1/realms", token=named)
    stored.send("GET", "/v1/realms/main/log")
    for number in range(11):
        assert stored.admin("GET", "/log", token=f"guess-{number}").status == 401
    visitor = Visitor(stored)
    visitor.get("/login")
    visitor.press("Log in", {"token": "guess-again"})
    assert [record.this_hour for record in caplog.records] == [1, 10]
    assert traces(stored, r"guess|127\.0\.0\.1") == []

    def access_page():
        return Visitor(stored).log_in(stored.token).get("/console/main/access").text

    stored.clock.advance(23 * 3600)
    assert "sent 12 wrong admin tokens" in access_page()
    stored.clock.advance(3600)
    assert "wrong admin token" not in access_page()
    stored.admin("GET", "/log", token="guess")
    assert stored.redis.hvals("kb:wrong-tokens") == [b"1"]


def test_only_the_host_is_told_that_their_token_is_short(service, owner):
    assert "enough to guess" not in owner.page.text
    named, referee = token_for(service, "full"), service.referee
    short = replace(referee.settings, admin_token="fifteen-letters")
    service.app.extensions["knucklebone"] = replace(referee, settings=short)
    assert "enough to guess" in Visitor(service).log_in("fifteen-letters").page.text
    assert "enough to guess" not in Visitor(service).log_in(named).page.text
