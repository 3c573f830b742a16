"""Exact odds, against the engine's own dice, the rulebook's figures, and seeded play."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import inf, sqrt
from statistics import fmean, stdev
from types import SimpleNamespace

import icepool
import pytest

from engine import entering
from engine.rpcss import combat
from engine.rpcss.rules import RpcssRules
from engine.rptools import combat as rptools
from engine.rptools.rules import RpToolsRules
from engine.rules import with_changes
from service.play.duel import duel, percent
from service.systems import SYSTEMS
from service.systems.rpcss import odds
from tests.rpcss.cast import HIT, MISS
from tests.rpcss.rulebook import TABLE, Court
from tests.support.arena import Arena
from tests.support.dice import RandomDice

RULES = RpcssRules()
THROWS = list(product(range(1, 7), repeat=3))


def cells(system, rules):
    return {
        table.title: {
            (label, column): cell
            for label, row in table.rows
            for column, cell in zip(table.columns, row, strict=True)
        }
        for table in SYSTEMS[system].odds(rules)
    }


def striker(attacker, defender):
    """A function that plays one attack through the engine, and says whether it hit."""
    court = Court(bob=attacker, sue=defender, faction=None)
    court.attack("bob", "sue", MISS)
    table = court.table("bob")

    def strike(blow, guard):
        table.fight.turn, table.sheet("sue").hp = "bob", 2
        court.dice.load(*blow, *guard)
        combat.attack(table, "bob", "sue")
        return table.events.pop().facts["hit"]

    return strike


@pytest.mark.parametrize("attacker", TABLE)
def test_the_engines_hit_chance_over_every_combination_of_faces_is_icepools(attacker):
    # One throw stands for all with its sum. The next test shows that this loses nothing.
    ways = Counter(map(sum, THROWS))
    throws = {sum(throw): throw for throw in THROWS}
    for defender in TABLE:
        strike = striker(attacker, defender)
        hits = sum(ways[a] * ways[d] for a in ways for d in ways if strike(throws[a], throws[d]))
        die = 3 @ icepool.d6
        expected = (die + TABLE[attacker][0] > die + TABLE[defender][1]).probability(True)
        assert Fraction(hits, 6**6) == expected
        assert odds.hit_chance(RULES.row(attacker), RULES.row(defender)) == expected


def test_only_the_sum_of_the_faces_counts_over_all_46656_throws():
    strike = striker("head-warlord", "foundling")
    outcomes = Counter((sum(a), sum(d), strike(a, d)) for a in THROWS for d in THROWS)
    assert len(outcomes) == 16 * 16
    hits = sum(count for (_, _, hit), count in outcomes.items() if hit)
    assert Fraction(hits, 6**6) == Fraction(11207, 15552)


def test_the_tables_under_the_published_rules():
    tables = cells("rpcss", RULES)
    assert tables["Chance to hit"]["Head Warlord", "Foundling"] == 11207 / 15552
    lengths = tables["Fight length"].values()
    assert (len(lengths), round(fmean(lengths), 2)) == (81, 9.16)
    wounds = tables["Grievous wounds"]
    agent = [cell * 512 for (role, _), cell in wounds.items() if role == "Agent to Warlord"]
    assert agent == [20, 236, 236, 20]
    assert wounds["Foundling", "3-6: post lost, 4 days per HP"] == 0


def test_a_duel_by_hand():
    # One hit each at even odds: 1/2 + 1/8 + 1/32 + ... for the first, in two attacks on average.
    assert duel(0.5, 0.5, 1, 1) == pytest.approx((2 / 3, 1 / 3, 2))
    assert duel(1, 1, 3, 3) == (1, 0, 5)
    assert duel(0, 0.5, 2, 1) == pytest.approx((0, 1, 8))
    assert duel(0, 0, 1, 1).attacks == inf
    assert [percent(p) for p in (0, 0.001, 0.999, 1)] == ["0%", "under 1%", "over 99%", "100%"]


def test_rules_under_which_nobody_can_hit_still_have_odds():
    rules = with_changes(RpcssRules, {"roles": {"foundling": {"attack": {"bonus": -100}}}})
    tables = cells("rpcss", rules)
    assert tables["Fight length"]["Foundling", "Foundling"] is None
    assert tables["Chance to win"]["Head Warlord", "Foundling"] == pytest.approx(1)


def assert_close(samples, exact):
    """Within four standard errors."""
    assert abs(fmean(samples) - exact) < 4 * stdev(samples) / sqrt(len(samples))


def play_out(table, attack):
    """Whether Bob, striking first, wins; and in how many attacks."""
    turn = ["bob", "sue"]
    while not (table.fight and table.fight.phase == "over"):
        attack(table, *turn)
        turn.reverse()
    return table.fight.winners == ["bob"], sum(event.kind == "attack" for event in table.events)


@pytest.mark.parametrize(
    ("first", "second", "rules"),
    [
        ("Head Warlord", "Head Diplomat", {}),
        ("Foundling", "Agent to Diplomat", {}),
        ("Agent to Warlord", "Head Diplomat", {"hp_per_hit": 3}),
    ],
)
def test_seeded_rpcss_duels_match_the_tables(first, second, rules):
    dice, results = RandomDice(1), []
    bob, sue = (name.lower().replace(" to", "").replace(" ", "-") for name in (first, second))
    for _ in range(700):
        court = Court(rules, dice, bob=bob, sue=sue)
        results.append(play_out(court.table(), lambda *move: combat.attack(*move, near=["sue"])))
    tables = cells("rpcss", court.rules)
    assert_close([won for won, _ in results], tables["Chance to win"][first, second])
    assert_close([length for _, length in results], tables["Fight length"][first, second])


@pytest.mark.parametrize(("levels", "hearts"), [((1, 1), (2, 2)), ((50, 150), (3, 5))])
def test_seeded_rp_tools_duels_match_the_tables(levels, hearts):
    dice, results = RandomDice(2), []
    for _ in range(800):
        arena = Arena(rptools.RULESET, "bob", "sue", dice=dice)
        arena.sheet("bob").level, arena.sheet("sue").level = levels
        table = arena.table()
        entering.challenge(table, "bob", ["sue"])
        entering.accept(table, "sue")
        results.append(play_out(table, rptools.attack))
    tables, pairing = cells("rptools", RpToolsRules()), tuple(f"{n} ♥" for n in hearts)
    assert_close([won for won, _ in results], tables["Chance to win"][pairing])
    assert_close([length for _, length in results], tables["Fight length"][pairing])


def odds_line(arena, me, who):
    context = SimpleNamespace(table=arena.table(me), me=me)
    return SYSTEMS[arena.ruleset.name].odds_line(context, who)


def test_the_rpcss_line_follows_health_and_the_turn():
    # 3d6+1 beats 3d6 with chance 0.546; with one hit each, the first wins 1 / (2 - 0.546).
    court = Court(bob="agent-diplomat", sue="agent-diplomat")
    court.set_hp("bob", 1)
    court.set_hp("sue", 2)
    court.attack("bob", "sue", HIT)
    assert odds_line(court, "bob", "sue") == (
        "Against Sue: you hit 55% of the time, and are hit 55%. "
        "If Sue strikes next, you win 31% of duels, in about 1.8 attacks."
    )
    assert "If you strike next, you win 69%" in odds_line(court, "sue", "bob")
    court.attack("sue", "bob", HIT)
    assert odds_line(court, "sue", "bob").endswith("Nobody fights at 0 HP.")


def test_the_rp_tools_line_follows_hearts_and_the_turn():
    arena = Arena(rptools.RULESET, "bob", "sue")
    arena.sheet("bob").hp = 0
    assert "(2 ♥ to 2 ♥): If you strike next, you win 59%" in odds_line(arena, "bob", "sue")
    arena.play("bob", entering.challenge, ["sue"])
    arena.play("sue", entering.accept)
    arena.play("bob", rptools.attack, "sue", dice=(6, 6, 1, 1))
    # Sue needs two hits before Bob's one: 2/3 for the first, then 1/3 from second place.
    assert "(2 ♥ to 1 ♥): If Sue strikes next, you win 78%" in odds_line(arena, "bob", "sue")
