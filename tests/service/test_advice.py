"""A player is always told what to do next, and doing just that works."""

import pytest

from engine.rules import MINUTE


@pytest.fixture
def pair(service):
    bob, susan = service.player("Bob Smith"), service.player("Susan Resident")
    bob.do("challenge susan")
    return bob, susan


@pytest.fixture
def duel(pair):
    pair[1].do("accept")
    return pair


def advised(reply):
    return reply.one("deny").rpartition(": ")[2]


def test_advice_names_the_channel_and_can_be_sent_as_it_stands(pair):
    bob, susan = pair
    assert "Bob has challenged you. First say: /7 accept" in susan("challenge bob").body
    assert "waits for Susan to accept" in bob("attack").body
    advice = advised(bob("level 5"))
    assert advice == "/7 decline"
    assert bob(advice).said.startswith("The challenge is withdrawn.")


def test_whoever_waits_too_long_learns_of_skip_and_of_when_the_forfeit_falls(service, duel):
    bob, susan = duel
    service.clock.advance(20 * MINUTE)
    susan.do(advised(susan("attack")))
    assert "Click the dice in Mauve within 20 minutes" in bob("sync").told
    service.clock.advance(5 * MINUTE)
    for command in ("attack", "attack bob"):
        assert "they forfeit in 15 minutes: click the dice then" in susan(command).body
    assert "Bob (♥♥, away, forfeits in 15 minutes)" in susan("status").told


def test_the_last_skip_does_not_promise_a_way_back(service):
    service.edit_realm(rules={"common": {"skips_to_forfeit": 1}})
    bob, susan = service.player("Bob Smith"), service.player("Susan Resident")
    bob.do("challenge susan")
    susan.do("accept")
    service.clock.advance(20 * MINUTE)
    assert susan("skip").said.startswith("Susan skips Bob. Bob forfeits")


def test_in_another_region_the_menu_says_why_there_is_no_attack(service, duel):
    bob, susan = duel
    bob.region = "Elsewhere"
    assert bob("menu").one("menu").endswith("Your turn: go back to Mauve")
    service.clock.advance(20 * MINUTE)
    susan.do("skip")
    assert bob("menu").one("menu").endswith("Skipped: go back to Mauve")


def test_an_open_motion_shows_in_status_and_yes_is_pointed_to_it(duel):
    bob, susan = duel
    bob.do("stop")
    assert "A request to stop waits for Susan." in susan("status").told
    assert susan(advised(susan("yes"))).said.startswith("The fight ends by agreement.")


def test_a_lapsed_request_to_resume_is_told(service, duel):
    bob, susan = duel
    bob.do("pause"), susan.do("pause"), bob.do("resume")
    service.clock.advance(20 * MINUTE)
    assert "the fight stays paused" in bob("menu").told
    assert "Resume" in bob.last.buttons


def test_a_no_to_one_newcomer_brings_up_the_next(service, duel):
    bob, _ = duel
    cat, dan = service.player("Cat Resident"), service.player("Dan Resident", name="Bob")
    cat.do("join susan")
    assert dan("join susan").said.startswith("Bob (dan) (level 1")
    assert "You are not in yet" in dan("attack").body
    assert bob("decline cat").buttons["Accept"] == f"accept {dan.key}"


def test_mail_that_is_older_than_the_blow_is_read_before_it(duel):
    lines = duel[0]("attack").lines
    assert lines[0] == ("tell", "Your turn.")
    assert lines[1][1].startswith("Bob attacks Susan")


def test_verify_shows_who_really_rolled(service):
    bob, double = service.player("Bob Smith"), service.player("Mallory Resident", name="Bob")
    assert "on mallory's HUD" in bob(f"verify {double('roll d20').receipt}").told


@pytest.mark.parametrize("typed", ["accept.", "Accept!", "accept the challenge", "accept Bob!"])
def test_ordinary_ways_to_say_yes(pair, typed):
    assert "The fight begins" in pair[1](typed).said


def test_a_group_challenge_says_whom_it_still_waits_for(service):
    bob, susan, _ = map(service.player, ["Bob Smith", "Susan Resident", "Cat Resident"])
    bob.do("challenge susan, cat")
    assert susan("accept").said.startswith("Susan accepts. Waiting for Cat. #")


def test_a_typed_menu_reads_as_sentences(duel):
    told = duel[0]("menu", typed=1).told
    assert "RP Tools. ♥♥. Your turn. Type /7 and one of: attack · " in told


def test_a_fights_page_is_offered_only_to_someone_who_has_had_one(service, duel):
    assert "Fight page" in duel[0]("look").buttons
    assert "Fight page" not in service.player("Cat Resident")("look").buttons
