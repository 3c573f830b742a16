"""A rulebook on the HUD: what players type and click, and what they read."""

import pytest

from tests.own_rules.support import DUEL, NAME, begin, line, publish, seat
from tests.staff.helpers import Announcer, duel, staff_member


def hps(service, *players):
    return [service.sheet(player)["hp"] for player in players]


def test_a_line_shows_the_dice_the_communitys_words_and_the_result(service):
    bob, susan = seat(service, "simple-duel")
    begin(service, bob, susan)
    service.dice.load(14, 9)
    assert line(bob.do("attack")) == (
        "Bob attacks Susan: 14 vs 9. The blow lands. Susan loses 1 HP (2/3). Next: Susan."
    )
    assert susan.do("sync").one("hover") == "Simple Duel|2/3 HP|Your turn"


def test_a_tie_that_is_rolled_again_and_the_damage_are_shown(service):
    bob, susan = seat(service, "classes-and-mana")
    begin(service, bob, susan, initiative=(20, 1))
    # A fighter has a defence of 1, 15 HP and a d6.
    service.dice.load(9, 8, 12, 3, 5)
    assert line(bob.do("hit susan")) == (
        "Bob attacks Susan: 9 vs 9 (8 +1), then 12 vs 4 (3 +1), damage 5. Hit! "
        "Susan loses 5 HP (10/15). Next: Susan."
    )


@pytest.fixture
def mage(service):
    bob, *foes = seat(service, "classes-and-mana", 4)
    bob.do("set class mage")
    begin(service, bob, *foes, initiative=(20, 3, 2, 1))
    return bob, *foes


@pytest.mark.parametrize(
    ("moves", "left"),
    [
        (["fireball susan, dana"], [13, 15, 13]),
        (["FIREBALL  on Susan and Dana"], [13, 15, 13]),
        (["fireball all"], [13, 13, 13]),
        (["fireball", "Dana", "Susan", "Done"], [13, 15, 13]),
        (["fireball", "Dana", "Susan", "Carl"], [13, 13, 13]),
        (["fireball", "All of them"], [13, 13, 13]),
    ],
)
def test_several_targets_are_typed_or_picked(service, mage, moves, left):
    bob, *foes = mage
    service.dice.load(18, *[1, 2] * left.count(13))
    reply = bob.do(moves[0])
    for label in moves[1:]:
        reply = bob.press(label)
    assert reply.said.count("uses Fireball") == 1
    # Susan's turn has begun, so she has been burned once.
    assert hps(service, *foes) == [left[0] - 1, *left[1:]]
    assert service.sheet(bob)["mana"] == 2


def test_a_menu_holds_only_what_can_be_used(mage):
    bob, susan, *_ = mage
    actions = {"Attack", "Fireball", "Heal", "Shield", "Guard", "Taunt", "Potion", "Flee"}
    assert actions & set(bob.do("menu").buttons) == {"Attack", "Fireball", "Shield", "Flee"}
    assert not actions & set(susan.do("menu").buttons)
    assert bob("flee susan").denied == "self_only"
    assert bob("attack all").denied == "too_many_targets"


@pytest.mark.parametrize("typed", ["first_aid", "first aid", "First Aid me", "first aid on bob"])
def test_an_action_is_called_by_its_name_or_its_title(service, typed):
    bob, susan = seat(service, "point-buy")
    bob.do("set perks medic")
    begin(service, bob, susan, initiative=(20, 1))
    service.edit(bob, hp=1)
    assert line(bob.do(typed)) == (
        "Bob uses First aid. Bob gains 2 HP (3/6). It is still Bob's turn."
    )


def test_an_ambush_never_picks_its_own_victim(service):
    bob, susan = seat(service, "lasting-wounds")
    assert list(bob.do("attack").buttons) == ["Susan"]
    service.dice.load(6, 6, 6, 1, 1, 1)
    bob.press("Susan")
    assert hps(service, susan) == [3]


@pytest.mark.parametrize(
    "typed",
    [
        "set might 2 agility 3 perks medic, bodyguard species elf",
        "SET Might=2, Agility: 3, species to Elf and perks Medic and Bodyguard",
        "might +2 agility+3 species elf perks +medic +bodyguard",
    ],
)
def test_a_sheet_is_typed(service, typed):
    [bob] = seat(service, "point-buy", 1)
    service.edit(bob, level=2)
    assert bob.do(typed).said is None
    wanted = {"might": 2, "agility": 3, "species": "elf", "perks": ["medic", "bodyguard"]}
    assert service.sheet(bob).items() >= (wanted | {"points": 0}).items()


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("set might 4 agility 3", "1 point too many"),
        ("set might 1 agility", "Agility has no value"),
        ("set might 1 agilty 2", "Did you mean 'agility'?"),
        ("set might 1.5", "whole number"),
        ("set might 1 might 2", "twice"),
        ("set level 3", "Staff set Level"),
        ("set hp 99", "Only play and staff"),
        ("set perks riposte", "needs"),
        ("set species elf dwarf", "'dwarf'"),
    ],
)
def test_a_sheet_is_set_whole_or_not_at_all(service, typed, says):
    [bob] = seat(service, "point-buy", 1)
    before = service.sheet(bob)
    assert says in bob(typed).one("deny")
    assert service.sheet(bob) == before


