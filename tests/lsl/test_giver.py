"""The announcer hands out what staff have put in it."""

import pytest

from tests.lsl.scenes import DICE, TYPED, player

ASKING = 46


@pytest.fixture
def stocked(any_region):
    announcer, builder = any_region.rez("announcer.lsl"), any_region.avatar("Builder")
    builder.wear(DICE).put_in(announcer)
    builder.wear("titler.lsl", point=2).put_in(announcer)
    return announcer


def names(avatar):
    return sorted(gift.name for gift in avatar.gifts)


def test_a_touch_offers_huds_and_muting(any_region, stocked):
    bob = any_region.avatar("Bob Smith")
    bob.touch(stocked)
    bob.press("HUD")
    assert names(bob) == ["RP Tools dice", "Titler"]
    next(gift for gift in bob.gifts if gift.name != "Titler").copy_for(bob)
    bob.type(TYPED, "roll d6")
    assert "Bob Smith rolls" in bob.read()
    any_region.wait(10)
    bob.touch(stocked)
    bob.press("Mute")
    assert "muted" in bob.read()


def test_typing_works_too_but_asking_over_and_over_or_by_object_does_not(any_region, stocked):
    bob = any_region.avatar("Bob Smith")
    any_region.object_says(ASKING, "hud")
    with any_region.at_once():
        for _ in range(20):
            bob.type(ASKING, " HUD ")
    any_region.wait(20)
    assert names(bob) == ["RP Tools dice", "Titler"]
    bob.type(ASKING, "hud")
    assert len(bob.gifts) == 4


def test_an_empty_announcer_says_so(region):
    region.rez("announcer.lsl")
    bob = region.avatar("Bob Smith")
    bob.type(ASKING, "hud")
    assert bob.read() == "Staff have put no HUD in here."


def test_a_hud_with_an_old_key_says_where_to_get_a_new_one(any_region, stocked, service):
    bob = player(any_region, "Bob Smith")
    any_region.wait(16)
    service.ok("POST", "/keys/player/rotate")
    bob.type(TYPED, "roll")
    assert "The announcer in Mauve (128, 128, 25) gives them out" in bob.read()
    service.ok("DELETE", "/old-keys/player")
    bob.type(TYPED, "roll")
    assert "touch the region's announcer" in bob.read()
