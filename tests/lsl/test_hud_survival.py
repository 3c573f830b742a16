"""Whatever the network and the grid do, an action happens once and the wearer knows."""

import pytest

from tests.lsl.scenes import LINK, TYPED, duel, hearts, load_hit, player, sent


def assert_one_hit(region, service, bob, sue):
    region.wait(120)
    (attack,) = service.events("attack")
    assert hearts(service, sue) == 1
    assert sum(attack["receipt"] in line for line in region.said) == 1
    assert len({request.fields["id"] for request in sent(bob.hud, "attack sue")}) == 1


@pytest.mark.parametrize(
    "fault",
    [
        *("lost", "twice", "cut", "slow", "timeout", "bad gateway", "throttled"),
        *(404, 499, 502, 503, 429),
        (200, "deny unavailable The store did not answer.\nend\n"),
        (200, "<html>Welcome to the tunnel</html>"),
    ],
    ids=str,
)
def test_an_attack_lands_once_despite(any_region, service, fault):
    bob, sue = duel(any_region)
    load_hit(service)
    bob.hud.fail(fault, times=1 if fault == "twice" else 2)
    bob.type(TYPED, "attack sue")
    assert_one_hit(any_region, service, bob, sue)


def test_a_service_that_is_always_slow_is_still_heard(region, service):
    bob, sue = duel(region)
    load_hit(service)
    bob.hud.fail("slow", times=6)
    bob.type(TYPED, "attack sue")
    assert_one_hit(region, service, bob, sue)


@pytest.mark.parametrize("upset", ["teleport", "region change", "re-attach", "restart"])
def test_an_attack_lands_once_when_its_reply_is_lost_to(region, service, upset):
    bob, sue = duel(region)
    load_hit(service)
    with region.at_once():
        bob.type(TYPED, "attack sue")
        region.wait(0.15)
        assert len(service.events("attack")) == 1
        if upset == "teleport":
            bob.teleport(region)
        elif upset == "region change":
            bob.teleport(region.neighbour("Teal"))
        elif upset == "re-attach":
            bob.hud.detach()
            bob.hud.attach()
        else:
            region.restart(60)
    region.wait(3)
    (attack,) = service.events("attack")
    assert bob.read().count(attack["receipt"]) == 1
    assert hearts(service, sue) == 1


def test_a_retry_has_a_new_time_but_the_first_heard(region):
    bob = player(region, "Bob Smith")
    bob.hud.fail(503)
    bob.type(TYPED, "roll")
    first, second = (request.fields for request in sent(bob.hud, "roll"))
    assert int(second["time"]) > int(first["time"])
    assert second["heard"] == first["heard"]


def test_a_retry_never_outlives_the_services_memory_of_its_id(region, service):
    bob = player(region, "Bob Smith")
    bob.hud.fail("lost")
    with region.at_once():
        bob.type(TYPED, "roll d20")
        bob.type(TYPED, "roll d6")
        region.wait(1)
        bob.hud.detach()
    region.wait(601)
    bob.hud.attach()
    region.wait(60)
    assert len(service.events("roll")) == 1
    told = bob.read()
    assert 'see whether "roll d20" went through' in told
    assert '"roll d6" was not sent' in told


def test_in_an_outage_it_backs_off_then_says_so_and_later_recovers(any_region, service):
    bob = player(any_region, "Bob Smith")
    any_region.network.down = True
    bob.type(TYPED, "roll d20")
    bob.type(TYPED, "roll d6")
    any_region.wait(300)
    told = bob.read()
    assert 'Still trying "roll d20"' in told
    assert "cannot be reached (HTTP 502)" in told
    assert '"roll d6" was not sent' in told
    assert len(sent(bob.hud, "roll d20")) == 6
    assert any_region.now - bob.hud.requests[-1].time > 200

    any_region.network.down = False
    bob.type(TYPED, "roll d8")
    assert [event["rolls"][0]["sides"] for event in service.events("roll")] == [8]


def test_errors_between_successes_do_not_add_up_to_five_a_minute(region, service):
    bob = player(region, "Bob Smith")
    for _ in range(8):
        bob.hud.fail(502)
        bob.type(TYPED, "roll")
        region.wait(3)
    region.wait(200)
    assert bob.hud.script.server_errors.peak == 4
    assert len(service.events("roll")) + bob.read().count("was not sent") == 8


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((403, ""), "bot check, or because this script is out of date"),
        ((403, "<html>Just a moment...</html>"), "(HTTP 403) by a firewall or a bot check. Please"),
        ((403, "deny bad_time The clocks differ.\nend\n"), "The clocks differ."),
        ((400, ""), "turned away (HTTP 400)"),
        ((301, ""), "https://referee.example.org was turned away (HTTP 301)"),
        ((405, "say Not from the referee\nend\n"), "(HTTP 405)"),
    ],
)
def test_a_final_refusal_is_explained_and_not_retried(region, answer, words):
    bob = player(region, "Bob Smith")
    bob.hud.fail(answer)
    bob.type(TYPED, "roll")
    region.wait(60)
    (line,) = bob.read().split("\n")
    assert words in line
    assert len(sent(bob.hud, "roll")) == 1


