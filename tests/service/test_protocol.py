"""Signing, validation, and acting exactly once."""

import base64
import re

import pytest
import redis

from service.store import transaction
from service.systems import SYSTEMS
from tests.support.hud import key_of
from tests.support.service import Service


@pytest.fixture
def bob(stored):
    return stored.player("Bob Smith")


def send(player, body=None, headers=None, **fields):
    usual_body, usual_headers = player.request("roll", **fields)
    headers = {k: v for k, v in (usual_headers | (headers or {})).items() if v is not None}
    return player.service.post("/v1/hud", usual_body if body is None else body, headers)


def test_a_hex_signature_works_too(bob):
    body, headers = bob.request("roll")
    headers["X-Signature"] = base64.b64decode(headers["X-Signature"]).hex()
    assert bob.service.post("/v1/hud", body, headers).said


def test_forgeries_are_refused(stored, bob):
    body, headers = bob.request("roll d20")
    forgeries = [
        (body.replace(b"d20", b"d21"), headers),
        (body, headers | {"X-SecondLife-Owner-Key": key_of("Susan Resident")}),
        (body, headers | {"X-Signature": ""}),
        (body, headers | {"X-Signature": "é" * 64}),
        bob.request("roll", realm="elsewhere"),
        bob.request("roll", realm="{x}*"),
    ]
    bob.hud_key = stored.keys()["announcer"]
    for forgery in [*forgeries, bob.request("roll")]:
        reply = stored.post("/v1/hud", *forgery)
        assert (reply.status, reply.denied) == (403, "bad_signature")
    assert stored.events() == []


@pytest.mark.parametrize(("off", "status"), [(120, 200), (-120, 200), (121, 403), (-121, 403)])
def test_time_may_be_two_minutes_off(bob, off, status):
    assert send(bob, time=int(bob.service.now) + off).status == status


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({"id": None}, "id"),
        ({"id": "a b"}, "id"),
        ({"id": "a" * 65}, "id"),
        ({"id": "a\n"}, "id"),
        ({"time": "noon"}, "time"),
        ({"system": "chess"}, "rptools"),
        ({"cmd": None}, "cmd"),
        ({"cmd": "é" * 513}, "1024 bytes"),
        ({"near": "bob"}, "near"),
        ({"near": ",".join(key_of(str(n)) for n in range(21))}, "20"),
        ({"headers": {"X-SecondLife-Owner-Key": None}}, "Owner-Key"),
        ({"headers": {"X-SecondLife-Region": None}}, "Region"),
        ({"body": b"cmd=%ff"}, "UTF-8"),
        ({"body": b"\xff"}, "UTF-8"),
    ],
)
def test_a_malformed_request_names_its_fault(service, fields, names):
    reply = send(service.player("Bob Smith"), **fields)
    assert (reply.status, reply.denied) == (400, "bad_request")
    assert names in reply.body
    assert service.events() == []


def test_an_oversized_body_is_413(bob):
    reply = send(bob, padding="x" * 8192)
    assert (reply.status, reply.denied) == (413, "too_large")


def test_the_rate_limit_is_per_avatar_and_ignores_forgeries(real_redis):
    service = Service(real_redis, rate_limit=5)
    bob, susan = service.player("Bob Smith"), service.player("Susan Resident")
    for _ in range(10):
        send(bob, headers={"X-Signature": "AAAA"})
    assert [bob("roll").status for _ in range(6)] == [200] * 4 + [429] * 2
    assert len(service.events("roll")) == 4
    assert susan("roll").status == 200
    assert 0 < real_redis.ttl(f"kb:{{main}}:rate:{bob.key}") <= 20


def test_a_repeated_id_gets_the_same_result_with_fresh_mail(stored, bob):
    first = bob("roll 10d100", id="once")
    stored.player("Susan Resident").do("challenge bob")
    stored.clock.advance(200)
    again = bob("roll 10d100", id="once")
    assert again.said == first.said
    assert "Susan challenges you" in again.told
    assert len(stored.events("roll")) == 1
    assert 590 < stored.redis.ttl(f"kb:{{main}}:reply:{bob.key}:once") <= 600


