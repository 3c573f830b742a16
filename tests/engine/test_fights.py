"""What every system shares, played with RP Tools."""

import pytest

from engine import entering, pacing
from engine.rptools import combat
from engine.rules import DAY, HOUR, MINUTE
from tests.support.arena import Arena

HIT, MISS = [6, 6, 1, 1], [1, 1, 6, 6]


@pytest.fixture
def arena():
    return Arena(combat.RULESET, "ann", "bob", "cat", "dan")


def fight(arena, challenger, *opponents):
    arena.play(challenger, entering.challenge, opponents)
    for opponent in opponents:
        arena.play(opponent, entering.accept)
    return arena.fight_of(challenger)


def current(arena):
    return list(arena.fights.values())[-1]


def ask(arena, key, ally):
    def move(table, key):
        entering.ask_to_join(table, key, current(arena), ally)

    return arena.play(key, move)


def kinds(events):
    return [event.kind for event in events]


def test_nobody_strikes_until_all_have_answered(arena):
    arena.play("ann", entering.challenge, ["bob", "cat", "dan"])
    arena.play("bob", entering.accept)
    arena.play("dan", entering.accept)
    assert arena.refusal("ann", combat.attack, "bob") == "not_started"
    assert kinds(arena.play("cat", entering.decline)) == ["decline", "start"]
    assert [fighter.id for fighter in current(arena).fighters] == ["ann", "bob", "dan"]
    assert arena.fight_of("cat") is None


@pytest.mark.parametrize("who", ["ann", "bob"])
def test_declining_or_withdrawing_frees_both(arena, who):
    arena.play("ann", entering.challenge, ["bob"])
    assert kinds(arena.play(who, entering.decline))[-1] == "called_off"
    assert arena.fight_of("ann") is arena.fight_of("bob") is None


def test_a_challenger_cannot_accept_for_the_other(arena):
    arena.play("ann", entering.challenge, ["bob"])
    assert arena.refusal("ann", entering.accept) == "nothing_to_answer"


def test_a_challenge_lapses_after_five_minutes(arena):
    arena.play("ann", entering.challenge, ["bob"])
    assert arena.wait(5 * MINUTE - 1) == []
    assert kinds(arena.wait(1)) == ["called_off"]
    assert arena.refusal("bob", entering.accept) == "nothing_to_answer"


def test_one_fight_at_a_time_and_in_one_region(arena):
    arena.add("eve", region="Elsewhere")
    assert arena.refusal("ann", entering.challenge, ["eve"]) == "other_region"
    assert arena.refusal("ann", entering.challenge, ["ann"]) == "self_target"
    fight(arena, "ann", "bob")
    assert arena.refusal("ann", entering.challenge, ["cat"]) == "busy"
    assert arena.refusal("cat", entering.challenge, ["bob"]) == "target_busy"
    arena.avatars["ann"].region = "Elsewhere"
    assert arena.refusal("ann", combat.attack, "bob") == "other_region"


def test_turns_targets_and_allies(arena):
    fight(arena, "ann", "bob", "cat")
    assert arena.refusal("bob", combat.attack, "ann") == "not_your_turn"
    assert arena.refusal("ann", combat.attack, "dan") == "not_in_fight"
    assert arena.refusal("ann", combat.attack, "ann") == "self_target"
    arena.play("ann", combat.attack, "cat", dice=MISS)
    assert arena.refusal("bob", combat.attack, "cat") == "ally"


def test_the_last_in_the_order_leaves_on_their_own_turn(arena):
    fight(arena, "ann", "bob", "cat")
    arena.play("ann", combat.attack, "bob", dice=MISS)
    arena.play("bob", combat.attack, "ann", dice=MISS)
    arena.play("cat", pacing.give_up)
    assert (current(arena).turn, current(arena).round) == ("ann", 2)
    assert arena.refusal("ann", combat.attack, "cat") == "target_out"


def test_the_first_is_defeated_as_a_round_begins(arena):
    fight(arena, "ann", "bob")
    ask(arena, "cat", None)
    arena.play("ann", entering.accept)
    arena.play("bob", entering.accept)
    arena.play("ann", combat.attack, "bob", dice=MISS)
    arena.play("bob", combat.attack, "ann", dice=HIT)
    arena.play("cat", combat.attack, "ann", dice=HIT)
    assert (current(arena).turn, current(arena).round) == ("bob", 2)
    assert arena.refusal("ann", combat.attack, "bob") == "not_fighting"
    assert arena.refusal("ann", lambda table, key: ask(arena, key, "bob")) == "no_rejoin"


