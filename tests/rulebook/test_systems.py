"""Ten kinds of system that communities play, each with cases worked out from its rules."""

import pytest

from engine import entering, pacing
from engine.rulebook import editing
from engine.rules import DAY
from tests.rulebook.game import Game, kinds, lines, system


def duel(name, dice=(), **sheets):
    game = Game(system(name), "ann", "bob", **sheets)
    game.begin("ann", "bob", dice=dice)
    return game


def one_against_two(name, dice=(), **sheets):
    game = Game(system(name), "ann", "bob", "cat", **sheets)
    game.begin("ann", "bob", "cat", dice=dice)
    return game


@pytest.mark.parametrize(
    ("dice", "hp", "line"),
    [
        ((16, 15), 2, "A superb attack meets a sound defence."),
        ((6, 6), 3, "A weak attack meets a weak defence."),
        ((5, 11), 3, "A poor attack meets a sound defence."),
    ],
)
def test_opposed_rolls_with_a_named_quality(dice, hp, line):
    game = duel("named-quality")
    assert lines(game.use("ann", "attack", dice=dice)) == [line]
    assert game.hp("ann", "bob") == [3, hp]


@pytest.mark.parametrize(("face", "hp"), [(1, [67, 55]), (13, [70, 42]), (20, [70, 30])])
def test_the_die_is_the_damage(face, hp):
    game = duel("die-is-damage", dice=(7, 3), bob={"condition": "worn"})
    game.use("ann", "attack", dice=[face])
    assert game.hp("ann", "bob") == hp


@pytest.mark.parametrize(
    ("hp", "marks"), [(11, []), (10, ["scar"]), (6, ["scar"]), (5, ["ailment"])]
)
def test_how_a_fight_is_left_decides_its_marks(hp, marks):
    game = duel("die-is-damage", dice=(3, 7))
    game.edit("ann", hp=hp)
    game.edit("bob", hp=hp)
    game.use("bob", "flee")
    assert game.effects("ann") == game.effects("bob") == marks
    assert game.latest.winners == ["ann"]


@pytest.mark.parametrize(("save", "lives"), [(4, True), (3, False)])
def test_a_roll_at_zero_decides_who_lives(save, lives):
    game = duel("die-is-damage", dice=(7, 3))
    game.edit("bob", hp=5)
    assert kinds(game.use("ann", "attack", dice=[9, save])) == [
        "attack",
        "trigger",
        "defeat",
        "end",
    ]
    assert game.effects("bob") == ([] if lives else ["death"])
    if not lives:
        assert game.refusal("ann", entering.challenge, ["bob"]) == "unfit"


@pytest.mark.parametrize(
    ("faces", "taken", "dealt"),
    [
        ([1], 6, 0),
        ([2, 3], 3, 0),
        ([4, 6], 2, 0),
        ([7, 9], 1, 0),
        ([10, 11], 0, 0),
        ([12, 14], 0, 1),
        ([15, 17], 0, 2),
        ([18, 19], 0, 3),
        ([20], 0, 6),
    ],
)
def test_one_roll_hurts_either_side(faces, taken, dealt):
    for face in faces:
        game = duel("give-and-take")
        game.use("ann", "attack", dice=[face])
        if dealt:
            game.answer("ann", "harm")
        assert game.hp("ann", "bob") == [10 - taken, 10 - dealt]


def test_an_amount_is_split_and_heals_an_ally_who_is_down():
    game = one_against_two("give-and-take")
    game.edit("bob", hp=6)
    game.use("ann", "attack", "bob", dice=[20])
    assert kinds(game.answer("ann", "harm")) == ["answer", "attack", "down", "lose_turn"]
    game.use("cat", "attack", dice=[18])
    game.answer("cat", "split")
    game.answer("cat", {"bob": 2, "ann": 1})
    assert game.hp("ann", "bob") == [9, 2]
    game.use("ann", "attack", "cat", dice=[10])
    assert game.latest.turn == "bob"


@pytest.mark.parametrize(("face", "hp"), [(10, [10, 7]), (9, [7, 10])])
def test_an_ally_may_take_the_damage_on_ten_or_more(face, hp):
    game = one_against_two("give-and-take")
    game.use("ann", "attack", "bob", dice=[10])
    game.use("bob", "attack", dice=[2])
    _, strike = game.answer("cat", "yes", dice=[face])
    assert [roll.by for roll in strike.rolls] == ["cat"]
    assert game.hp("bob", "cat") == hp


@pytest.mark.parametrize(
    ("dice", "hp"), [((9, 8), [5, 8]), ((20, 8), [5, 6]), ((9, 20), [4, 9]), ((9, 9), [5, 9])]
)
def test_criticals_and_counters(dice, hp):
    game = duel("ranks-and-healers", dice=(20, 1), bob={"rank": "fourth"})
    game.use("ann", "attack", dice=dice)
    assert game.hp("ann", "bob") == hp


