"""Signed values on a sheet, and the words that staff read about it."""

import pytest

from tests.march.scene import two_factions
from tests.staff.helpers import staff_member
from tests.web.visitor import Visitor


@pytest.fixture
def bree(service):
    player = service.player("Bree Resident")
    service.edit(player, level=100)
    return player


@pytest.mark.parametrize(
    ("typed", "level"),
    [
        ("bree level +5", 105),
        ("bree level + 5", 105),
        ("bree level+5", 105),
        ("bree level += 5", 105),
        ("bree level=+5", 105),
        ("level bree + 5", 105),
        ("bree level ＋5", 105),
        ("bree level -5", 95),
        ("bree level −5", 95),
        ("level bree - 5", 95),
        ("bree level 5", 5),
        ("bree Level to 5", 5),
    ],
)
def test_a_sign_adds_on_the_staff_hud(service, bree, typed, level):
    greta = staff_member(service)
    assert "It is now 100." in greta.do(f"staff set {typed}").told
    assert f"level {level} (was 100)" in greta.press("Confirm").told
    assert service.sheet(bree)["level"] == level


def test_a_step_is_added_to_the_sheet_as_it_is_when_confirmed(service, bree):
    greta = staff_member(service)
    assert "Raise level by 5 for Bree" in greta("staff set bree level +5").told
    service.edit(bree, level=200)
    greta.press("Confirm")
    assert service.sheet(bree)["level"] == 205


@pytest.mark.parametrize(
    ("body", "level"),
    [('{"level": "+5"}', 105), ('{"level": "-5"}', 95), ("level=%2B5", 105), ("level=-5", 95)],
)
def test_a_sign_adds_in_the_admin_api(service, bree, body, level):
    assert service.ok("PATCH", "/characters/bree/rptools", body)["level"] == level


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("level=+5", "To add, send level=%2B5"),
        ('{"level": -5}', "level: must be a whole number from 1"),
        ("level=-100", "It is 100, so -100 would make it 0."),
        ("hp=%2B9", "hp: must be from 0 to"),
    ],
)
def test_a_sign_that_cannot_be_followed_is_refused(service, bree, body, says):
    before = service.sheet(bree)
    assert says in service.admin("PATCH", "/characters/bree/rptools", body).error["message"]
    assert service.sheet(bree) == before


def test_a_sign_adds_in_the_console(service, bree):
    owner = Visitor(service)
    owner.log_in(service.token)
    owner.get("/console/main/characters/bree/rptools")
    assert "max_hp" not in owner.press("Save sheet", {"sheet.level": " +5"}).text
    assert service.sheet(bree)["level"] == 105


def test_the_question_gives_the_value_in_the_players_own_fight(service):
    two_factions(service)
    greta = staff_member(service, "march")
    assert "It is now 80." in greta("staff set bob ammo -5").told
    assert "ammo 75 (was 80)" in greta.press("Confirm").told


def test_a_name_in_a_refusal_is_left_as_it_is(service):
    head = service.player("Bob Smith", "rpcss", name="True false max")
    service.edit(head, role="head-warlord", faction="Ravens")
    service.edit(service.player("Susan Resident", "rpcss"), faction="Ravens")
    refusal = staff_member(service, "rpcss")("staff set susan role head-warlord").one("deny")
    assert "True false max" in refusal


def test_a_dash_in_a_text_value_is_no_sign(service):
    bob, greta = service.player("Bob Smith", "vos"), staff_member(service, "vos")
    greta("staff set bob firearm weapon MG-42")
    assert "firearm weapon MG-42 (was " in greta.press("Confirm").told
    assert service.sheet(bob)["firearm_weapon"] == "MG-42"


@pytest.mark.parametrize(
    ("system", "field", "value", "problem"),
    [
        ("rptools", "level", "many", "Level must be a whole number from 1 to 9999."),
        ("rpcss", "needs_treatment", "maybe", "Needs treatment must be yes or no."),
        ("vos", "dead", "maybe", "Dead must be yes or no."),
        ("vos", "melee_weapon", "x" * 99, "Melee weapon is at most"),
        ("march", "kit", "x" * 41, "Kit must be at most 40 characters."),
        ("march", "vehicle_hp", "-1", "Vehicle HP must be a whole number"),
    ],
)
def test_people_read_labels_and_programs_read_field_names(service, system, field, value, problem):
    service.player("Bob Smith", system)
    assert problem in staff_member(service, system)(f"staff set bob {field} {value}").one("deny")
    reply = service.admin("PATCH", f"/characters/bob.smith/{system}", {field: value})
    assert reply.error["message"].startswith(field)
