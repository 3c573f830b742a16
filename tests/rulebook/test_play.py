"""The interpreter: events, effects, versions, sheets and failures."""

import pytest

from engine import entering, pacing
from engine.dice import Roll
from engine.rulebook import editing, moves, queries, runner, templates
from engine.rulebook.loader import load
from engine.rulebook.stage import Stage
from engine.rulebook.state import Work
from engine.rules import DAY, HOUR
from tests.rulebook.game import HEAD, Game, kinds, lines

HP = f"{HEAD}[pools.hp]\nmax = 10\n"
POKE = '[actions.attack]\ndo = "target loses 1 hp"\n'


def duel(rules, *more, **sheets):
    game = Game(HP + rules, "ann", "bob", *more, **sheets)
    game.begin("ann", "bob", *more)
    return game


def test_a_strike_is_one_event_with_all_that_a_result_shows():
    game = duel(
        """[pools.mana]
        max = 3
        [actions.attack]
        cost = "1 mana"
        roll = "2d6 + 3"
        against = "d20 - 1"
        outcomes = [{ when = "margin>0", do = "target loses d4 + 1 hp", say = "{target} {dealt}" }]
        """
    )
    (event,) = game.use("ann", "attack", dice=[4, 5, 8, 2])
    assert (event.kind, event.actor, event.target) == ("attack", "ann", "bob")
    assert event.rolls == [
        Roll("ann", 6, [4, 5], 3, 12, 0),
        Roll("bob", 20, [8], -1, 7, 2),
        Roll("ann", 4, [2], 1, 3, 3),
    ]
    assert event.facts == {
        "name": "attack",
        "title": "Attack",
        "hit": True,
        "outcome": 1,
        "hp": 7,
        "max_hp": 10,
        "lines": ["Bob 3"],
        "throws": [
            {"for": "roll", "by": "ann", "total": 12, "face": 9, "working": "4+5 +3"},
            {"for": "against", "by": "bob", "total": 7, "face": 8, "working": "8 -1"},
            {"for": "hp", "by": "ann", "total": 3, "face": 2, "working": "2 +1"},
        ],
        "changes": [
            {"who": "ann", "pool": "mana", "title": "Mana", "change": -1, "left": 2, "max": 3}
            | {"cost": True},
            {"who": "bob", "pool": "hp", "title": "HP", "change": -3, "left": 7, "max": 10},
        ],
    }


@pytest.mark.parametrize(
    ("formula", "dice", "total", "bonus"),
    [
        ("2 * d6", [4], 8, 0),
        ("10 - d6", [4], 6, 0),
        ("(1 + 1)d(2 * 3)kh3 + 1", [2, 5], 8, 1),
        ("3d10>=(3 + 4) + 1", [7, 6, 10], 3, 0),
        ("(0 - 2)d6 + 1", [], 1, None),
        ("D6 + d4 + 2", [1, 2], 5, 2),
        ("4dF + 1", [1, 3, 3, 2], 2, -7),
    ],
)
def test_a_roll_has_a_bonus_only_where_its_dice_are_simply_added(formula, dice, total, bonus):
    (event,) = duel(f'[actions.attack]\nroll = "{formula}"').use("ann", "attack", dice=dice)
    assert event.facts["throws"][0]["total"] == total
    assert [roll.bonus for roll in event.rolls[:1]] == ([bonus] if dice else [])


def test_a_named_roll_leaves_the_outer_one_as_it_was():
    game = duel(
        '[actions.attack]\nroll = "d20"\ndo = "roll more"\nsay = "{roll} {extra}"\n'
        '[rolls.more]\nroll = "d6"\ndo = "let extra = roll"'
    )
    assert lines(game.use("ann", "attack", dice=[17, 4])) == ["17 4"]


@pytest.mark.parametrize(
    ("ends", "moves_borne"),
    [
        ("start of bearer's turn", 3),
        ("end of bearer's turn", 4),
        ("start of giver's turn", 5),
        ("end of giver's turn", 6),
    ],
)
def test_two_turns_are_counted_from_the_start_or_end_of_either_partys(ends, moves_borne):
    game = duel(
        f'{POKE}[actions.hex]\ndo = "target gains curse"\n'
        f'[effects.curse]\nlasts = "2 turns"\nends = "{ends}"',
        "cat",
    )
    game.use("ann", "hex", "bob")
    for _ in range(moves_borne):
        assert game.effects("bob") == ["curse"]
        game.use(game.latest.turn, "attack", "bob" if game.latest.turn == "ann" else "ann")
    assert game.effects("bob") == []