def test_a_sheet_is_built_by_buttons_that_keep_to_the_budget(service):
    [bob] = seat(service, "point-buy", 1)
    bob.do("menu")
    for label in ("Sheet…", "Might", "4", "Perks", "Medic", "Back", "Grit"):
        reply = bob.press(label)
    assert sorted(reply.buttons) == ["0", "1", "Back"]
    for label in ("1", "Species", "Dwarf"):
        reply = bob.press(label)
    assert "Species" not in reply.buttons
    assert bob.do("status").all("tell") == [
        "Bob: Dwarf, 9/9 HP.",
        "Level 1, Might 4, Agility 0, Grit 1.",
        "Has: Medic.",
        "0 points left to spend.",
    ]


def test_options_that_are_set_once_wait_for_done(service):
    gifts = '[choices.gifts]\npick = 2\nset_by = "player once"\nsight.cost = 0\nflight.cost = 0\n'
    [bob] = seat(service, DUEL + gifts, 1)
    bob.do("set gifts")
    for label in ("Sight", "Flight"):
        bob.press(label)
        assert service.sheet(bob)["gifts"] == []
    bob.press("Done")
    assert service.sheet(bob)["gifts"] == ["sight", "flight"]


@pytest.fixture
def asked(service):
    """Bob has rolled a 20, which is worth 6, and must say what to do with it."""
    bob, *foes = seat(service, "one-roll", 4)
    begin(service, bob, *foes, initiative=(10, 3, 2, 1))
    service.dice.load(20)
    bob.do("attack susan")
    return bob, *foes


def test_a_question_opens_by_itself_and_holds_up_the_fight(service, asked):
    bob, susan, *_ = asked
    assert line(bob.last) == (
        "Bob attacks Susan: 20. A masterstroke. Bob has 5 minutes to choose Strike or Split."
    )
    assert list(bob.last.buttons) == ["Strike", "Split"]
    assert susan("answer strike").denied == "nothing_to_answer"
    assert susan.last.one("hover").endswith("Waiting for Bob")
    assert bob("answer mend").denied == "bad_answer"
    assert line(bob.do("strike")) == "Bob chooses Strike. Susan loses 6 HP (4/10). Next: Susan."


@pytest.mark.parametrize(
    "moves",
    [
        ["divide susan 1, dana 5"],
        ["divide Susan=1 Dana=5"],
        ["divide 1 to susan and 5 to dana"],
        ["answer susan 1 carl 0 dana 5"],
        ["divide", "Split…", "1", "0"],
    ],
)
def test_an_amount_is_divided_by_typing_or_by_buttons(service, asked, moves):
    bob, *foes = asked
    bob.press("Split")
    reply = bob.do(moves[0])
    for label in moves[1:]:
        reply = bob.press(label)
    assert line(reply) == (
        "Bob gives 1 to Susan and 5 to Dana. Susan loses 1 HP (9/10). Dana loses 5 HP (5/10). "
        "Next: Susan."
    )
    assert hps(service, *foes) == [9, 10, 5]


@pytest.mark.parametrize(
    "typed", ["susan 1", "susan 7 dana -1", "susan 6 dana", "bob 6", "susan 3 susan 3", "#0 6"]
)
def test_a_bad_division_changes_nothing(service, asked, typed):
    bob, *foes = asked
    bob.press("Split")
    assert bob(f"divide {typed}").denied in ("bad_answer", "stale_menu")
    assert hps(service, *foes) == [10, 10, 10]


def test_the_default_answer_reaches_everyone_when_time_runs_out(service, asked):
    bob, susan, *_ = asked
    service.clock.advance(301)
    told = "Bob has not answered, so it is Strike. Susan loses 6 HP (4/10). Next: Susan."
    assert told in susan.do("sync").told
    assert bob.key in susan.last.all("poke")
    assert told in bob("answer split").told
    assert bob.last.denied == "nothing_to_answer"


