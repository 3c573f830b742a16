"""The role table, and how fights open, grow and end."""

import msgspec
import pytest

from engine import entering, order, pacing
from engine.refusal import Refusal
from engine.rpcss import wounds
from engine.rpcss.roles import read_role
from engine.rpcss.rules import RpcssRules
from engine.rpcss.ruleset import RULESET
from engine.rules import DAY, MINUTE, with_changes
from tests.rpcss.cast import HIT, MISS
from tests.rpcss.rulebook import TABLE, Court, faces, kinds

ROWS = TABLE | {"slave": TABLE["foundling"], "servant": TABLE["foundling"]}


@pytest.mark.parametrize("role", ROWS)
@pytest.mark.parametrize(("lead", "hit"), [(-1, False), (0, False), (1, True)])
def test_each_row_attacks_and_defends_and_a_tie_fails(role, lead, hit):
    attack, defence, _, hp = ROWS[role]
    court = Court(bob=role, sue=role, faction=None)
    guard = 10 + attack - defence - lead
    event = court.attack("bob", "sue", (*faces(10, 6), *faces(guard, 6)))[-1]
    assert [(roll.by, roll.sides, roll.bonus, roll.total) for roll in event.rolls] == [
        ("bob", 6, attack, 10 + attack),
        ("sue", 6, defence, 10 + attack - lead),
    ]
    assert event.facts == {"hit": hit, "hp": hp - hit, "max_hp": hp}
    assert court.fight_of("bob").turn == "sue"


@pytest.mark.parametrize(
    ("typed", "role"),
    [
        ("Agent to Coin Master", "agent-coin-master"),
        ("Head Spy Master", "head-spy-master"),
        ("HEAD_SPYMASTER", "head-spy-master"),
        ("agent to the warlord", "agent-warlord"),
        (" Servent ", "servant"),
        ("warlord", None),
        ("", None),
    ],
)
def test_spellings_of_a_role(typed, role):
    assert read_role(typed) == role


@pytest.fixture
def court():
    """Bob has opened on Sue, who has answered. It is Bob's turn."""
    court = Court(bob="foundling", sue="foundling", ann="foundling")
    court.attack("bob", "sue", MISS)
    court.attack("sue", "bob", MISS)
    return court


def test_nobody_strikes_out_of_turn_or_outside_their_fight(court):
    assert court.cannot_attack("sue", "bob") == "not_your_turn"
    assert court.cannot_attack("bob", "ann") == "not_in_fight"


def test_attacking_a_fighter_joins_at_the_end_with_no_free_blow(court):
    assert kinds(court.attack("ann", "sue")) == ["join"]
    assert court.cannot_attack("ann", "sue") == "not_your_turn"
    court.attack("bob", "sue", HIT)
    court.attack("sue", "ann", MISS)
    assert kinds(court.attack("ann", "sue", HIT)) == ["attack", "defeat", "offer", "end"]
    assert court.refusal("bob", wounds.wound, "sue") == "no_offer"


def test_the_beaten_cannot_rejoin_a_fight_that_goes_on(court):
    court.attack("ann", "bob")
    court.attack("bob", "sue", HIT)
    court.attack("sue", "ann", MISS)
    assert kinds(court.attack("ann", "sue", HIT)) == ["attack", "defeat", "offer"]
    court.play("ann", wounds.spare, "sue")
    assert court.fight_of("ann").turn == "bob"

    court.set_hp("sue", 2)
    assert court.cannot_attack("sue", "bob") == "no_rejoin"


def test_an_ally_needs_both_sides_to_agree_and_is_no_target(court):
    court.play("ann", entering.ask_to_join, court.fight_of("bob"), "bob")
    assert court.cannot_attack("ann", "sue") == "busy"
    court.play("bob", entering.accept)
    court.play("sue", entering.accept)
    assert court.cannot_attack("bob", "ann") == "ally"


def test_asking_to_join_a_fight_is_no_shield(court):
    court.add("tom")
    court.play("ann", entering.ask_to_join, court.fight_of("bob"), None)
    assert kinds(court.attack("tom", "ann", MISS)) == ["start", "attack"]
    assert court.fight_of("bob").requests == []
    assert court.fight_of("ann") is court.fight_of("tom")