def test_those_who_fall_together_leave_no_winner():
    game = duel('[actions.attack]\ndo = "everyone loses 10 hp"', "cat")
    assert kinds(game.use("ann", "attack", "bob")) == ["action", *["defeat"] * 3, "end"]
    assert game.latest.winners == []


def test_rules_that_answer_each_other_stop():
    game = duel(POKE + '[on.hurt]\ndo = "other loses amount hp"')
    game.use("ann", "attack")
    assert game.hp("ann", "bob") == [9, 9]


def test_a_fight_in_which_nobody_can_ever_act_does_not_hang():
    game = duel('[actions.attack]\ndo = "everyone gains stone"\n[effects.stone]\nforbids = "all"')
    assert kinds(game.use("ann", "attack")).count("lose_turn") == 20
    assert game.legal(game.latest.turn) == []


def test_acting_again_has_an_end():
    game = duel('[actions.attack]\ndo = "actor acts again"')
    for _ in range(10):
        game.use("ann", "attack")
    assert game.latest.turn == "bob"


def test_one_click_can_do_only_so_much():
    fans = "".join(f"[rolls.r{n}]\ndo = {[f'roll r{n + 1}'] * 9}\n" for n in range(9))
    game = duel(f'[actions.attack]\ndo = "roll r0"\n{fans}[rolls.r9]\nsay = "Hi."')
    assert game.refused("ann", "attack") == "rule_failed"


def test_a_formula_that_fails_refuses_the_action_and_names_its_line():
    game = duel('[actions.attack]\ndo = [\n"target loses 1 hp",\n"target loses 1 / allies hp"]')
    with pytest.raises(queries.RuleFailed) as caught:
        game.use("ann", "attack")
    assert (caught.value.line, caught.value.problem) == (8, "It divides by zero.")
    assert (game.hp("bob"), game.latest.turn) == (10, "ann")


def test_a_failure_at_a_turns_start_does_not_stop_the_fight():
    game = duel(POKE + '[on.turn_start]\ndo = "bearer loses 1 / allies hp"')
    _, fault = game.use("ann", "attack")
    assert (fault.kind, fault.facts["line"], game.latest.turn) == ("fault", 8, "bob")


def test_a_fight_keeps_the_version_that_it_began_with():
    game = duel(POKE)
    game.publish(HP.replace("10", "4") + POKE.replace("1 hp", "3 hp"))
    game.use("ann", "attack")
    assert game.hp("ann", "bob") == [10, 9]
    game.play("bob", pacing.give_up)
    game.begin("ann", "bob")
    game.use("ann", "attack")
    assert game.hp("ann", "bob") == [4, 1]


def test_a_new_version_loses_no_stored_value_and_says_what_it_will_do():
    old = f"{HP}{POKE}[stats]\nstr.max = 9\nwit.max = 9\nluck.max = 9\n"
    old += "[choices.job]\na = {}\nb = {}"
    new = (
        f"{HP.replace('10', '12')}{POKE}[stats]\nmight = {{ max = 9, was = 'str' }}\nwit.max = 5\n"
        "grit.max = 3\n[choices.job]\na = {}\nc = {}"
    )
    game = Game(old, ann={"str": 4, "wit": 8, "luck": 2, "job": "b"})
    before = game.view("ann")
    assert editing.upgrade_notes(game.books[0], load(new), game.sheet("ann"), game.now) == [
        "hp goes from 10 to 12.",
        "max_hp goes from 10 to 12.",
        "str becomes might, and keeps its value.",
        "wit goes from 8 to 5.",
        "luck is no longer used. Its value is kept.",
        "job goes from b to a.",
        "grit is new, at 0.",
    ]
    narrower = load(new.replace("max = 9", "max = 3"))
    notes = editing.upgrade_notes(game.books[0], narrower, game.sheet("ann"), game.now)
    assert "str becomes might, and goes from 4 to 3." in notes
    game.publish(new)
    assert game.view("ann") == {"hp": 12, "max_hp": 12, "might": 4, "wit": 5, "grit": 0, "job": "a"}
    game.store()
    game.publish(old)
    assert game.view("ann") == before


def test_what_a_player_may_set_on_their_own_sheet():
    game = Game(templates.texts()["point-buy"], "ann", "bob")

    def refused(**changes):
        return game.refusal("ann", editing.set_own, changes)

    assert refused(level=2) == "staff_only"
    assert refused(might=5) == refused(species="orc") == refused(hp=1) == "bad_value"
    assert refused(perks=["medic", "riposte", "bodyguard"]) == "bad_value"
    assert refused(grit=4, might=1) == "over_budget"
    assert refused(perks=["riposte"]) == "needs_unmet"
    changes = {"agility": 2, "perks": ["riposte"], "species": "dwarf", "grit": 1}
    (event,) = game.play("ann", editing.set_own, changes)
    assert (event.facts["points_left"], event.facts["hp"]) == (1, 9)
    assert refused(agility=1) == "needs_unmet"
    assert refused(species="elf") == "staff_only"
    game.play("ann", entering.challenge, ["bob"])
    assert refused(might=1) == "busy"


