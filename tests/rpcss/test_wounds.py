"""The grievous wound's bands, recovery by the clock, and who succeeds to a post."""

import json

import pytest

from engine.rpcss import posts, recovery, wounds
from engine.rpcss.ruleset import RULESET
from engine.rules import DAY, HOUR, MINUTE
from tests.rpcss.cast import HIT, MISS
from tests.rpcss.rulebook import TABLE, Court, faces, kinds


@pytest.mark.parametrize(
    ("total", "role", "days", "treatment"),
    [
        (3, "foundling", 4, True),
        (6, "foundling", 4, True),
        (7, "agent-warlord", 4, True),
        (13, "agent-warlord", 4, True),
        (14, "agent-warlord", 3, True),
        (20, "agent-warlord", 3, True),
        (21, "agent-warlord", 2, False),
        (24, "agent-warlord", 2, False),
    ],
)
def test_each_band_edge(total, role, days, treatment):
    court = Court(bob="head-diplomat", sue="agent-warlord")
    court.beat("bob", "sue", faces(total, 8))
    sheet = court.sheet("sue")
    assert (sheet.role, sheet.needs_treatment) == (role, treatment)
    assert recovery.next_hp_at(sheet) == court.now + days * DAY


@pytest.mark.parametrize("role", TABLE)
def test_the_bonus_is_the_losers(role):
    court = Court(bob="head-diplomat", sue=role, faction=None)
    [roll] = court.beat("bob", "sue", (2, 3, 4))[0].rolls
    assert (roll.by, roll.sides, roll.total) == ("bob", 8, 9 + TABLE[role][2])


def test_over_24_is_the_mildest_band():
    court = Court(bob="foundling", sue="foundling")
    event = court.beat("bob", "sue", (8, 8, 8))[0]
    assert (event.rolls[0].total, event.facts["band"]) == (28, 4)


def hp_at(court, key, start, *offsets):
    seen = []
    for offset in offsets:
        court.wait(start + offset - court.now)
        seen.append(court.sheet(key).hp)
    return seen


@pytest.mark.parametrize(("total", "days"), [(7, 4), (14, 3), (21, 2)])
def test_hp_return_at_each_boundary_from_the_moment_of_the_wound(total, days):
    court = Court(bob="foundling", sue="agent-warlord")
    court.beat("bob", "sue")
    court.wait(9 * MINUTE)
    court.play("bob", wounds.wound, "sue", dice=faces(total, 8))
    edges = [step * days * DAY + nudge for step in (1, 2, 3, 4) for nudge in (-1, 0)]
    assert hp_at(court, "sue", court.now, *edges) == [0, 1, 1, 2, 2, 3, 3, 3]
    assert recovery.next_hp_at(court.sheet("sue")) is None


def test_a_sheet_left_unread_keeps_the_part_of_a_day_it_has_served():
    court = Court(bob="foundling", sue="agent-warlord")
    court.beat("bob", "sue", faces(14, 8))
    assert hp_at(court, "sue", court.now, 8 * DAY, 9 * DAY - 1, 9 * DAY) == [2, 2, 3]


def test_an_offer_left_open_gives_the_mildest_band_from_when_it_lapsed():
    court = Court(bob="foundling", sue="head-warlord")
    court.beat("bob", "sue")
    lapsed = court.now + 10 * MINUTE
    assert hp_at(court, "sue", lapsed, 2 * DAY - 1, 2 * DAY) == [0, 1]
    assert not court.sheet("sue").needs_treatment
    assert court.refusal("bob", wounds.wound, "sue") == "no_offer"
    assert court.sheet("bob").offers == {}


def test_hp_lost_without_a_defeat_return_every_two_days_from_the_first_hit():
    court = Court(bob="foundling", sue="agent-warlord")
    start = court.now
    court.attack("bob", "sue", HIT)
    court.wait(HOUR)
    court.attack("sue", "bob", MISS)
    court.attack("bob", "sue", HIT)
    assert hp_at(court, "sue", start, 2 * DAY - 1, 2 * DAY, 4 * DAY - 1, 4 * DAY) == [1, 2, 2, 3]


def test_nobody_fights_at_0_hp_but_one_is_enough():
    court = Court(bob="foundling", sue="agent-warlord")
    court.beat("bob", "sue", faces(14, 8))
    assert court.cannot_attack("sue", "bob") == court.cannot_attack("bob", "sue") == "beaten"
    court.wait(3 * DAY)
    assert kinds(court.attack("sue", "bob", MISS)) == ["start", "attack"]


def test_a_hit_while_recovering_keeps_the_wounds_pace():
    court = Court(bob="foundling", sue="head-diplomat")
    court.beat("bob", "sue", faces(7, 8))
    wounded = court.now
    court.wait(9 * DAY)
    court.click("sue")
    court.attack("bob", "sue", HIT)
    assert hp_at(court, "sue", wounded, 12 * DAY - 1, 12 * DAY) == [1, 2]