def test_an_rp_tools_defender_clicks_for_their_own_roll_if_the_realm_says_so(service):
    service.ok("PATCH", "/rules/rptools", {"defender_rolls": True})
    bob, susan = duel(service)
    assert line(bob.do("attack")) == "Bob attacks Susan. Susan has 5 minutes to defend."
    assert "/7 defend" in susan.do("sync").told
    service.dice.load(6, 6, 1, 1)
    assert line(susan.press("Defend")).startswith("Susan defends. Bob attacks Susan: 12 (6+6) vs 2")
    susan.do("attack")
    service.clock.advance(301)
    service.dice.load(1, 1, 6, 6)
    assert "The roll is made for Bob. Susan attacks Bob: 2 (1+1) vs 12" in susan.do("menu").told
    assert bob("defend").denied == "nothing_to_answer"


def test_the_panels_die_makes_the_usual_attack(service):
    bob, susan = seat(service, DUEL.replace("actions.attack", "actions.slash"))
    begin(service, bob, susan)
    assert bob.do("status", panel=1).one("hover").endswith("Click the die to attack Susan")
    service.dice.load(2, 1)
    assert line(bob.do(f"attack {susan.key}")).startswith("Bob uses Slash on Susan: 2 vs 1. Hit!")


def test_a_formula_that_fails_refuses_loses_nothing_and_tells_staff_once(service):
    bob, susan = seat(
        service, DUEL + '[actions.bad]\ndo = "target loses d4 / (actor\'s hp - 3) hp"\n'
    )
    greta = staff_member(service)
    begin(service, bob, susan)
    for _ in range(3):
        assert bob("bad").denied == "rule_failed"
    assert (hps(service, susan), bob.last.one("hover")) == ([3], "Duel|3/3 HP|Your turn")
    assert greta.do("sync").told.count("Line 10 of the rulebook ours") == 1
    assert len(service.events("rule_failed")) == 1


def test_a_rule_that_fails_between_moves_is_left_out_and_staff_hear(service):
    bob, susan = seat(service, DUEL + '[on.turn_start]\ndo = "bearer loses d4 / (hp - 3) hp"\n')
    greta = staff_member(service)
    assert "Line 10 of the rulebook failed" in begin(service, bob, susan).said
    assert "Line 10 of the rulebook ours" in greta.do("sync").told
    bob.do("attack")


def test_a_huge_result_fits_in_a_reply_and_keeps_its_ending(service):
    says = ", ".join([f'"say {"語" * 190}"'] * 4)
    blast = '[actions.blast]\ntarget = "all foes"\nroll = "60d100"\n'
    blast += f'do = [{says}, "target loses 3 hp"]\n'
    bob, *foes = seat(service, DUEL + blast, 4)
    news = Announcer(service)
    begin(service, bob, *foes)
    blow = bob.do("blast")
    assert "Dana is defeated. Bob wins." in blow.said
    assert "Dana loses 3 HP" not in blow.said
    assert b"Dana loses 3 HP" in service.send("GET", f"/r/main/receipts/{blow.receipt}")[1]
    assert "語" not in " ".join(news())


def test_a_name_cannot_complete_a_link_that_a_rulebook_began(service):
    publish(service, DUEL + 'say = "See {actor}/x"\n')
    bob = service.player("Bob Smith", NAME, name="http:/")
    begin(service, bob, service.player("Susan Resident", NAME))
    assert "://" not in bob.do("attack").said


def test_odds_are_exact(service):
    bob, _ = seat(service, DUEL)
    # Of the 400 pairs of faces, the attacker's is the higher in 190.
    assert bob.do("odds susan").told == (
        "Against Susan: Your Attack hurts 48% of the time, for 0.5 HP a use on average. "
        "Their Attack hurts 48% of the time, for 0.5 HP a use on average."
    )


def test_a_value_is_not_read_as_part_of_a_stats_name(service):
    [bob] = seat(service, DUEL + "[stats.skill]\nmax = 9\n[stats.skill2]\nmin = -3\nmax = 9\n", 1)
    bob.do("set skill 2 skill2 -1")
    assert service.sheet(bob).items() >= {"skill": 2, "skill2": -1}.items()


def test_odds_go_by_what_can_be_used_as_the_fight_stands(service):
    finish = (
        '[actions.finish]\nneeds = "target\'s hp < 3"\nroll = "d4 - target\'s hp"\n'
        'outcomes = [{ when = "roll > 0", do = "target is defeated" }]\n'
    )
    bob, susan = seat(service, DUEL + finish)
    assert "Finish" not in bob.do("odds susan").told
    begin(service, bob, susan)
    service.edit(susan, hp=2)
    assert "Your Finish wins outright 50% of the time." in bob.do("odds susan").told


def test_defend_says_why_it_is_needless_where_the_defence_is_rolled_for_you(service):
    bob = service.player("Bob Smith")
    assert "your defence is rolled for you" in bob("defend").body
    assert "defend" not in bob("help").body
