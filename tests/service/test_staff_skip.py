"""Whoever staff skip is no target until their next click, and nobody is left without a move."""

import pytest

from tests.march.scene import cast as march_cast
from tests.march.scene import two_factions

MINUTE = 60
POST_ORDER = ["rptools", "rpcss", "vos"]


def skipped_duel(service, system):
    """Staff have skipped Sue, and it is Bob's turn."""
    bob, sue = (service.player(f"{name} Resident", system) for name in ("Bob", "Sue"))
    if system == "rpcss":
        service.dice.load(1, 1, 1, 6, 6, 6)
        bob.do("attack sue")
    else:
        sue.do("challenge bob")
        bob.do("accept")
    service.ok("POST", "/fights/sue/skip")
    return bob, sue


@pytest.mark.parametrize("system", POST_ORDER)
def test_no_target_and_no_forfeit_until_the_next_click(service, system):
    bob, sue = skipped_duel(service, system)
    assert sue("sync").one("hover").endswith("Skipped: click to come back")
    service.clock.advance(90 * MINUTE)
    for command in ("attack", "attack sue"):
        reply = bob(command)
        assert reply.denied == "target_away"
        assert "forfeit" not in reply.body
    assert "forfeit" not in bob("status").body
    assert "Attack" not in bob("menu").buttons

    assert sue("menu").said.startswith("Sue is back.")
    assert sue("skip").denied == "too_soon"
    assert bob.do("attack sue").said.startswith("Bob attacks Sue")


@pytest.mark.parametrize("system", POST_ORDER)
def test_the_one_left_waiting_can_pass_and_then_skip_as_usual(service, system):
    bob, _ = skipped_duel(service, system)
    bob("menu")
    assert "Next: Sue." in bob.press("Done" if system == "vos" else "Pass").said
    service.clock.advance(20 * MINUTE)
    assert bob("skip bob").denied == "not_their_turn"
    # Had the staff skip left a mark, this second one would be a forfeit.
    assert "forfeits after 20 minutes" in bob.do("skip sue").said
    service.clock.advance(20 * MINUTE)
    assert "Sue forfeits" in bob("sync").told


@pytest.mark.parametrize("system", ["rptools", "rpcss"])
def test_a_realm_can_forbid_passing_with_someone_to_strike(service, system):
    service.edit_realm(rules={"common": {"passes_in_a_row": 0}})
    bob, sue = skipped_duel(service, system)
    sue("menu")
    assert "Pass" not in bob("menu").buttons
    assert bob("pass").denied == "must_attack"


def test_a_staff_skip_does_not_stop_a_forfeit_clock(service):
    bob, sue, carl = (service.player(f"{name} Resident") for name in ("Bob", "Sue", "Carl"))
    sue.do("challenge bob, carl")
    bob.do("accept")
    carl.do("accept")
    service.clock.advance(20 * MINUTE)
    bob.do("skip")
    for _ in range(3):
        service.ok("POST", "/fights/sue/skip")
    service.clock.advance(20 * MINUTE)
    assert "Sue forfeits" in bob("sync").told


def test_nobody_joins_against_the_skipped(service):
    _, sue = skipped_duel(service, "rpcss")
    sue("menu")
    service.ok("POST", "/fights/bob/skip")
    assert service.player("Carl Resident", "rpcss")("attack bob").denied == "target_away"


def test_a_mission_spares_those_that_the_phase_waited_for(service):
    gm, bob, hans = two_factions(service)
    gm.do("lend bob jeep")
    service.ok("POST", "/fights/bob.smith/skip")
    assert bob("sync").one("hover").endswith("Skipped: click to come back")
    assert hans("attack bob").denied == hans("attack jeep").denied == "target_away"
    assert {"Attack", "Pass"} & hans("menu").buttons.keys() == {"Pass"}
    bob("menu")
    assert hans.do("attack jeep").said.startswith("Hans fires at Bob's Jeep")


def test_a_mission_does_not_spare_those_who_had_acted(service):
    gm, bob, hans = march_cast(service)
    gm.do("mission open Dawn")
    bob.do("join gina")
    hans.do("join gina")
    gm.do("spawn infantry")
    gm.do("begin")
    bob.do("pass")
    service.ok("POST", "/fights/bob.smith/skip")
    assert gm("npc infantry attack hans").denied == "target_away"
    assert gm.do("npc infantry attack").said.startswith("Infantry fires at Bob")