def test_ids_belong_to_one_avatar(stored, bob):
    bob("roll", id="shared")
    assert stored.player("Susan Resident")("roll", id="shared").said.startswith("Susan")


def test_an_id_reused_after_it_is_forgotten_gives_new_dice(stored, bob):
    bob("roll 20d100", id="lucky")
    stored.redis.delete(f"kb:{{main}}:reply:{bob.key}:lucky")
    bob("roll 20d100", id="lucky")
    first, second = stored.events("roll")
    assert first["rolls"][0]["dice"] != second["rolls"][0]["dice"]


def test_a_late_copy_of_a_refused_request_is_refused_too(stored, bob):
    susan = stored.player("Susan Resident")
    assert susan("accept", id="early").denied == "nothing_to_answer"
    bob.do("challenge susan")
    assert susan("accept", id="early").denied == "nothing_to_answer"


def test_a_lost_acknowledgement_is_unavailable_and_the_retry_finds_the_roll(bob, monkeypatch):
    commit = transaction.Transaction.commit

    def commit_then_lose_the_connection(tx):
        commit(tx)
        raise redis.ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(transaction.Transaction, "commit", commit_then_lose_the_connection)
        lost = bob("roll", id="unsure")
    assert (lost.status, lost.denied) == (200, "unavailable")
    assert bob("roll", id="unsure").receipt == bob.service.events()[0]["receipt"]
    assert len(bob.service.events()) == 1


def test_a_bug_is_unavailable_logged_and_changes_nothing(bob, monkeypatch, caplog):
    monkeypatch.setattr(type(SYSTEMS["rptools"]), "hover", lambda *_: 1 / 0)
    reply = bob("roll")
    assert (reply.status, reply.denied) == (200, "unavailable")
    assert "ZeroDivisionError" in caplog.text
    assert bob.service.events() == []


def test_two_huds_hearing_one_typed_command_act_once(stored, bob):
    spare = stored.player("Bob Smith")
    spare.object_key = key_of("a second HUD")
    now = int(stored.now)
    assert bob("roll", heard=now).said
    assert spare("roll", heard=now + 1).said is None
    assert bob("roll", heard=now + 1).said
    assert spare("roll", heard=now + 10).said
    assert len(stored.events("roll")) == 3


def test_verify_repeats_a_result_however_the_receipt_is_typed(stored, bob):
    line = bob("roll d20 to pick the lock").said
    text, receipt = line.split(" #")
    susan = stored.player("Susan Resident")
    for typed in (receipt, f"#{receipt.lower()}", receipt.replace("0", "O").replace("1", "l")):
        told = susan(f"verify {typed}").all("tell")
        assert re.match(f"#{receipt} is genuine, from 2027-01-15 08:00 UTC", told[0])
        assert told[1] == text
    assert susan("verify 0000000000").denied == susan("verify x").denied == "unknown_receipt"


def test_case_and_spaces_never_matter(service):
    bob = service.player("Bob Smith")
    service.player("Susan Jones")
    assert "challenges Susan" in bob("  CHALLENGE \t SUSAN   jones ").said


def test_an_unknown_command_suggests_the_nearest(service):
    assert "Did you mean attack?" in service.player("Bob Smith")("atack").body


def test_an_idle_look_writes_nothing(stored, bob):
    keys = set(stored.redis.keys())
    for command in ("sync", "menu", "status", "help"):
        bob.do(command)
    assert set(stored.redis.keys()) == keys


def test_gm_pages_staff_once_a_minute(service):
    bob, gail = service.player("Bob Smith"), service.player("Gail Master", scope="staff")
    assert bob("gm").denied == "no_staff"
    service.edit_realm(staff=[gail.key])
    assert bob("gm he keeps dodging").all("poke")[0] == gail.key
    assert gail("sync").told == "Bob (bob.smith) calls staff to Mauve: “he keeps dodging”"
    assert bob("gm again").denied == "too_soon"
