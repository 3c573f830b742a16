"""What a player could try under an honest rulebook, and a file within the limits on a worker."""

import pytest

from engine.rulebook import editing
from engine.rules import DAY
from tests.rulebook.game import HEAD, Game
from tests.rulebook.test_reference import ATTACK, HEALTH

VIGOUR = f"{HEAD}{ATTACK}[stats.vigour]\nmin = 1\nmax = 10\nstart = 10\n"


def test_a_maximum_cannot_be_lowered_to_just_above_what_is_left():
    game = Game(f'{VIGOUR}[pools.hp]\nmax = "vigour"\nrefill = "1 every day"', ann={"hp": 1})
    assert game.refusal("ann", editing.set_own, {"vigour": 2}) == "recover_first"


def test_a_pool_spent_outside_fights_is_not_refilled_by_changing_a_stat():
    mana = '[pools.mana]\nmax = "vigour"\n[actions.mend]\ntarget = "self"\ncost = "9 mana"\n'
    game = Game(f'{VIGOUR}{HEALTH}{mana}usable = "any time"\ndo = "actor gains 1 hp"', "ann")
    game.use("ann", "mend")
    assert game.refusal("ann", editing.set_own, {"vigour": 1}) == "recover_first"


def test_a_slow_wait_cannot_be_cashed_in_at_a_quick_pace():
    pool = '[pools.hp]\nmax = 10\nrefill = "1 every vigour days"'
    game = Game(VIGOUR + pool, ann={"hp": 1})
    game.now += 9 * DAY
    game.play("ann", editing.set_own, {"vigour": 1})
    assert game.hp("ann") == 2


@pytest.mark.parametrize("step", ["let x = long", "say {long}"])
def test_long_formulas_count_toward_the_limit_of_a_click(step):
    numbers = f'[numbers]\na = "{"+".join(["hp"] * 30)}"\nlong = "{"+".join("a" * 30)}"\n'
    once = f"do = {[step] * 10}"
    # An `on` rule is a job of its own, with ten more lines to say.
    perks = "".join(f"[choices.c{n}.only.on.acting]\n{once}\n" for n in range(9))
    game = Game(f"{HEAD}{HEALTH}{numbers}{perks}[actions.attack]\n{once}", "ann", "bob")
    game.begin("ann", "bob")
    assert game.refused("ann", "attack") == "rule_failed"


def test_a_potion_buys_no_points_and_no_perk():
    game = Game(
        f"""{HEAD}points = "might"{HEALTH}
        [stats.might]
        max = 5
        set_by = "staff"
        [stats.skill]
        max = 5
        [choices.perks]
        pick = 2
        brute.needs = "might >= 3"
        [effects.potion]
        lasts = "1 hour"
        adds.might = 3
        [actions.drink]
        target = "self"
        usable = "any time"
        do = "actor gains potion"
        """,
        "ann",
    )
    game.use("ann", "drink")
    assert game.refusal("ann", editing.set_own, {"skill": 1}) == "over_budget"
    assert game.refusal("ann", editing.set_own, {"perks": ["brute"]}) == "needs_unmet"