def test_a_newcomer_needs_a_yes_from_each_side_and_goes_last(arena):
    fight(arena, "ann", "bob", "cat")
    ask(arena, "dan", "ann")
    assert kinds(arena.play("bob", entering.decline)) == ["deny_join"]
    assert kinds(arena.play("cat", entering.accept)) == ["allow_join"]
    assert kinds(arena.play("ann", entering.accept)) == ["allow_join", "join"]
    last = current(arena).fighters[-1]
    assert (last.id, last.side) == ("dan", current(arena).fighter("ann").side)


def test_a_whole_side_saying_no_keeps_a_newcomer_out(arena):
    fight(arena, "ann", "bob")
    ask(arena, "cat", "ann")
    assert kinds(arena.play("bob", entering.decline)) == ["deny_join", "not_joined"]
    assert arena.fight_of("cat") is None


def test_a_request_to_join_lapses_or_ends_with_the_fight(arena):
    fight(arena, "ann", "bob")
    ask(arena, "cat", "ann")
    assert kinds(arena.wait(5 * MINUTE)) == ["not_joined"]
    ask(arena, "dan", "ann")
    arena.play("bob", pacing.give_up)
    assert arena.characters["cat"].fight is arena.characters["dan"].fight is None


def test_a_side_that_is_beaten_no_longer_holds_up_a_newcomer(arena):
    fight(arena, "ann", "bob")
    ask(arena, "cat", None)
    arena.play("ann", entering.accept)
    arena.play("bob", entering.accept)
    ask(arena, "dan", "ann")
    arena.play("ann", entering.accept)
    arena.play("bob", entering.accept)
    arena.characters["cat"].sheet.hp = 1
    assert "join" in kinds(arena.play("ann", combat.attack, "cat", dice=HIT))


def test_skipping_waits_twenty_minutes_and_protects_the_absent(arena):
    fight(arena, "ann", "bob")
    arena.wait(20 * MINUTE - 1)
    assert arena.refusal("bob", pacing.skip) == "too_soon"
    arena.wait(1)
    assert arena.refusal("ann", pacing.skip) == "own_turn"
    arena.play("bob", pacing.skip)
    assert arena.refusal("bob", combat.attack, "ann") == "target_away"
    arena.wait(20 * MINUTE - 1)
    # Coming back at the last moment must not let her skip the one who waited for her.
    arena.play("ann", lambda table, key: None)
    arena.wait(1)
    assert arena.refusal("ann", pacing.skip) == "too_soon"
    arena.play("bob", combat.attack, "ann", dice=MISS)
    assert current(arena).turn == "ann"


def test_skipped_twice_is_a_forfeit(arena):
    fight(arena, "ann", "bob")
    arena.wait(20 * MINUTE)
    arena.play("bob", pacing.skip)
    arena.play("ann", lambda table, key: None)
    arena.play("bob", combat.attack, "ann", dice=MISS)
    arena.wait(20 * MINUTE)
    assert kinds(arena.play("bob", pacing.skip)) == ["skip", "forfeit", "end"]
    assert current(arena).winners == ["bob"]


def test_staying_away_is_a_forfeit_at_its_own_time(arena):
    fight(arena, "ann", "bob")
    arena.wait(20 * MINUTE)
    arena.play("bob", pacing.skip)
    skipped_at = arena.now
    forfeit, end = arena.wait(3 * DAY)
    assert (forfeit.kind, forfeit.time) == ("forfeit", skipped_at + 20 * MINUTE)
    assert end.facts["winners"] == ["bob"]


def test_clicking_from_another_region_does_not_keep_a_forfeit_off(arena):
    fight(arena, "ann", "bob")
    arena.wait(20 * MINUTE)
    arena.play("bob", pacing.skip)
    arena.avatars["ann"].region = "Elsewhere"
    arena.play("ann", lambda table, key: None)
    assert kinds(arena.wait(20 * MINUTE)) == ["forfeit", "end"]


