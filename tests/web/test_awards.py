"""Awarding XP in the console."""

import pytest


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
