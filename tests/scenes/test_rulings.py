"""A GM's healing, harm and effects, and the limits on them."""

import pytest

from engine.rules import MINUTE
from tests.own_rules.support import publish
from tests.scenes.table import SYSTEMS, TURN_BASED, fight, hp, people, scene, text


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_ruling_is_logged_and_can_be_undone(service, system):
    ann, bob = scene(service, system)
    full = hp(service, bob)
    assert text(ann.do("harm bob 1")).endswith(f"harms Bob by 1. Bob {full - 1}/{full}.")
    assert text(ann.do("heal Bob Test by 9")).endswith(f"heals Bob by 1. Bob {full}/{full}.")
    ann.do("effect bob on fire")
    assert "Effects on Bob: “on fire”." in bob("status").told
    logged = [(e["kind"], e["actor"], e["target"]) for e in service.events()[-3:]]
    assert logged == [(kind, ann.key, bob.key) for kind in ("harm", "heal", "gm_effect")]

    assert text(ann.do("undo")).startswith("Ann undid this")
    assert "on fire" not in bob("status").told
    ann.do("scene undo")
    assert hp(service, bob) == full - 1
    service.ok("POST", "/undo", {"who": bob.key})
    assert hp(service, bob) == full
    assert ann("undo").denied == "nothing_to_undo"


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_ruling_reaches_only_those_who_joined_and_comes_only_from_the_gm(service, system):
    ann, bob = scene(service, system)
    [eve] = people(service, system, "Eve")
    eve("join ann") if system in TURN_BASED else None
    for command in ("harm eve 1", "heal eve 1", "effect eve cursed", "harm me 1"):
        assert ann(command).denied == "not_in_fight"
    for player in (bob, eve):
        assert player("harm wolf 1").denied == ("judge_only" if system == "vos" else "not_gm")


def test_a_gm_cannot_undo_a_roll_or_reach_past_one(service):
    ann, bob = scene(service, "rptools")
    ann.do("harm wolf by 1")
    bob.do("pass")
    assert ann("undo").denied == "nothing_to_undo"
    ann.do("attack")
    assert ann("undo").denied == "nothing_to_undo"


def test_harm_that_ends_a_scene_can_be_undone_for_ten_minutes(service):
    ann, _ = scene(service, "rptools")
    assert text(ann.do("harm wolf by 99")).endswith("Wolf 0/3. Wolf is defeated. Bob wins.")
    ann.do("undo")
    assert fight(service)["phase"] == "active"
    ann.do("harm wolf by 3")
    service.clock.advance(11 * MINUTE)
    assert ann("undo").denied == "nothing_to_undo"


@pytest.mark.parametrize("listed", [True, False])
def test_no_scene_heals_an_old_wound(service, listed):
    ann, bob = scene(service, "rpcss", listed, begin=False)
    service.edit(bob, hp=1, needs_treatment=True)
    before = service.sheet(bob)
    assert ann("heal bob fully").denied == "not_started"
    ann.do("begin")
    assert ann("heal bob fully").denied == ("old_wound" if listed else None)
    ann.do("scene end")
    assert service.sheet(bob) == before | {"fight": None}


def test_nobody_is_harmed_while_away(service):
    ann, _bob = scene(service, "rpcss")
    service.clock.advance(20 * MINUTE)
    ann.do("skip")
    assert ann("harm bob 1").denied == ann("effect bob cursed -5").denied == "target_away"


def test_a_number_after_a_name_is_never_guessed(service):
    ann, _ = scene(service, "rptools", npc="Wolf x2 hp 5")
    assert ann("harm wolf 2").denied == "ambiguous_name"
    assert text(ann.do("harm wolf 2 3")).endswith("Wolf 2 2/5.")
    assert text(ann.do("harm wolf by 2 hearts")).endswith("Wolf 3/5.")
    for amount in ("-1", "0", "1.5", "1 2 3"):
        assert ann(f"harm bob {amount}").denied == "bad_number"


def test_an_effect_with_a_number_changes_both_rolls_until_it_is_ended(service):
    ann, bob = scene(service, "rptools")
    assert text(ann.do("effect bob blessed + 2")).endswith("“blessed”: +2 to their rolls.")
    service.dice.load(3, 3, 3, 4)
    assert "8 (3+3 +2) vs 7 (3+4). Hit!" in bob.do("attack").said
    service.dice.load(3, 4, 3, 3)
    assert "7 (3+4) vs 8 (3+3 +2). Miss." in ann.do("attack").said
    assert bob("odds wolf").denied == "no_odds"
    ann.do("effect bob")
    ann.press("End blessed")
    service.dice.load(3, 3, 3, 4)
    assert "6 (3+3) vs 7 (3+4). Miss." in bob.do("attack").said


def test_a_vos_judge_gives_the_rules_own_effects(service):
    ann, bob = scene(service, "vos")
    ann.do("effect bob Stunned")
    ann.do("effect bob pinned")
    told = bob("status").told
    assert "Bob is stunned: " in told
    assert "Bob is pinned by Wolf" in told
    ann.do("effect remove bob pinned")
    ann.do("effect bob stunned off")
    assert "Next strike at Wolf: 50 (base 50)." in bob("status").told