def test_a_tunnel_that_stays_off_is_named_as_the_likely_cause(region):
    bob = player(region, "Bob Smith")
    bob.hud.fail((404, "The endpoint is offline."), times=6)
    bob.type(TYPED, "roll")
    region.wait(90)
    assert "cannot be reached (HTTP 404: its tunnel may be off" in bob.read()


def test_a_call_that_second_life_refuses_is_tried_again(region, service):
    bob, sue = duel(region)
    load_hit(service)
    bob.hud.fail("refused", times=2)
    bob.type(TYPED, "attack sue")
    assert_one_hit(region, service, bob, sue)


def test_a_crash_that_rolls_the_script_back_rolls_nothing_twice(any_region, service):
    bob = player(any_region, "Bob Smith")
    with any_region.at_once():
        bob.type(TYPED, "roll d20")
        bob.type(TYPED, "roll d6")
        any_region.wait(0.08)
    saved = any_region.save()
    any_region.wait(5)
    any_region.crash(saved)
    any_region.wait(20)
    assert len(sent(bob.hud, "roll d6")) == 2
    assert [event["rolls"][0]["sides"] for event in service.events("roll")] == [20, 6]


def test_frantic_clicking_is_paced_and_each_click_is_accounted_for(any_region, service):
    bob = player(any_region, "Bob Smith", buttons=["roll"])
    with any_region.at_once():
        for _ in range(150):
            bob.click("roll")
            any_region.wait(0.2)
    any_region.wait(10)
    rolls = len(service.events("roll"))
    assert rolls >= 30
    assert rolls + bob.read().count('"roll" was not sent') == 150


def test_commands_given_during_a_request_go_out_in_order(region, service):
    bob = player(region, "Bob Smith")
    with region.at_once():
        for sides in (4, 6, 8, 10, 12):
            bob.type(TYPED, f"roll d{sides}")
    region.wait(10)
    assert [event["rolls"][0]["sides"] for event in service.events("roll")] == [4, 6, 8, 10, 12]


def test_a_flood_of_pokes_costs_few_requests_and_no_clicks(any_region, service):
    bob = player(any_region, "Bob Smith", buttons=["roll"])
    with any_region.at_once():
        for tick in range(3000):
            any_region.object_says(LINK, "poke")
            if tick % 500 == 250:
                bob.click("roll")
            any_region.wait(0.01)
    any_region.wait(10)
    assert len(service.events("roll")) == 6
    assert 2 <= len(sent(bob.hud, "sync")) <= 12
    assert bob.hud.script.dropped_events == 0
    assert len(bob.hud.script.listens) == 3


def test_a_lost_poke_only_delays_mail(region):
    bob, sue = player(region, "Bob Smith"), player(region, "Sue Jones")
    sue.hud.detach()
    bob.type(TYPED, "challenge sue")
    sue.hud.attach()
    assert "Accept" in sue.buttons


def test_re_attaching_heals_nobody(region, service):
    bob, sue = duel(region)
    load_hit(service)
    bob.type(TYPED, "attack sue")
    region.wait(5)
    wounded = sue.hud.hover
    sue.hud.detach()
    sue.hud.attach()
    sue.hud.reset()
    assert (hearts(service, sue), sue.hud.hover) == (1, wounded)


def test_a_new_owner_inherits_nothing(region, service):
    bob, sue = player(region, "Bob Smith"), region.avatar("Sue Jones")
    hud = bob.hud
    hud.fail(502)
    with region.at_once():
        bob.type(TYPED, "roll d20")
        bob.type(TYPED, "roll d6")
        region.wait(1)
    before = len(hud.requests)
    hud.give(sue)
    bob.type(TYPED, "roll d4")
    region.wait(30)
    assert [(r.fields["cmd"], r.fields.get("seen")) for r in hud.requests[before:]] == [
        ("hello", "")
    ]
    sue.type(TYPED, "roll d8")
    assert [event["actor"] for event in service.events("roll")] == [sue.key]
