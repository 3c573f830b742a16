"""Reading, editing, resetting and banning by the admin API."""

from urllib.parse import quote

import pytest

from tests.staff.helpers import Announcer, duel, forfeited, refusal, strike
from tests.support.hud import key_of


@pytest.mark.parametrize(
    ("legacy_name", "spellings"),
    [
        ("Bob Smith", ["bob.smith", "Bob Smith", "BOB.SMITH", " bob   smith "]),
        ("Bob Resident", ["bob", "Bob", "bob.resident", "Bob Resident"]),
    ],
)
def test_every_spelling_of_who_finds_the_same_avatar(service, legacy_name, spellings):
    for name in ("Bob Smith", "Bob Resident", "Bobby Resident"):
        service.player(name)
    key = key_of(legacy_name)
    for who in map(quote, [*spellings, key, key.upper()]):
        assert service.ok("GET", f"/characters/{who}/rptools")["key"] == key
        assert service.ok("POST", f"/characters/{who}/reset")["characters"][0]["key"] == key
        assert service.ok("GET", f"/log?who={who}")["events"][0]["target"] == key


def test_an_unknown_name_is_404_with_near_matches(service):
    duel(service)
    reply = service.admin("GET", "/characters/bob.smiht/rptools")
    assert refusal(reply) == (404, "unknown_avatar")
    assert reply.error["choices"] == ["bob.smith"]
    assert "Did you mean bob.smith?" in reply.error["message"]
    assert refusal(service.admin("GET", "/characters/susan/chess")) == (404, "unknown_system")
    assert refusal(service.admin("GET", "/characters/susan/rpcss")) == (404, "no_character")


@pytest.mark.parametrize(
    "body", ['{"level": 120, "hp": 3}', "level=120&hp=3", '\ufeff{"level": "120",\r\n"hp": 3.0}']
)
def test_a_sheet_is_edited_by_json_or_form(service, body):
    bob = service.player("Bob Smith")
    sheet = service.ok("PATCH", "/characters/bob.smith/rptools", body)
    assert (sheet["level"], sheet["hp"], sheet["max_hp"]) == (120, 3, 4)
    assert "Staff changed Bob's sheet: HP 3 (was 2), level 120 (was 1)." in bob("sync").told
    assert service.events("edit")[0]["staff"] == "owner"


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("levle=3", "unknown_field", "levle. Allowed: hp, level"),
        ("level=0", "bad_value", "level: must be a whole number from 1 to 9999"),
        ('{"level": 2.5}', "bad_value", "level: must be a whole number"),
        ('{"level": true}', "bad_value", "level: must be a whole number"),
        ("level=50&hp=4", "bad_value", "hp: must be from 0 to 3"),
        ("", "bad_body", "hp, level"),
        ("{level: 3}", "bad_body", "looks like JSON"),
        ("[1]", "bad_body", "JSON object"),
        (b"level=\xff", "bad_body", "UTF-8"),
    ],
)
def test_a_bad_edit_names_the_field_and_changes_nothing(service, body, code, words):
    bob = service.player("Bob Smith")
    before = service.sheet(bob)
    reply = service.admin("PATCH", "/characters/bob.smith/rptools", body)
    assert refusal(reply) == (400, code)
    assert words in reply.error["message"]
    assert (service.sheet(bob), service.events()) == (before, [])


def test_an_oversized_body_is_refused(service):
    reply = service.admin("POST", "/announcements", "text=" + "x" * 300_000)
    assert refusal(reply) == (413, "too_large")


def test_a_reset_heals_frees_and_tells_but_keeps_the_level(stored):
    bob, susan = duel(stored)
    stored.edit(susan, level=60)
    strike(stored, bob)
    news = Announcer(stored)
    [sheet] = stored.ok("POST", "/characters/susan/reset")["characters"]
    assert (sheet["hp"], sheet["max_hp"], sheet["level"], sheet["fight"]) == (3, 3, 60, None)
    assert stored.sheet(bob)["fight"] is None
    assert "Staff have reset Susan." in susan("sync").told
    assert "Staff have reset Susan." in news()[0]


def test_a_reset_can_be_narrowed_to_one_system(service):
    in_each = [service.player("Bob Smith", system) for system in ("rptools", "rpcss")]
    for character in in_each:
        service.edit(character, hp=1)
    service.ok("POST", "/characters/bob.smith/reset?system=rpcss")
    assert [service.sheet(character)["hp"] for character in in_each] == [1, 2]
    both = service.ok("GET", "/characters/bob.smith")["characters"]
    assert [sheet["system"] for sheet in both] == ["rptools", "rpcss"]


def test_a_ban_shuts_out_every_hud_until_it_is_lifted(stored):
    bob, susan = duel(stored)
    other_hud = stored.player("Bob Smith", "rpcss")
    assert stored.ok("POST", "/characters/bob.smith/ban", "reason=god-modding")["banned"]
    reply = bob("attack")
    assert reply.denied == "banned"
    assert "Staff have banned you here. Reason: god-modding" in reply.told
    assert other_hud("roll").denied == "banned"
    assert stored.sheet(susan)["fight"] is None
    assert susan("challenge bob").denied == "target_banned"

    stored.ok("POST", "/characters/bob.smith/unban")
    assert "Staff have lifted your ban." in bob.do("challenge susan").told
    about_bob = stored.ok("GET", "/log?who=bob.smith")["events"]
    assert [e["kind"] for e in about_bob if "ban" in e["kind"]] == ["unban", "ban"]


@pytest.mark.parametrize(
    ("confirm", "hp", "role"), [(True, 0, "foundling"), (False, 3, "head-warlord")]
)
def test_a_forfeit_does_lasting_harm_only_if_staff_confirm_it(service, confirm, hp, role):
    bob, susan = forfeited(service)
    [waiting] = service.ok("GET", "/characters?forfeit=true")["characters"]
    assert (waiting["key"], waiting["forfeit_to"]) == (susan.key, bob.key)
    service.dice.load(1, 1, 1)
    sheet = service.ok("POST", "/characters/susan/rpcss/forfeit", {"confirm": confirm})
    assert (sheet["hp"], sheet["role"], sheet["forfeit_to"]) == (hp, role, None)
    assert "Susan's forfeit to Bob." in susan("sync").told + susan("sync").told
    again = service.admin("POST", "/characters/susan/rpcss/forfeit", "confirm=true")
    assert refusal(again) == (409, "no_forfeit")


def test_a_forfeit_to_a_deleted_character_is_not_credited_to_the_next(service):
    bob, susan = forfeited(service)
    service.edit_realm(max_characters_in={"rpcss": 2})
    bob.do("character rename Aldric")
    bob.do("character new Brannoc")
    service.ok("DELETE", "/characters/bob.smith/rpcss/Aldric")
    service.ok("POST", "/characters/susan/rpcss/forfeit", {"confirm": True})
    assert "Susan's forfeit to Bob." in susan("sync").told + susan("sync").told
    assert service.sheet(bob)["character"] == "Brannoc"