def test_nobody_joins_against_the_paused_or_the_skipped(court):
    court.wait(20 * MINUTE)
    court.play("sue", pacing.skip)
    assert court.cannot_attack("ann", "bob") == "target_away"
    court.play("bob", pacing.vote, "pause")
    court.play("sue", pacing.vote, "pause")
    assert court.cannot_attack("ann", "bob") == "paused"


@pytest.mark.parametrize(
    ("bobs", "anns", "victor"), [(HIT, MISS, "bob"), (MISS, MISS, "bob"), (MISS, HIT, "ann")]
)
def test_a_newcomer_takes_a_yield_only_by_landing_a_hit(court, bobs, anns, victor):
    court.attack("ann", "sue")
    court.attack("bob", "sue", bobs)
    court.attack("sue", "bob", MISS)
    court.attack("ann", "sue", anns)
    court.play("sue", pacing.give_up)
    assert (court.sheet("sue").hp, court.sheet("sue").defeat.by) == (0, victor)


def test_a_yield_in_a_pause_waits_for_the_winner(court):
    court.play("bob", pacing.vote, "pause")
    court.play("sue", pacing.vote, "pause")
    court.wait(DAY)
    court.play("sue", pacing.give_up)
    court.wait(6 * DAY + 10 * MINUTE - 1)
    assert wounds.at_mercy_of(court.table(), "bob") == ["sue"]
    court.wait(1)
    assert wounds.at_mercy_of(court.table(), "bob") == []


def test_an_ambusher_who_yields_unstruck_yields_to_their_target():
    court = Court(bob="foundling", sue="foundling")
    court.attack("bob", "sue", MISS)
    court.play("bob", pacing.give_up)
    assert wounds.at_mercy_of(court.table(), "sue") == ["bob"]


def test_a_forfeit_does_no_harm_until_staff_confirm_it():
    court = Court(bob="foundling", sue="head-warlord", ann="agent-warlord")
    court.attack("bob", "sue", MISS)
    court.wait(20 * MINUTE)
    court.play("bob", pacing.skip)
    assert kinds(court.wait(20 * MINUTE)) == ["forfeit", "wound_waits", "end"]
    court.wait(DAY)
    assert (court.sheet("sue").hp, court.characters["sue"].forfeit_to) == (3, "bob")
    assert court.refusal("bob", wounds.wound, "sue") == "no_offer"

    court.attack("sue", "ann", MISS)
    with pytest.raises(Refusal, match="another fight"):
        RULESET.on_forfeit_confirmed(court.table("sue"), "sue", "bob")
    order.finish(court.table("sue"), "staff")

    court.dice.load(1, 1, 1)
    RULESET.on_forfeit_confirmed(court.table("sue"), "sue", "bob")
    assert court.sheet("sue").hp == 0
    assert court.line() == ("ann", [])


def test_staff_can_move_a_fight_on_or_end_it_with_no_harm(court):
    pacing.pass_over(court.table("bob"))
    pacing.click(court.table("bob"), "bob")
    court.attack("sue", "bob", HIT)
    pacing.remove(court.table("bob"), "bob")
    assert court.fight_of("sue") is None
    assert (court.sheet("bob").hp, court.sheet("bob").defeat) == (1, None)
    assert wounds.at_mercy_of(court.table(), "sue") == []


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"wound_dice": {"dice": 2}}, "must start at from_total 2"),
        ({"roles": {"head_warlord": {"wound_bonus": -1}}}, "must start at from_total 2"),
        ({"wound_bands": [{"from_total": 3, "seconds_per_hp": 60}] * 2}, "rising"),
        ({"wound_bands": []}, "length >= 1"),
        ({"roles": {"foundling": {"hp": 0}}}, "foundling.hp"),
        ({"roles": {"foundling": {"attack": {"sides": 1000}}}}, "dice times sides"),
        ({"roles": {"cook": {}}}, "cook"),
        ({"seconds_per_hp": 0}, "seconds_per_hp"),
    ],
)
def test_unsound_rules_are_refused(changes, problem):
    with pytest.raises(msgspec.ValidationError, match=problem):
        with_changes(RpcssRules, changes)


def test_a_realms_own_table_is_played():
    row = {"attack": {"dice": 1, "sides": 20, "bonus": 0}, "hp": 5}
    court = Court({"roles": {"foundling": row}, "hp_per_hit": 3}, bob="slave", sue="servant")
    assert court.attack("bob", "sue", (19, 6, 6, 6))[-1].facts["hp"] == 2
