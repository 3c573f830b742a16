"""Stored rule changes that an upgrade has outdated."""

import json

import pytest

from engine.march.rules import MarchRules
from engine.rules import CommonRules, usable_changes
from tests.staff.helpers import backup_of, duel, restore, strike
from tests.web.visitor import Visitor

OUTDATED = {"rest_seconds": 60, "retired": {"deep": 1}, "dice": {"sides": 1, "dice": 2}}
IGNORED = ["retired.deep", "dice.sides"]


@pytest.fixture
def outdated(service):
    service.edit_realm(rules={"rptools": OUTDATED, "common": {"afk_seconds": 1}})
    return service


def test_play_goes_on_under_the_changes_that_still_hold(outdated):
    bob, _ = duel(outdated)
    assert "12 (6+6) vs 2 (1+1)" in strike(outdated, bob).said
    shown = outdated.ok("GET", "/rules/rptools")
    assert (shown["rules"]["rest_seconds"], shown["rules"]["dice"]["sides"]) == (60, 6)
    reasons = {each["setting"]: each["reason"] for each in shown["ignored"]}
    assert list(reasons) == IGNORED
    assert "no longer such a setting" in reasons["retired.deep"]
    assert "must now be" in reasons["dice.sides"]
    assert len(outdated.ok("GET", "/fights/bob.smith")["ignored_rules"]) == 3
    outdated.ok("GET", "/rules")
    outdated.ok("GET", "/rules/rptools/settings")


@pytest.mark.parametrize(
    ("method", "query", "body", "left"),
    [
        ("PATCH", "", {"rest_seconds": 90}, {"rest_seconds": 90}),
        ("PATCH", "", {"retired": None}, {"rest_seconds": 60}),
        ("DELETE", "?setting=retired.deep", None, {"rest_seconds": 60}),
        ("DELETE", "?setting=dice.sides", None, {"rest_seconds": 60}),
        ("DELETE", "", None, {}),
    ],
)
def test_a_change_deletes_them_and_the_log_says_so(outdated, method, query, body, left):
    saved = outdated.ok(method, f"/rules/rptools{query}", body)
    assert saved["ignored"] == []
    assert {name: value for name, value in saved["changes"].items() if name != "dice"} == left
    assert "Deleted retired.deep = 1" in outdated.events("rules")[-1]["text"]


def test_a_retired_setting_cannot_be_set_again(outdated):
    assert outdated.admin("PATCH", "/rules/rptools", {"retired": 2}).error["code"] == "bad_setting"


def test_the_console_tells_staff_and_clears_them(outdated):
    owner = Visitor(outdated).log_in(outdated.token)
    assert "ignores 3 saved rule changes" in owner.page.text
    assert "dice.sides = 1, because it must now be" in owner.get("/console/main/rules/rptools").text
    assert owner.press("Preview the odds").status == 200
    assert "is ignored" not in owner.press("Delete all the ignored changes").text
    assert outdated.ok("GET", "/rules/rptools")["changes"]["rest_seconds"] == 60


def test_a_backup_with_them_restores_with_a_warning(outdated):
    bob, _ = duel(outdated)
    saved = backup_of(outdated)
    assert json.loads(saved["fights"][0]["rules"])["rptools"] == OUTDATED
    preview = restore(outdated, saved, query="?preview=true").json
    assert sum("is ignored" in warning for warning in preview["warnings"]) == 3
    assert sum("is ignored" in note for note in restore(outdated, saved).json["notes"]) == 3
    assert "Hit!" in strike(outdated, bob).said


def test_changes_that_need_each_other_stay_together():
    sound = {"skip_seconds": 9000, "idle_seconds": 10_000}
    kept, ignored = usable_changes(CommonRules, sound | {"gone": 1, "max_fighters": 99})
    assert kept == sound
    assert [each.path for each in ignored] == [("gone",), ("max_fighters",)]


def test_a_new_row_loses_only_its_retired_cell(service):
    row = next(iter(service.ok("GET", "/rules/march")["rules"]["weapons"].values()))
    kept, ignored = usable_changes(MarchRules, {"weapons": {"sling": row | {"luck": 1}}})
    assert kept == {"weapons": {"sling": row}}
    assert [each.path for each in ignored] == [("weapons", "sling", "luck")]
