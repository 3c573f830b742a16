"""Rules as data."""

import pytest

from service.operations.house_rules.rules import sections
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
    assert logged["text"] == (
        "Staff changed the rules of RP Tools. Dice: 2d6 → 2d20; Staff set levels: no → yes."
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
        ("march", "units.light tank.hp=0", "units.light tank.hp: must be a whole number"),
        ("march", "units.mech.hp=3", "units.mech: Object missing required field `armour`"),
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


# The house rules of each system, each with a value that is not its default.
HOUSE_RULES = {
    "common": {
        "challenge_seconds": 60,
        "skip_seconds": 600,
        "idle_seconds": 3600,
        "pause_seconds": 86400,
        "afk_seconds": 600,
        **{
            f"announce.{kind}": False
            for kind in ("start", "end", "defeat", "death", "wound", "post", "reset")
        },
    },
    "rptools": {"staff_set_levels": True, "rest_seconds": 600},
    "rpcss": {"offer_seconds": 60, "seconds_per_hp": 3600, "recovery_waits_for_treatment": True},
    "vos": {
        "stagger.chance": 25,
        "sheets.each": 60,
        "sheets.total": 400,
        "min_strikes": 1,
        "chain_from_base": True,
        "hits": 0,
    },
    "march": {
        "recruit_missions": 2,
        "weapons.light gun.needs.heavy": 19,
        "damage.bullet holes": [{"from_face": 2, "least": 2, "most": 2}],
        "units.fortress.hp": 8,
        "units.bomber.hp": 6,
        "units.bomber.ammo.bombs.most": 3,
        "units.artillery.untrained_needs": 19,
        "units.light tank.ammo.shells.most": 40,
        "kits.rifleman.ammo.rounds.each": 10,
        "parts.tank": ["its turret"],
    },
}


@pytest.mark.parametrize("section", HOUSE_RULES)
def test_house_rules_are_changed_and_put_back(service, section):
    def values():
        settings = service.ok("GET", f"/rules/{section}/settings")["settings"]
        return {setting["name"]: setting["value"] for setting in settings}

    defaults, wanted = values(), HOUSE_RULES[section]
    assert all(defaults[name] != value for name, value in wanted.items())
    service.ok("PATCH", f"/rules/{section}", wanted)
    assert values() == defaults | wanted
    service.ok("PATCH", f"/rules/{section}", dict.fromkeys(wanted))
    assert values() == defaults


@pytest.mark.parametrize("section", sections())
def test_every_setting_is_taken_back_as_it_is_shown(service, section):
    shown = service.ok("GET", f"/rules/{section}")
    settings = service.ok("GET", f"/rules/{section}/settings")["settings"]
    by_name = {setting["name"]: setting["value"] for setting in settings}
    for body in (shown["rules"], by_name):
        assert service.ok("PATCH", f"/rules/{section}", body) == shown
