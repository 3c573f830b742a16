"""Awarding XP in the console."""

import pytest

from tests.scenes.table import scene
from tests.web.visitor import Visitor


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("1,500", "1,500 XP went to"),
        ("50 XP", "50 XP went to"),
        ("1,5", "XP must be a whole number, not '1,5'"),
        ("10,20", "XP must be a whole number, not '10,20'"),
    ],
)
def test_an_amount_is_read_whole_or_refused(owner, service, typed, said):
    service.ok("PATCH", "/characters/bob.smith/rptools?new=true", {"level": 2})
    owner.get("/console/main/characters/bob.smith/rptools")
    assert said in owner.press("Award", {"xp": typed, "why": "the bridge"}).text


def test_two_colleagues_do_not_award_one_scene_twice(owner, service):
    _, bob = scene(service, "rptools")
    colleague = Visitor(service).log_in(service.token)
    for each in (owner, colleague):
        assert "For Bob." in each.get("/console/main/awards").text
    assert "50 XP went to Bob." in owner.press("Award", {"xp": "50", "why": "the wolf"}).text

    page = colleague.press("Award", {"xp": "40", "why": "the fight"})
    assert "Nothing was awarded" in page.text and "the wolf" in page.text
    assert service.sheet(bob)["xp"] == 50
    assert "40 XP went to Bob." in colleague.press("Award").text
    assert service.sheet(bob)["xp"] == 90
