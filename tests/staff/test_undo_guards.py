"""Who may be put back into a fight, and who hears of a forfeit."""

import pytest

from tests.staff.helpers import duel, forfeited, staff_member, strike


def finished_duel(service):
    """Bob has won. Returns both fighters, and the receipt of the last blow."""
    bob, susan = duel(service)
    service.edit(susan, hp=1)
    return bob, susan, strike(service, bob).receipt


@pytest.mark.parametrize("banned", ["bob.smith", "susan"])
def test_an_undo_waits_until_the_ban_is_lifted(service, banned):
    bob, _, receipt = finished_duel(service)
    service.ok("POST", f"/characters/{banned}/ban")
    error = service.admin("POST", "/undo", {"receipt": receipt}).error
    assert error["code"] == "cannot_undo"
    assert "who is banned" in error["message"]
    assert service.sheet(bob)["fight"] is None

    service.ok("POST", f"/characters/{banned}/unban")
    service.ok("POST", "/undo", {"receipt": receipt})
    assert service.sheet(bob)["fight"] is not None


def test_a_ban_between_an_order_and_its_confirmation_stops_the_undo(service):
    *_, receipt = finished_duel(service)
    greta = staff_member(service)
    confirm = greta.do(f"staff undo #{receipt}").buttons["Confirm"]
    service.ok("POST", "/characters/susan/ban")
    assert greta(confirm).denied == "cannot_undo"


def test_an_undo_brings_back_nobody_who_is_erased_or_in_another_fight(service):
    bob, susan, receipt = finished_duel(service)
    service.player("Carl Jones")
    bob.do("challenge carl")
    assert service.admin("POST", "/undo", {"receipt": receipt}).error["code"] == "changed_since"
    bob.do("decline")
    service.ok("DELETE", f"/characters/{susan.key}")
    assert service.admin("POST", "/undo", {"receipt": receipt}).error["code"] == "cannot_undo"
    assert service.sheet(bob)["fight"] is None


def test_staff_huds_are_told_once_of_a_forfeit_that_waits(service):
    greta, hugo = staff_member(service, "rpcss"), staff_member(service, "vos", "Hugo Master")
    bob, _ = forfeited(service)
    assert greta.key in bob.last.all("poke")
    for member in (greta, hugo):
        assert member("sync").told.count("Susan has forfeited to Bob in RPCSS") == 1
    assert "staff forfeit susan" in greta.last.told
    assert "1 forfeit" in greta("staff").one("menu")
    greta("staff waive susan")
    greta.press("Confirm")
    assert "forfeit" not in greta("staff").one("menu")


def test_staff_are_left_in_peace_by_a_forfeit_that_does_no_lasting_harm(service):
    greta = staff_member(service)
    service.ok("PATCH", "/rules/common", {"skips_to_forfeit": 1})
    _, susan = duel(service)
    service.clock.advance(20 * 60)
    assert "forfeits" in susan.do("skip").said
    assert greta("sync").told == ""