def give(table, key, effect):
    stage = Stage(table, Work(), runner.moment("", key))
    stage.give(stage.actor, effect, None, potency=1)


def test_nobody_heals_by_lowering_a_maximum_and_raising_it_again():
    text = f'{HEAD}{POKE}[stats.grit]\nmax = 5\n[pools.hp]\nmax = "5 + grit"\nrefill = "never"\n'
    game = Game(
        text + '[effects.curse]\nadds.max_hp = -5\nlasts = "1 hour"', ann={"grit": 5, "hp": 6}
    )
    assert game.refusal("ann", editing.set_own, {"grit": 0}) == "recover_first"
    game.play("ann", give, "curse")
    game.now += HOUR
    assert (game.hp("ann"), game.sheet("ann").max_hp) == (5, 10)


def test_a_wound_slows_mending_for_as_long_as_it_lasts():
    game = Game(templates.texts()["lasting-wounds"], ann={"rank": "captain", "hp": 0})
    game.play("ann", give, "wound")
    assert game.ruleset.lasting_harm(game.table(), "ann") == "still has Wound"
    game.now += 3 * DAY + 9 * HOUR
    assert game.hp("ann") == 3 + 1


def test_the_clock_stands_still_in_a_fight():
    game = Game(f'{HP}refill = "1 every hour"\n{POKE}', "bob", ann={"hp": 5})
    game.now += HOUR // 2
    game.begin("ann", "bob")
    game.now += HOUR
    game.play("bob", pacing.give_up)
    assert game.hp("ann") == 5
    game.now += HOUR // 2
    assert game.hp("ann") == 6


def test_harm_from_a_forfeit_waits_for_staff():
    game = duel(POKE + '[on.defeat]\ndo = "bearer gains scar"\n[effects.scar]\nlasts = "for ever"')
    game.now += 1200
    game.play("bob", pacing.skip)
    game.wait(1200)
    assert (game.effects("ann"), game.characters["ann"].forfeit_to) == ([], "bob")
    game.ruleset.on_forfeit_confirmed(game.table(), "ann", "bob")
    assert game.effects("ann") == ["scar"]
    game.ruleset.reset(game.table(), game.characters["ann"])
    assert game.effects("ann") == []


def test_formulas_read_xp():
    game = Game(f'{HEAD}{POKE}[pools.hp]\nmax = "3 + xp / 100"', "ann")
    game.characters["ann"].xp = 250
    assert game.hp("ann") == 5


def test_the_obvious_attack_is_the_first_free_one_that_the_player_has():
    game = duel(
        '[actions.wave]\nsay = "Hi."\n'
        '[actions.bolt]\ndo = "target loses 3 hp"\ncooldown = "1 turn"\n'
        '[actions.bite]\ndo = "target loses 2 hp"\n[actions.slap]\ndo = "target loses 1 hp"\n'
        '[choices.kind]\nhuman = {}\nwolf.grants = "bite"',
        bob={"kind": "wolf"},
    )
    assert [queries.obvious_attack(game.table(k), k).name for k in ("ann", "bob")] == [
        "slap",
        "bite",
    ]


def test_targets_are_never_guessed():
    game = duel(POKE + '[actions.aid]\ntarget = "ally"\ndo = "target gains 1 hp"', "cat")
    assert game.refused("ann", "attack") == "which_target"
    assert game.refused("ann", "attack", "bob", "cat") == "too_many_targets"
    assert game.refused("ann", "aid", "bob") == "not_an_ally"
    assert queries.why_not(game.table("ann"), "ann", "aid").code == "no_target"
    assert queries.why_not(game.table("bob"), "bob", "attack").code == "not_your_turn"
    assert queries.legal_targets(game.table("ann"), "ann", "attack") == ["bob", "cat"]


def test_nobody_is_reached_from_outside_a_fight_while_afk_or_fighting():
    game = Game(HP + POKE + 'usable = "any time"', "ann", "bob", "cat", "dan")
    game.begin("bob", "cat")
    game.play("dan", entering.set_afk, True)
    assert [game.refused("ann", "attack", key) for key in ("bob", "dan")] == ["target_busy", "afk"]
    game.play("dan", entering.set_afk, False)
    assert game.refusal("ann", moves.use, "attack", ["dan"]) == "not_near"
