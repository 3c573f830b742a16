"""Scenes through the HUD route: wrong turns, and players who would rather not lose."""

import pytest

from engine.rules import MINUTE
from tests.rpcss.cast import news
from tests.vos.test_hud import duel, scene, text


@pytest.mark.parametrize("answer", ["refuse", "consent"])
def test_stalling_over_consent_does_not_get_the_shooter_skipped(service, answer):
    ann, bob, bill = scene(service)
    bob.do("headshot bill long")
    ann.do("approve")
    service.clock.advance(20 * MINUTE)
    assert bill("skip").denied == ann("skip").denied == "held_up"
    assert "Skip" not in bill("menu").buttons
    bob("sync")
    bill.do(answer)
    if answer == "consent":
        service.dice.load(1)
        bill.press("Confirm")
    else:
        assert text(bill.last) == "Bill calls off the head shot. 2 strikes left, next at 60."
    assert "It is still your turn." in bob("sync").told
    assert bill("skip").denied == "too_soon"
    service.clock.advance(20 * MINUTE)
    bill.do("skip")


def test_an_npc_never_bears_an_absent_players_name(service):
    ann = service.player("Ann Judge", "vos")
    service.player("Eve Hill", "vos", name="Lady Eve")
    ann.do("scene open")
    assert text(ann.do("npc lady eve")) == "Ann adds lady eve 2."
    assert text(ann.do("npc Eve Hill")) == "Ann adds Eve Hill 2."
    assert text(ann.do("npc Lady")) == "Ann adds Lady."


def test_for_takes_an_npcs_whole_name(service):
    ann = service.player("Ann Judge", "vos")
    ann.do("scene open")
    ann.do("npc 2 Guard")
    assert text(ann.do("stance for guard 2 melee axe")).startswith("Guard 2 fights with their axe")
    assert text(ann.do("check for Guard 2 str 50")).startswith("Guard 2 checks strength at 50")


def test_everyone_in_a_scene_is_told_their_way_out(service):
    ann, bob, eve = (service.player(name, "vos") for name in ("Ann A", "Bob B", "Eve E"))
    ann.do("scene open")
    assert "joins the scene" in bob.do("scene join ann").said
    for command in ("stats agility 40", "yield", "stop"):
        assert bob(command).one("deny").endswith("/9 leave")
        assert ann(command).one("deny").endswith("/9 scene end")
    assert bob("scene").one("deny").endswith("Ask Ann.")

    ann.do("npc Guard")
    ann.do("begin")
    assert "yield" in bob("leave").one("deny")
    eve.do("join ann")
    assert text(eve.do("leave")) == "Eve no longer asks to join."


@pytest.mark.parametrize("quiet", [False, True])
def test_a_quiet_scene_keeps_even_a_death_from_the_region(service, quiet):
    ann, bob, bill = scene(service)
    heard = news(service)
    if quiet:
        ann("scene")
        ann.press("Quiet")
    bob.do("headshot bill execution")
    ann.do("approve")
    bill.do("consent")
    service.dice.load(100)
    assert "Bill is dead." in bill.press("Confirm").said
    assert heard() == ([] if quiet else ["Bill has been shot dead. Bob has defeated Bill."])


def test_whoever_waits_for_the_skipped_is_told_how_long(service):
    _, bill = duel(service)
    service.clock.advance(20 * MINUTE)
    bill.do("skip")
    service.clock.advance(5 * MINUTE)
    assert "they forfeit in 15 minutes" in bill("chain").one("deny")