def test_a_realm_can_hold_recovery_until_treatment():
    court = Court({"recovery_waits_for_treatment": True}, bob="foundling", sue="agent-warlord")
    court.beat("bob", "sue", faces(14, 8))
    assert hp_at(court, "sue", court.now, 30 * DAY) == [0]
    court.play("bob", wounds.treat, "sue", staff=True)
    assert hp_at(court, "sue", court.now, 3 * DAY - 1, 3 * DAY) == [0, 1]


def test_being_spared_by_a_friend_is_neither_treatment_nor_a_quicker_cure():
    court = Court(bob="foundling", sue="agent-warlord")
    court.beat("bob", "sue", faces(7, 8))
    court.wait(4 * DAY)
    court.beat("bob", "sue")
    [spared] = court.play("bob", wounds.spare, "sue")
    assert (spared.facts["seconds_per_hp"], court.sheet("sue").needs_treatment) == (4 * DAY, True)
    assert hp_at(court, "sue", court.now, 4 * DAY - 1, 12 * DAY) == [0, 3]

    court.beat("bob", "sue")
    assert court.play("bob", wounds.spare, "sue")[0].facts["seconds_per_hp"] == 2 * DAY


def test_the_wound_is_rolled_under_the_rules_of_its_fight():
    court = Court(bob="foundling", sue="agent-warlord")
    court.beat("bob", "sue")
    bands = [{"from_total": 0, "seconds_per_hp": 60, "loses_post": True}]
    court.rule_changes = json.dumps({"rpcss": {"wound_bands": bands}})
    court.play("bob", wounds.wound, "sue", dice=faces(14, 8))
    assert (court.sheet("sue").role, court.sheet("sue").seconds_per_hp) == (
        "agent-warlord",
        3 * DAY,
    )


def test_a_changed_table_leaves_the_unhurt_whole_and_heals_nobody():
    court = Court(bob="foundling", sue="foundling")
    court.set_hp("sue", 1)
    court.rule_changes = json.dumps({"rpcss": {"roles": {"foundling": {"hp": 5}}}})
    assert [(court.sheet(key).hp, court.sheet(key).max_hp) for key in ("bob", "sue")] == [
        (5, 5),
        (1, 5),
    ]


@pytest.fixture
def court():
    agents = dict.fromkeys(["ann", "tom", "eve"], "agent-warlord")
    return Court(bob="foundling", sue="head-warlord", **agents)


def test_the_longest_serving_agent_succeeds(court):
    assert kinds(court.beat("bob", "sue", (1, 1, 3))) == ["wound", "demotion", "promotion"]
    assert court.line() == ("ann", ["tom", "eve"])
    assert [court.sheet(key).role for key in ("sue", "ann")] == ["foundling", "head-warlord"]
    assert (court.sheet("sue").faction, court.sheet("sue").max_hp) == ("Ravens", 2)


def test_a_heads_bonus_can_save_the_post(court):
    assert kinds(court.beat("bob", "sue", (1, 1, 4))) == ["wound"]


def test_an_agent_may_take_the_post_by_beating_their_head(court):
    court.beat("ann", "sue", (1, 1, 1))
    assert court.line() == ("ann", ["tom", "eve"])


def test_those_who_opt_out_or_are_banned_keep_their_place_but_are_passed_over(court):
    court.play("ann", posts.set_promotable, False)
    court.avatars["tom"].banned = True
    court.beat("bob", "sue", (1, 1, 1))
    assert court.line() == ("eve", ["ann", "tom"])
    assert kinds(court.beat("bob", "eve", (1, 1, 1)))[-1] == "vacancy"
    assert court.line() == (None, ["ann", "tom"])


def test_an_agent_who_loses_their_post_leaves_the_line(court):
    assert kinds(court.beat("bob", "ann", (1, 1, 1))) == ["wound", "demotion"]
    assert court.line() == ("sue", ["tom", "eve"])


def test_a_promotion_mid_fight_changes_the_dice_and_heals_nothing():
    court = Court(bob="foundling", tom="foundling", sue="head-diplomat", ann="agent-diplomat")
    court.attack("tom", "ann", HIT)
    court.beat("bob", "sue", (1, 1, 1))
    assert (court.sheet("ann").hp, court.sheet("ann").max_hp) == (2, 4)
    assert court.attack("ann", "tom", MISS)[0].rolls[0].bonus == 2


def test_a_slave_has_no_post_to_lose():
    court = Court({"roles": {"foundling": {"wound_bonus": 0}}}, bob="foundling", sue="slave")
    assert kinds(court.beat("bob", "sue", (1, 1, 1))) == ["wound"]
    assert court.sheet("sue").role == "slave"


def test_erasing_someone_closes_the_line_behind_them(court):
    table = court.table()
    RULESET.on_erase(table, "ann")
    RULESET.on_erase(table, "sue")
    assert court.line() == ("tom", ["eve"])
    assert [(event.kind, event.target) for event in table.events] == [("promotion", "tom")]


def test_no_ledger_is_read_unless_a_post_may_change(court):
    court.ledgers = None
    assert kinds(court.beat("bob", "sue", (4, 4, 4))) == ["wound"]
