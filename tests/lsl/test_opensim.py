"""What differs on OpenSimulator, each as it was seen on the real 0.9.3.0."""

import pytest

from tests.lsl.scenes import DICE, TYPED, player
from tests.region.fixtures import open_region


def test_second_lifes_script_plays_on_the_development_version(service):
    with open_region(service, opensim=True, has_hmac=True) as region:
        player(region, "Bob Smith").type(TYPED, "roll d20")
        assert region.said[0].startswith("Bob Smith rolls d20")


@pytest.mark.parametrize(
    ("region_name", "object_name", "owner", "culprit"),
    [
        ("Château", "Dice", "Bob Smith", "this region"),
        ("Mauve", "Würfel ⚔", "Bob Smith", "this object"),
        ("Mauve", "Dice", "Zoë Smith", "its owner"),
    ],
)
def test_a_name_that_cannot_be_sent_is_named_at_once(
    opensim, region_name, object_name, owner, culprit
):
    opensim.name = region_name
    bob = opensim.avatar(owner)
    hud = bob.wear(DICE, name=object_name)
    for tries in range(1, 8):
        (line,) = bob.read().split("\n")
        assert line.startswith(f"Rename {culprit} in plain letters")
        assert len(hud.requests) == tries
        bob.click()


def test_renaming_mends_it(opensim):
    bob = player(opensim, "Bob Smith", name="Würfel ⚔")
    bob.hud.name = "Wuerfel"
    bob.click()
    assert "Challenge" in bob.buttons


def test_second_lifes_script_also_stops_at_such_a_name(service):
    with open_region(service, opensim=True, has_hmac=True) as region:
        bob = region.avatar("Bob Smith")
        hud = bob.wear(DICE, name="Würfel")
        region.wait(90)
        assert (len(hud.requests), len(bob.chat)) == (1, 1)
        assert bob.chat[0].startswith("Rename this region, this object or its owner")


def test_an_announcer_shows_what_to_rename(opensim):
    assert "Rename this region" in opensim.neighbour("Château").rez("announcer.lsl").hover


def errors_seen_by(avatar):
    return [message for message in avatar.messages if message.how == "error"]


def test_a_blocked_address_costs_bystanders_one_error(opensim):
    bob, bystander = player(opensim, "Bob Smith"), opensim.avatar("By Stander")
    bob.hud.fail("refused", times=6)
    clicked = opensim.now
    bob.click()
    opensim.wait(90)
    assert len(errors_seen_by(bystander)) == 1
    assert "may not call https://referee.example.org" in bob.messages[-1].text
    assert bob.messages[-1].time - clicked < 2


def test_a_blocked_announcer_stops_calling_until_its_owner_touches_it(opensim):
    owner, bystander = opensim.avatar("Sim Owner"), opensim.avatar("By Stander")
    announcer = opensim.rez("announcer.lsl", owner=owner)
    announcer.fail("refused")
    opensim.wait(600)
    bystander.touch(announcer)
    assert len(errors_seen_by(bystander)) == 1
    assert "may not call its address" in announcer.hover
    owner.touch(announcer)
    assert announcer.hover == "Announcer: on duty"


def test_a_button_whose_description_was_garbled_says_so(opensim, service):
    bob = player(opensim, "Bob Smith", buttons=["roll d20 für 龍"])
    bob.click("roll d20 für 龍")
    assert "garbled this button's description" in bob.read()
    assert service.events("roll") == []


def test_a_line_heard_at_both_ends_of_a_teleport_acts_once(opensim, service):
    bob = player(opensim, "Bob Smith")
    with opensim.at_once():
        bob.type(TYPED, "roll d20")
        opensim.wait(0.3)
        bob.teleport(opensim.neighbour("Teal"))
    opensim.wait(10)
    assert len({r.fields["id"] for r in bob.hud.requests if r.fields["cmd"] == "roll d20"}) == 2
    assert len(service.events("roll")) == 1