def test_harm_puts_a_soldier_down_as_a_shot_would(service):
    ann, bob = scene(service, "march")
    assert text(ann.do("harm bob 5")).endswith("Bob is down, with 2 HP.")
    assert bob("attack").denied == "down"
    ann.do("effect bob down off")
    bob.do("attack")


@pytest.mark.parametrize("system", SYSTEMS)
def test_one_roll_harms_several(service, system):
    ann, bob = scene(service, system, npc="Dire Wolf x2 hp 9")
    full = hp(service, bob)
    service.dice.load(2, 3)
    line = text(ann.do("harm dire wolves by 2d6+1 fire"))
    assert line.startswith("Ann rolls 2d6+1 “fire”: 6 (2+3 +1).")
    assert line.endswith("harms Dire Wolf by 6. Dire Wolf 3/9. Dire Wolf 2 loses 6: 3/9.")
    assert ann("undo").denied == "cannot_undo"
    assert text(ann.do("harm dire wolf 1,bob 1")).endswith(f"2/9. Bob loses 1: {full - 1}/{full}.")
    ann.do("heal players fully")
    assert "Nothing changed for Bob." in ann.do("heal everyone 2").told
    service.dice.load(1)
    assert "harms nobody" in ann.do("harm bob d4-1").told
    assert hp(service, bob) == full


def test_a_ruling_on_several_is_read_whole_or_refused(service):
    ann, bob = scene(service, "rptools", npc="Wolf x2 hp 5")
    refused = {
        "harm wolf bob 1": "ambiguous_name",
        "harm wolf 2 d6": "ambiguous_name",
        "harm bob, zed 1": "unknown_name",
        "harm bob 1, wolf 2": "bad_number",
        "harm bob d4 and wolf": "extra_words",
        "harm bob 3x d6": "bad_dice",
        "harm all 9": "one_at_a_time",
        "effect bob cursed for 3 turns": "extra_words",
        "effect bob off": "name_needed",
        "effect wolf 7 slow": "unknown_name",
        "effect wolf wolf 2 slow": "ambiguous_name",
        "effect everyone else slow": "ambiguous_name",
        "effect everyone but zed slow": "unknown_name",
        "harm players except bob by 1": "nobody",
        "scene edit wolf level 5 hp ?": "bad_stat",
    }
    assert {typed: ann(typed).denied for typed in refused} == refused
    assert hp(service, bob) == 2
    assert text(ann.do("effect wolf 1 and bob on fire")).endswith(
        "gives Wolf the effect “on fire”, which changes no roll. Bob gets “on fire” too."
    )
    # The wolves' fall ends the scene, so Bob's share must come before it.
    ann.do("harm wolves 4")
    assert text(ann.do("harm npcs & bob by 1")).endswith("Wolf 2 is defeated. Bob wins.")
    assert [event["target"] for event in service.events("harm")][-3] == bob.key


def test_a_list_may_leave_some_out_or_give_only_their_numbers(service):
    ann, bob = scene(service, "rptools", npc="Wolf x3 hp 9")
    meant = {
        "effect everyone but bob and wolf 2 on fire": ["npc-wolf", "npc-wolf-3"],
        "harm wolves, except for wolf 1 by 1": ["npc-wolf-2", "npc-wolf-3"],
        "harm wolf 1, 2 and 3 by 1": ["npc-wolf", "npc-wolf-2", "npc-wolf-3"],
        "effect wolf 2, 3 slowed": ["npc-wolf-2", "npc-wolf-3"],
        "effect bob + wolf wet": [bob.key, "npc-wolf"],
        "harm wolf, 3": ["npc-wolf"],
    }
    for typed, targets in meant.items():
        receipt = ann.do(typed).receipt
        assert [e["target"] for e in service.events() if receipt in e["receipt"]] == targets
    assert "To harm Wolf 2 and Wolf 3, say by how much." in ann.do("harm wolf 2, 3").told


def test_another_form_of_an_effects_name_is_that_effect(service):
    ann, bob = scene(service, "vos")
    ann.do("effect bob stun")
    assert "Bob is stunned: " in bob("status").told
    ann.do("effect bob is no longer stunned")
    assert "stunned" not in bob("status").told
    ann.do("effect bob is stunned")
    assert "Bob is stunned: " in bob("status").told


def test_dice_meant_for_another_pool_take_no_health(service):
    publish(service, "classes-and-mana", "keep")
    ann, _ = scene(service, "keep")
    assert "only health, not Mana" in ann("scene harm bob by 1d4 mana").one("deny")
    assert service.events("harm") == []


def test_a_ruling_that_reaches_nobody_names_them_all(service):
    ann, _ = scene(service, "rptools", npc="Wolf x2")
    refused = ann("heal wolves fully")
    assert refused.denied == "no_change"
    assert "Nothing changed for Wolf and Wolf 2. Wolf is at full health" in refused.one("deny")
