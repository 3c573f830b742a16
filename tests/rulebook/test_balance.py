"""The balance report, against figures that are worked out by hand or by counting every throw."""

from collections import Counter
from itertools import product

import pytest

from engine.dice import Dice
from engine.expression.tree import Throw
from engine.rulebook import sheets, templates
from engine.rulebook.loader import load
from service.balance import actions, builds, duels, report
from service.balance.groups import chances_of
from tests.rulebook.game import HEAD


@pytest.fixture(autouse=True)
def short_reports(monkeypatch):
    monkeypatch.setattr(report, "MOST_CLICKS", 600)
    monkeypatch.setattr(actions, "SAMPLES", 300)


def attack(body, hp=50, more=""):
    return load(f"{HEAD}[pools.hp]\nmax = {hp}\n{more}\n[actions.attack]\n{body}\n")


def odds(book):
    new = sheets.blank(book)
    return actions.odds_of(book, book.actions["attack"], new, new)


def group_of(notation):
    seen = []

    class Noting(actions.Supposed):
        def worth_of(self, group):
            seen.append(group)
            return 0

    book = attack(f'roll = "{notation}"')
    new = sheets.blank(book)
    actions._Trial(book, book.actions["attack"], actions.Setting(new, new)).play(Noting())
    return seen[0]


class Faces(Dice):
    def __init__(self, faces):
        self.faces = faces

    def face(self, index, sides):
        return self.faces[index]


@pytest.mark.parametrize(
    ("notation", "most_dice"),
    [
        ("3d4", 3),
        ("4d4kh3", 4),
        ("3d4kl1", 3),
        ("3dF", 3),
        ("2d4ro1", 4),
        ("2d4!o", 4),
        ("3d4>=3f1", 3),
        ("2d4min2max3", 2),
    ],
)
def test_a_group_has_the_chances_that_counting_every_throw_gives(notation, most_dice):
    group = group_of(notation)
    throws = list(product(range(1, group.sides + 1), repeat=most_dice))
    counted = Counter(group.evaluate(Throw(Faces(faces), "")).number for faces in throws)
    assert dict(chances_of(group)) == pytest.approx(
        {k: n / len(throws) for k, n in counted.items()}
    )


@pytest.mark.parametrize(
    ("notation", "mean"),
    [("d6!", 3.5 * 6 / 5), ("d6!!", 3.5 * 6 / 5), ("d6!p", 3.5 + 2.5 / 5), ("d6r1", 4)],
)
def test_endless_dice_have_their_known_means(notation, mean):
    assert sum(k * p for k, p in chances_of(group_of(notation))) == pytest.approx(mean, abs=1e-5)


def test_opposed_d20s_win_190_times_in_400():
    found = odds(load(templates.texts()["simple-duel"]))
    assert found.exact
    assert [found.of_row(row) for row in (1, 2, 3)] == pytest.approx([0.475, 0.05, 0.475])
    assert found.mean("target") == pytest.approx(-0.475)


def test_ties_that_are_rolled_again_leave_exact_odds():
    found = odds(
        attack(
            'roll = "d6 + 1"\nagainst = "d6"\n'
            'outcomes = [{ when = "margin = 0", do = "roll again" },'
            '{ when = "margin > 0", do = "target loses d4 hp" }]'
        )
    )
    # Of 36 throws, 21 win and 5 tie.
    assert found.exact
    assert found.of_row(2) == pytest.approx(21 / 31)
    assert found.mean("target") == pytest.approx(-2.5 * 21 / 31)


def test_a_roll_again_that_costs_something_is_not_treated_as_a_fresh_start():
    book = attack(
        'roll = "d2"\noutcomes = [{ when = "roll = 1", do = ["target loses 1 hp", "roll again"] }]'
    )
    # Half lose one, a quarter another, and so on.
    assert odds(book).mean("target") == pytest.approx(-1, abs=1e-3)


def test_too_many_ways_give_an_estimate_that_says_so():
    book = attack(
        'roll = "30d100"\noutcomes = [{ when = "roll > 1515", do = "target loses 1 hp" }]'
    )
    table = report.work_out(book).actions[-1]
    assert table.rows[0][0].endswith("(estimate)")
    assert "estimates from 300 tries" in table.note
    assert table.rows[0][1][0] == pytest.approx(0.5, abs=0.1)


