"""Rules as data."""

import pytest

from service.operations.rules import sections
from tests.staff.helpers import duel, refusal, strike
from tests.support.service import Service


@pytest.mark.parametrize(
    "body",
    [
        '{"dice": {"sides": 20}, "staff_set_levels": true}',
        '{"dice.sides": 20, "staff_set_levels": "yes"}',
        "dice.sides=20&staff_set_levels=on",
    ],
)
def test_a_change_is_json_or_dotted_form_fields(service, body):
    changed = service.ok("PATCH", "/rules/rptools", body)
    assert changed["changes"] == {"dice": {"sides": 20}, "staff_set_levels": True}
    assert changed["rules"]["dice"] == {"dice": 2, "sides": 20, "bonus": 0}
    assert service.ok("GET", "/rules/rptools") == changed
    assert service.player("Bob Smith")("level 5").denied == "staff_only"
    [logged] = service.events("rules")
    assert (
        logged["text"] == "Staff changed the rptools rules: dice.sides 20, staff_set_levels true."
    )


def test_a_table_is_changed_whole_or_by_row_and_put_back(service):
    bob = service.player("Bob Smith")
    service.ok("PATCH", "/rules/rptools", "hearts.0.hearts=5&hearts_per_hit=2&rest_seconds=60")
    assert service.sheet(bob)["max_hp"] == 5
    service.ok("PATCH", "/rules/rptools", 'hearts=[{"from_level": 1, "hearts": 7}]')
    assert service.sheet(bob)["max_hp"] == 7
    service.ok("DELETE", "/rules/rptools?setting=hearts")
    assert service.sheet(bob)["max_hp"] == 2
    left = service.ok("PATCH", "/rules/rptools", {"rest_seconds": None})
    assert left["changes"] == {"hearts_per_hit": 2}
    assert service.ok("DELETE", "/rules/rptools")["changes"] == {}


@pytest.mark.parametrize(
    ("section", "body", "words"),
    [
        ("rptools", "dice.sides=1", "dice.sides: must be a whole number from 2 to 1000"),
        ("rptools", "dice.sides=2.5", "dice.sides: must be a whole number"),
        ("rptools", "dice.side=8", "no setting 'dice.side'. Allowed there: dice, sides, bonus"),
        ("rptools", '{"dyce": null}', "no setting 'dyce'"),
        ("rptools", "dice=2d8", "dice: must be an object with dice, sides and bonus"),
        ("rptools", "dice=3&dice.sides=8", "dice: must be an object"),
        ("rptools", "hearts=3&hearts.0.hearts=8", "hearts: must be a list"),
        ("rptools", "hearts.8.hearts=3", "Allowed there: 0 to 7"),
        ("rptools", "hearts.0.from_level=2", "must start at from_level 1"),
        ("rptools", '{"hearts": []}', "hearts: must be a list of 1 to 50"),
        ("rptools", '{"hearts": [{"hearts": 2}]}', "Its fields are from_level and hearts"),
        ("rptools", "hearts=[1", "not valid JSON"),
        ("rptools", "staff_set_levels=maybe", "must be true or false"),
        ("rpcss", "wound_dice.dice=1", "so that every roll has a band"),
        ("common", "skip_seconds=9000", "idle_seconds must be more than skip_seconds"),
    ],
)
def test_unsound_rules_are_refused_whole(service, section, body, words):
    reply = service.admin("PATCH", f"/rules/{section}", body)
    assert reply.status == 400
    assert words in reply.error["message"]
    assert service.ok("GET", f"/rules/{section}")["changes"] == {}


def test_an_unknown_section_lists_those_there_are(service):
    reply = service.admin("GET", "/rules/chess")
    assert refusal(reply) == (404, "unknown_system")
    assert reply.error["choices"] == [s["section"] for s in service.ok("GET", "/rules")["sections"]]


def test_other_workers_follow_at_once_but_a_fight_keeps_its_rules(stored):
    bob, susan = duel(stored)
    other_worker = Service(stored.redis, stored.clock)
    other_worker.ok("PATCH", "/rules/rptools", "dice.sides=20&hearts_per_hit=2")
    strike(stored, bob)
    assert stored.sheet(susan)["hp"] == 1
    stored.ok("POST", "/fights/susan/end")
    duel(stored)
    assert "Bob wins" in strike(stored, bob, (20, 20, 1, 1)).said
    assert [event["rolls"][0]["sides"] for event in stored.events("attack")] == [6, 20]


def other_values(value):
    """Values near this one, of which the rules should allow at least one."""
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1]
    if isinstance(value, str):
        return [f"{value}s"]
    if isinstance(value, dict):
        return [value | {name: new} for name in value for new in other_values(value[name])]
    return [*([*value[:-1], new] for new in other_values(value[-1])), value[:-1]]


@pytest.mark.parametrize("section", sections())
def test_every_setting_can_be_changed_and_put_back(service, section):
    path = f"/rules/{section}"
    settings = service.ok("GET", f"{path}/settings")["settings"]
    assert settings
    for setting in settings:
        name = setting["name"]
        assert setting["value"] == setting["default"]
        replies = (service.admin("PATCH", path, {name: v}) for v in other_values(setting["value"]))
        accepted = next((reply for reply in replies if reply.status == 200), None)
        assert accepted and accepted.json["changes"], name
        assert service.ok("DELETE", f"{path}?setting={name}")["changes"] == {}