@pytest.mark.parametrize(("face", "one", "each"), [(10, 2, 1), (11, 4, 2), (20, 6, 4)])
def test_heals_grow_with_the_roll(face, one, each):
    sheet = {"rank": "fourth", "class": "priest"}
    game = one_against_two("ranks-and-healers", dice=(1, 20, 10), bob=sheet, cat=sheet)
    for key in ("bob", "cat"):
        game.edit(key, hp=1)
    game.use("bob", "group_heal", "bob", "cat", dice=[face])
    assert game.hp("bob", "cat") == [1 + each] * 2
    game.edit("bob", hp=1)
    game.use("cat", "heal", "bob", dice=[face])
    assert game.hp("bob") == 1 + one
    assert game.refused("ann", "heal") == "not_granted"


def test_a_healer_who_loses_what_they_give():
    game = one_against_two("ranks-and-healers", dice=(1, 20, 10), bob={"class": "occultist"})
    game.edit("cat", hp=2)
    assert game.refused("bob", "transfuse", "bob") == "self_target"
    game.use("bob", "transfuse", dice=[15])
    assert game.hp("bob", "cat") == [2, 5]


def test_a_boss_has_a_number_to_beat_and_acts_twice():
    game = duel("ranks-and-healers", dice=(20, 1), bob={"rank": "boss"})
    game.use("ann", "attack", dice=[13])
    game.use("bob", "attack", dice=[5, 4])
    game.use("bob", "attack", dice=[5, 4])
    game.use("ann", "attack", dice=[12])
    assert game.hp("ann", "bob") == [3, 19]


def test_talents_that_change_an_exchange():
    game = one_against_two(
        "chosen-talents", ann={"talents": ["graze", "feint"]}, bob={"talents": ["counter", "poise"]}
    )
    miss, counter = game.use("ann", "attack", "bob", dice=[5, 20])
    assert (miss.facts["hit"], counter.actor, game.hp("ann", "bob")) == (False, "bob", [9, 11])
    game.use("bob", "attack", dice=[9, 8])
    game.use("cat", "attack", dice=[1, 8])
    first, second, _ = game.use("ann", "sweep", dice=[10, 7, 10, 7])
    assert [first.rolls[1].total, second.rolls[1].total] == [10, 7]
    assert game.hp("ann", "bob", "cat") == [6, 10, 11]
    assert (game.effects("bob"), game.effects("cat")) == ([], ["stagger"])


def test_healing_beyond_full_is_a_shield_of_up_to_four():
    game = duel("chosen-talents", ann={"talents": ["mender"]})
    game.edit("ann", hp=11)
    for shield in (2, 4):
        game.use("ann", "heal")
        assert game.view("ann")["shield"] == shield
        game.use("bob", "attack", dice=[1, 2] if shield == 2 else [2, 1])
    assert (game.hp("ann"), game.view("ann")["shield"]) == (12, 1)


def test_bracing_lasts_three_rounds_or_until_a_failed_defence():
    game = duel("chosen-talents", ann={"talents": ["wall"]})
    game.use("ann", "brace")
    game.use("bob", "attack", dice=[2, 1])
    assert (game.hp("ann"), game.effects("ann")) == (11, [])
    game.use("ann", "brace")
    for left in (["bracing"], ["bracing"], []):
        game.use("bob", "attack", dice=[1, 2])
        game.use("ann", "attack", dice=[1, 2])
        assert game.effects("ann") == left


def test_taunting_and_taking_a_blow_for_an_ally():
    game = one_against_two("chosen-talents", bob={"talents": ["wall"]}, cat={"talents": ["wall"]})
    game.use("ann", "attack", "cat", dice=[1, 2])
    game.use("bob", "taunt")
    game.use("cat", "protect")
    assert game.refused("ann", "attack", "cat") == "taunted"
    (strike,) = game.use("ann", "attack", dice=[2, 1])
    assert (strike.facts["aimed_at"], strike.target) == ("bob", "cat")
    assert game.hp("bob", "cat") == [12, 9]
    game.use("bob", "attack", dice=[1, 2])
    assert game.effects("bob") == []


def test_binding_cleansing_and_sleep_until_damaged():
    game = one_against_two(
        "chosen-talents", ann={"talents": ["hexer"]}, bob={"talents": ["mender"]}
    )
    game.use("ann", "bind", "bob")
    assert game.legal("bob") == ["heal", "cleanse"]
    game.use("bob", "cleanse", "bob")
    game.use("cat", "attack", dice=[1, 2])
    assert kinds(game.use("ann", "lull", "bob")) == ["action", "lose_turn"]
    game.use("cat", "attack", dice=[1, 2])
    game.use("ann", "attack", "bob", dice=[2, 1])
    assert (game.latest.turn, game.effects("bob")) == ("bob", [])


