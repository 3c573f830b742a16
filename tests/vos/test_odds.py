"""Exact odds, against sums done by hand, a second method, and play."""

import pytest

from engine.rules import with_changes
from engine.vos import rounds, specials, strikes
from engine.vos.rules import VosRules
from service.systems import SYSTEMS
from service.systems.vos import odds
from tests.support.dice import RandomDice
from tests.vos.support import WIN, duel


def cell(rules, title, agility, edge):
    [table] = [t for t in SYSTEMS["vos"].odds(rules) if t.title.startswith(title)]
    row = next(cells for label, cells in table.rows if label.startswith(f"{agility} "))
    return row[odds.EDGES.index(edge)]


def test_two_strikes_worked_by_hand():
    # After a hit (50 faces) 40 faces hit; after failing by f, 40 - f do.
    second = (50 * 40 + sum(range(41))) / 100**2
    assert cell(VosRules(), "Bare", 20, 0) == pytest.approx(0.5 + second)
    assert cell(VosRules(), "Firearms", 10, 0) == 0
    assert cell(VosRules(), "Firearms", 20, 10) == pytest.approx(0.5)


@pytest.mark.parametrize("from_base", [False, True])
@pytest.mark.parametrize(("to_beat", "step"), [(50, 10), (-30, 20), (95, 0), (120, 10)])
def test_the_quick_sum_agrees_with_icepool(to_beat, step, from_base):
    exact = odds.hits_by_strike(to_beat, step, from_base, 5)[5]
    assert odds.expected_hits([to_beat] * 5, 0, step, from_base) == pytest.approx(exact)


@pytest.mark.parametrize(("stance", "title"), [("melee", "Melee"), ("dual", "Two")])
def test_the_table_agrees_with_seeded_play(stance, title):
    changes = {"hits": 0, "melee": {"step": 5}}
    bob = {"stance": stance, "agility": 40, "melee": 50, "firearms": 50, "ambidextrous": True}
    arena = duel(rules=changes, dice=RandomDice(1), bob=bob)
    chains, hits = 2000, 0
    for _ in range(chains):
        table = arena.table("bob")
        strikes.chain(table, "bob", "bill")
        rounds.done(table, "bill")
        hits += sum(event.facts.get("hit", False) for event in table.events)
    # Hits lie from 0 to 4 with a deviation under 1.5, so this is at least 3 standard errors.
    assert hits / chains == pytest.approx(
        cell(with_changes(VosRules, changes), title, 40, 20), abs=0.1
    )


def test_the_line_counts_a_stuns_opening_for_one_strike():
    arena = duel(bill={"agility": 10})
    arena.play("bob", specials.stun, "bill", dice=WIN)
    # At 40, then at 70 plus any failure: 60 faces leave 30, and failing by f leaves 30 - f.
    hits = 0.6 + (60 * 30 + sum(range(31))) / 100**2
    assert odds.line(arena.table("bob"), "bob", "bill") == (
        f"Bob: 60% to hit at 40, {hits:.2f} hits from 2 strikes. "
        "Bill: 30% to hit at 70, 0.30 hits from 1 strike."
    )