def test_simulated_duels_agree_with_the_exact_chance_of_a_race():
    book = attack('roll = "d2"\noutcomes = [{ when = "roll = 2", do = "target loses 1 hp" }]', hp=1)
    new = sheets.blank(book)
    tally = duels.simulate(book, (new, new), {}, most_fights=900, most_clicks=10_000)
    # The first to hit wins: 1/2 + 1/8 + 1/32 … = 2/3, after two attacks on average.
    assert tally.challenger_wins / tally.fights == pytest.approx(2 / 3, abs=0.05)
    assert tally.clicks / tally.fights == pytest.approx(2, abs=0.15)


def test_a_class_that_cannot_lose_is_shown_to_win_every_duel():
    more = "[numbers]\nblow = 1\n[choices.class]\nmouse.about = 'Small'\ngiant.sets.blow = 3"
    found = report.work_out(attack('do = "target loses blow hp"', hp=3, more=more))
    wins, length = found.fights
    assert (wins.title, wins.columns) == ("Who beats whom, by class", ["Mouse", "Giant"])
    assert wins.rows == [("Mouse", [None, 0]), ("Giant", [1, None])]
    assert length.rows == [("Mouse", [5, 1.5]), ("Giant", [1.5, 1])]
    assert all("estimate" in table.note for table in found.fights)


def test_the_writer_is_warned_of_a_fight_with_no_end_and_of_a_formula_that_can_fail():
    endless = report.work_out(attack('say = "Nothing happens."'))
    assert "often has no end" in endless.warnings[0]
    failing = report.work_out(attack('roll = "d4"\ndo = "target loses 4 / (roll - 1) hp"'))
    assert "Line 8" in failing.warnings[0]
    assert "divides by zero" in failing.warnings[0]


def test_a_best_stat_is_as_high_as_the_budget_allows():
    book = load(templates.texts()["dice-pools"])
    # Three of the 6 points are spent on the starting 2s, which leaves three more steps.
    assert [build.title for build in builds.lineups(book)[-1].builds][1] == "Strength 5"
    poorer = load(templates.texts()["dice-pools"].replace("points = 6", "points = 4"))
    assert [build.title for build in builds.lineups(poorer)[-1].builds][1] == "Strength 3"


def test_dice_thrown_as_a_fight_starts_are_part_of_exact_odds():
    mood = '[pools.mood]\nmax = 4\nstart = 0\n[on.fight_start]\ndo = "bearer gains d4 mood"'
    found = odds(attack('do = "target loses mood hp"', more=mood))
    assert (found.exact, found.mean("target")) == (True, pytest.approx(-2.5))


def test_a_cost_is_paid_before_the_roll():
    book = attack('cost = "2 mana"\ndo = "target loses mana hp"', more="[pools.mana]\nmax = 5")
    assert odds(book).mean("target") == -3


def test_healing_for_anyone_and_harm_to_oneself_are_counted_in_full():
    more = (
        '[actions.bandage]\ntarget = "anyone"\ndo = "target gains d4 hp"\n'
        '[actions.bleed]\ntarget = "self"\ndo = "actor loses 3 hp"'
    )
    averages = report.work_out(attack('do = "target loses 5 hp"', hp=9, more=more)).actions[0]
    assert [cells for _, cells in averages.rows] == [
        [None, 2.5, None],
        [None, None, 3],
        [5, None, None],
    ]


def test_options_of_two_choices_that_share_a_title_are_kept_apart():
    more = (
        "[numbers]\nblow = 1\n[choices.weapon]\nlight.adds.blow = 0\nheavy.adds.blow = 2\n"
        "[choices.armour]\nlight.adds.blow = 0\nheavy.adds.blow = 1"
    )
    rows = dict(report.work_out(attack('do = "target loses blow hp"', 4, more)).actions[0].rows)
    assert (rows["Attack: Weapon: Heavy"][0], rows["Attack: Armour: Heavy"][0]) == (3, 2)


def test_the_writer_is_warned_of_a_rule_that_fails_between_moves():
    more = '[on.turn_end]\ndo = "bearer gains 1 / (hp - 1) hp"'
    [warning] = report.work_out(attack('do = "target loses 1 hp"', 2, more)).warnings
    assert "divides by zero" in warning


def test_only_an_action_that_counts_faces_gets_an_estimate():
    hit = 'roll = "2d6"\noutcomes = [{{ when = "{}", do = "target loses 1 hp" }}]'
    book = attack(hit.format("roll >= 10"), more=f"[actions.pair]\n{hit.format('alike >= 2')}")
    new = sheets.blank(book)
    plain, pair = odds(book), actions.odds_of(book, book.actions["pair"], new, new)
    assert (plain.exact, plain.mean("target")) == (True, pytest.approx(-6 / 36))
    assert (pair.exact, pair.mean("target")) == (False, pytest.approx(-6 / 36, abs=0.07))