def test_mana_shields_potions_and_fleeing():
    game = duel("spells-and-potions", dice=(4, 15), bob={"class": "wizard"})
    game.use("bob", "shield")
    game.use("ann", "attack", dice=[20, 9])
    assert game.hp("ann", "bob") == [12, 9]
    game.use("bob", "heal")
    game.use("ann", "attack", dice=[1, 9])
    assert game.hp("ann", "bob") == [11, 10]
    assert game.refused("bob", "heal") == "cannot_pay"
    game.use("bob", "potion")
    game.use("ann", "flee", dice=[11])
    game.begin("ann", "bob", dice=(4, 15))
    assert game.legal("bob") == ["attack", "heal", "shield", "flee"]


@pytest.mark.parametrize(
    ("dice", "hit"), [((70, 40), True), ((69, 40), False), ((100, 99), True), ((100, 100), False)]
)
def test_percentile_dice_plus_level(dice, hit):
    game = duel("percentile", dice=(90, 10), bob={"level": 30})
    assert game.use("ann", "attack", dice=dice)[0].facts["hit"] is hit


def test_three_targets_with_a_cooldown_and_a_lasting_wound():
    game = one_against_two("percentile", dice=(90, 50, 10))
    game.edit("cat", hp=1)
    game.use("ann", "volley", "bob", "cat", dice=[60, 50, 60, 50])
    assert game.hp("bob", "cat") == [4, 0]
    for _ in range(2):
        game.use("bob", "heal")
        assert game.refused("ann", "volley") == "cooling_down"
        game.use("ann", "heal")
    game.use("bob", "heal")
    assert "volley" in game.legal("ann")
    assert editing.value_of(game.books[0], game.sheet("cat"), "skill") == -9
    game.now += 7 * DAY
    assert game.effects("cat") == []


def test_free_form_play_needs_no_fight():
    game = Game(system("free-form"), "ann", "bob")
    game.play("bob", editing.set_own, {"body": 8, "mind": 2})
    assert game.refusal("bob", editing.set_own, {"mind": 3}) == "over_budget"
    game.use("ann", "test", dice=[17])
    assert game.hp("bob") == 90
    game.use("ann", "attack", dice=[17])
    game.use("bob", "heal", "bob", dice=[1])
    assert game.hp("bob") == 73
    game.use("bob", "heal", "bob", dice=[2])
    assert game.hp("bob") == 85
    game.use("bob", "buy")
    game.use("ann", "pay")
    game.use("bob", "drink")
    assert [game.view("bob")[name] for name in ("hp", "coins", "potions")] == [90, 5, 0]
    assert game.refused("bob", "buy") == "cannot_pay"
    assert not game.fights


@pytest.mark.parametrize(("face", "hp"), [(9, 5), (10, 4)])
def test_a_bonus_must_exceed_a_defence_score(face, hp):
    game = duel(
        "standard-and-quick", ann={"rank": 2, "strength": 2}, bob={"rank": 3, "species": "sturdy"}
    )
    game.use("ann", "attack", dice=[face])
    assert (game.hp("bob"), game.latest.turn) == (hp, "bob")


def test_a_quick_action_asks_another_player_in_mid_turn():
    game = one_against_two("standard-and-quick", cat={"dexterity": 3})
    game.use("ann", "attack", "bob", dice=[1])
    game.use("bob", "rally")
    assert game.refused("bob", "attack") == "question_open"
    game.answer("cat", "press_on")
    assert game.legal("bob") == ["attack", "escape"]
    game.use("bob", "attack", dice=[1])
    assert game.use("cat", "attack", dice=[9])[0].rolls[0].total == 12
    game.play("cat", pacing.pass_turn)
    assert (game.latest.turn, game.hp("ann"), game.effects("cat")) == ("ann", 2, [])


def test_successes_less_the_defenders_with_a_beast_form_and_a_howl():
    game = duel("successes", ann={"kind": "beast"}, bob={"weapon": "sword", "strength": 2})
    game.use("ann", "shift")
    assert editing.value_of(game.books[0], game.sheet("ann"), "intelligence") == -3
    game.use("bob", "attack", dice=[6, 7, 8, 5, 9, 1, 1, 1, 1, 5])
    assert game.hp("ann") == 5
    for _ in range(2):
        game.use("ann", "howl")
        (strike,) = game.use("bob", "attack", dice=[1] * 9)
        assert [len(roll.dice) for roll in strike.rolls] == [3, 6]


def test_an_effect_lasts_a_turn_for_each_success_and_health_returns_in_days():
    game = duel("successes", ann={"intelligence": 3})
    game.use("ann", "hex", dice=[6, 9, 2])
    for _ in range(2):
        assert game.refused("bob", "attack") == "forbidden"
        game.use("bob", "hex", dice=[1])
        game.use("ann", "attack", dice=[6, 1])
    assert "attack" in game.legal("bob")
    game.play("bob", pacing.give_up)
    for days, hp in ((4, 5), (1, 6), (4, 6), (30, 7)):
        game.now += days * DAY
        assert game.hp("bob") == hp
