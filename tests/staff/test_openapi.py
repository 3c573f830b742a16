"""The OpenAPI document describes what the routes really do."""

import json
import re

import pytest
import requests
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.core.transport import Response
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from service.admin.routing import ROUTES
from tests.own_rules.support import DUEL
from tests.staff.helpers import Announcer, duel, forfeited, strike
from tests.support.service import Service

REALM = "/v1/realms/{realm}"
PARTS = {
    "realm": "main",
    "who": "susan",
    "system": "rpcss",
    "character": "1",
    "section": "rpcss",
    "fight": "susan",
    "scope": "player",
    "file": "announcer.lsl",
    "name": "Greta",
    "version": 1,
}
# In an order in which each succeeds. "GET" stands for every route that reads.
CHANGES = [
    ("POST", "/tokens", {"name": "Greta"}),
    ("POST", "/keys/{scope}/rotate", {"grace_seconds": 60}),
    ("PUT", "/staff/{who}", None),
    ("PUT", "/gms/{who}", None),
    ("PATCH", "/rules/{section}", {"hp_per_hit": 2}),
    # No relay runs in these tests, so nothing is ever sent to it.
    ("PATCH", "/discord", {"url": "https://discord.com/api/webhooks/1/a", "events": ["end"]}),
    ("POST", "/discord/test", None),
    ("PUT", "/npcs/{system}/{name}", {"hp": 3}),
    ("PUT", "/rulebooks/{name}", DUEL),
    ("POST", "/rulebooks/{name}/versions/{version}/restore", None),
    ("GET", None, None),
    ("DELETE", "/rulebooks/{name}", None),
    ("DELETE", "/npcs/{system}/{name}", None),
    ("DELETE", "/discord", None),
    ("POST", "/v1/realms", {"name": "other"}),
    ("PATCH", "/settings", {"public_roster": True, "gms": ["bob.smith"]}),
    ("DELETE", "/staff/{who}", None),
    ("DELETE", "/gms/{who}", None),
    ("DELETE", "/tokens/{name}", None),
    ("DELETE", "/old-keys/{scope}", None),
    ("DELETE", "/pairings/{who}", None),
    ("DELETE", "/pairings", None),
    ("POST", "/keys/{scope}/revoke", None),
    ("DELETE", "/rules/{section}", None),
    ("POST", "/announcements", {"text": "Hello"}),
    ("POST", "/characters/{who}/{system}/forfeit", {"confirm": False}),
    ("PATCH", "/characters/{who}/{system}", {"hp": 1}),
    ("POST", "/fights/{fight}/skip", None),
    ("POST", "/fights/{fight}/end", None),
    ("POST", "/undo", {"who": "susan"}),
    ("POST", "/fights/{fight}/remove", {"who": "susan"}),
    ("POST", "/characters/{who}/reset", {"system": "rpcss"}),
    ("POST", "/reset", {"system": "rptools", "confirm": True}),
    ("POST", "/characters.csv", "username,system,level\nnew.comer,rptools,5"),
    ("POST", "/awards", {"who": "susan", "system": "rpcss", "xp": 5, "reason": "Well played"}),
    ("PATCH", "/characters/{who}/{system}/{character}", {"name": "Mira"}),
    ("DELETE", "/characters/{who}/{system}/{character}", None),
    ("POST", "/characters/{who}/ban", {"reason": "Spam"}),
    ("POST", "/characters/{who}/unban", None),
    ("POST", "/fights/{fight}/hand-over", {"to": "bob.smith"}),
    ("PUT", "/backup", None),
    ("POST", "/backup/take-back", {"preview": True}),
    ("POST", "/backup/take-back", None),
    ("DELETE", "/backup/replaced", None),
    ("DELETE", "/characters/{who}", None),
]


@pytest.fixture
def document(service):
    status, data, _ = service.send("GET", "/v1/openapi.json")
    assert status == 200
    return json.loads(data)


def template(declared):
    return re.sub(r"<(\w+)>", r"{\1}", declared.rule)


def test_it_is_valid_and_describes_every_route(document):
    schemathesis.openapi.from_dict(document).validate()
    operations = {(m.upper(), path) for path, methods in document["paths"].items() for m in methods}
    assert operations == {(declared.method, template(declared)) for declared in ROUTES}
    for declared in ROUTES:
        assert declared.reply or declared.media != "application/json", declared.rule
    [limit] = [
        p for p in document["paths"][f"{REALM}/log"]["get"]["parameters"] if p["name"] == "limit"
    ]
    assert limit["schema"] == {"type": "integer", "minimum": 1, "maximum": 1000, "default": 100}
    backup = document["paths"][f"{REALM}/backup"]["get"]["responses"]["200"]
    assert set(backup["content"]) == {"application/json", "application/gzip"}


def test_real_replies_and_errors_fit_it(service, document):
    api = schemathesis.openapi.from_dict(document)
    forfeited(service)
    strike(service, duel(service)[0])
    Announcer(service)
    shared = {
        (d.method, template(d)) for d in ROUTES if d.view.__module__.startswith("service.admin")
    }
    called = set()

    def call(method, path, body=None, query="", **options):
        parts = PARTS | ({"name": "simple-duel"} if "rulebook" in path else {})
        reply = service.admin(method, path.format(**parts) + query, body, **options)
        responses = document["paths"][path][method.lower()]["responses"]
        assert (
            reply.headers["Content-Type"].partition(";")[0]
            in responses[str(reply.status)]["content"]
        )
        headers = {name.lower(): [value] for name, value in reply.headers}
        request = requests.Request(method, "http://localhost").prepare()
        api[path][method].validate_response(
            Response(reply.status, headers, reply.data, request, 0, False)
        )
        called.add((method, path))
        return reply

    for method, path, body in CHANGES:
        if method == "GET":
            for each in sorted(path for verb, path in shared if verb == "GET"):
                assert call("GET", each).status == 200, each
            continue
        path = path if path.startswith("/v1") else REALM + path
        if path.endswith("/hand-over"):
            service.player("Susan Resident", "vos").do("scene open")
        restoring = path.endswith("/backup")
        body = service.admin("GET", "/backup").data if restoring else body
        assert call(method, path, body, "?replace=true" * restoring).status < 300, path
    assert called == shared

    sheet = f"{REALM}/characters/{{who}}/{{system}}"
    errors = [call("GET", sheet), call("PATCH", sheet, "luck=1"), call("GET", sheet, token="wrong")]
    assert [reply.status for reply in errors] == [404, 400, 401]
    mistake = call("PUT", f"{REALM}/rulebooks/{{name}}", "format = 1\nnonsense\n")
    assert mistake.error["line"] == 2
    bad_row = call("POST", f"{REALM}/characters.csv", "username,system,level\nann,rptools,many")
    assert [each["row"] for each in bad_row.error["rows"]] == [2]


def test_no_generated_request_fails_or_gets_a_reply_that_is_not_described(real_redis):
    service = Service(real_redis)
    forfeited(service)
    duel(service)
    api = schemathesis.openapi.from_wsgi("/v1/openapi.json", service.app)
    operations = [found.ok() for found in api.get_all_operations()]
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]

    @settings(phases=[Phase.generate])
    @given(st.sampled_from(operations).flatmap(lambda op: op.as_strategy()), st.booleans())
    def check(case, real_names):
        # Made-up names alone would get no further than a 404.
        named = PARTS if real_names else {"realm": "main"}
        parts = case.path_parameters or {}
        parts |= {part: named[part] for part in parts.keys() & named.keys()}
        case.call_and_validate(headers={"Authorization": f"Bearer {service.token}"}, checks=checks)

    check()