def test_an_idle_fight_ends_with_no_winner(arena):
    fight(arena, "ann", "bob")
    assert arena.wait(2 * HOUR - 1) == []
    [end] = arena.wait(1)
    assert end.facts == {"reason": "idle", "winners": []}


def test_stopping_needs_everyone_standing_and_a_blow_cancels_it(arena):
    fight(arena, "ann", "bob", "cat")
    arena.play("bob", pacing.vote, "stop")
    arena.play("ann", combat.attack, "bob", dice=MISS)
    arena.play("ann", pacing.vote, "stop")
    assert kinds(arena.play("cat", pacing.vote, "stop")) == ["propose"]
    [end] = arena.play("bob", pacing.vote, "stop")
    assert end.facts == {"reason": "stopped", "winners": []}


def pause(arena):
    fight(arena, "ann", "bob")
    arena.play("ann", pacing.vote, "pause")
    arena.play("bob", pacing.vote, "pause")


def test_a_pause_stops_every_clock(arena):
    pause(arena)
    assert arena.wait(6 * DAY) == []
    assert arena.refusal("ann", combat.attack, "bob") == "paused"
    assert arena.refusal("bob", pacing.skip) == "paused"
    arena.play("ann", pacing.vote, "resume")
    arena.play("bob", pacing.vote, "resume")
    assert arena.refusal("bob", pacing.skip) == "too_soon"
    arena.play("ann", combat.attack, "bob", dice=MISS)


def test_a_pause_runs_out_after_seven_days(arena):
    pause(arena)
    assert arena.wait(7 * DAY - 1) == []
    assert kinds(arena.wait(1)) == ["resume"]
    assert kinds(arena.wait(2 * HOUR)) == ["end"]


def test_afk_blocks_challenges_for_two_hours_and_not_in_a_fight(arena):
    arena.play("bob", entering.set_afk, True)
    arena.wait(2 * HOUR - 1)
    assert arena.refusal("ann", entering.challenge, ["bob"]) == "afk"
    arena.wait(1)
    fight(arena, "ann", "bob")
    assert arena.refusal("bob", entering.set_afk, True) == "busy"


def test_a_fight_has_a_size_limit():
    arena = Arena(combat.RULESET, "ann", "bob", "cat", rules={"common": {"max_fighters": 2}})
    assert arena.refusal("ann", entering.challenge, ["bob", "cat"]) == "fight_full"


def test_an_old_request_to_resume_cannot_be_taken_up_behind_its_makers_back(arena):
    pause(arena)
    arena.wait(DAY)
    arena.play("ann", pacing.vote, "resume")
    assert arena.wait(20 * MINUTE - 1) == []
    assert kinds(arena.wait(1)) == ["still_paused"]
    assert kinds(arena.play("bob", pacing.vote, "resume")) == ["propose"]
    assert kinds(arena.play("ann", pacing.vote, "resume")) == ["resume"]


def test_a_turn_that_began_unseen_cannot_be_skipped_at_once(arena):
    pause(arena)
    assert kinds(arena.wait(7 * DAY + HOUR)) == ["resume"]
    arena.wait(20 * MINUTE - 1)
    assert arena.refusal("bob", pacing.skip) == "too_soon"
    arena.wait(1)
    arena.play("bob", pacing.skip)


def test_who_declined_can_later_join_on_a_side_of_their_own(arena):
    arena.play("ann", entering.challenge, ["bob", "cat"])
    arena.play("bob", entering.decline)
    arena.play("cat", entering.accept)
    ask(arena, "bob", None)
    arena.play("ann", entering.accept)
    arena.play("cat", entering.accept)
    assert len({fighter.side for fighter in current(arena).standing()}) == 3


@pytest.mark.parametrize("answer", [entering.accept, entering.decline])
def test_an_answer_meant_for_one_person_does_not_go_to_another(arena, answer):
    arena.play("ann", entering.challenge, ["bob"])
    assert arena.refusal("bob", answer, "cat") == "nothing_to_answer"
    arena.play("bob", answer, "ann")


def test_afk_declines_an_open_challenge(arena):
    arena.play("ann", entering.challenge, ["bob"])
    assert kinds(arena.play("bob", entering.set_afk, True)) == ["decline", "called_off", "afk"]
    assert arena.refusal("ann", entering.challenge, ["bob"]) == "afk"
