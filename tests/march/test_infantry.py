"""Rules 4, 5, 11, 16, 17, 18, 20 and 21: soldiers on foot."""

import pytest

from engine.march import aid, combat, directing, missions, phases, soldiers, vehicles
from tests.march.field import Field, bonuses, duel, first, kinds

DODGE = (1, 20)


@pytest.fixture
def field():
    field = Field()
    field.spawn("infantry", 20)
    return field


def test_rule_4_the_attacker_must_be_higher_and_npcs_roll_to_15(field):
    tie = field.shot("bob", "infantry", 12, 12, *DODGE)
    assert (tie.facts["hit"], [roll.sides for roll in tie.rolls]) == (False, [20, 15])
    assert field.shot("bob", "infantry", 12, 11).facts["hit"]


def test_a_natural_1_never_hits_whatever_the_bonus(field):
    field.play("gm", directing.set_weather, ["Allies"], 5)
    assert not field.shot("bob", "infantry", 1, 1, *DODGE).facts["hit"]


@pytest.mark.parametrize(("theirs", "mine", "hp"), [(8, 8, 5), (9, 8, 4), (15, 1, 4), (15, 16, 5)])
def test_rule_4_a_miss_draws_return_fire(field, theirs, mine, hp):
    back = first(field.fire("bob", "infantry", 10, 15, theirs, mine), "return_fire")
    assert [(roll.by, roll.sides) for roll in back.rolls] == [("infantry", 15), ("bob", 20)]
    assert field.hp("bob") == hp


def test_a_missed_player_does_not_fire_back():
    assert "return_fire" not in kinds(duel().begin().fire("bob", "hans", 10, 15))


def test_rule_4_relocating_hides_a_soldier_for_one_round(field):
    assert field.refusal("bob", combat.relocate) == "no_dodge"
    field.fire("bob", "infantry", 10, 15, *DODGE)
    field.play("bob", combat.relocate, dice=[9, 9])
    assert field.refused("infantry", "bob") == "target_hidden"
    assert field.refusal("bob", combat.relocate) == "no_dodge"
    field.next()
    assert field.shot("infantry", "bob", 15, 1).facts["damage"] == 1


def test_rule_4_the_relocated_draw_no_return_fire(field):
    field.fire("bob", "infantry", 10, 15, *DODGE)
    field.play("bob", combat.relocate, dice=[9, 9])
    assert "return_fire" not in kinds(field.fire("bob", "infantry", 10, 15))
    assert "return_fire" in kinds(field.fire("bob", "infantry", 10, 15, *DODGE))


@pytest.mark.parametrize("turns", [("bob", "amy"), ("amy", "bob")])
def test_cover_lasts_a_whole_round_whoever_acts_last(turns):
    field = Field(bob="rifleman", amy="rifleman")
    field.spawn("infantry")
    field.play("gm", phases.begin)
    for key in turns:
        field.fire(key, "infantry", 10, 15, *DODGE)
        field.play(key, combat.relocate, dice=[9, 9])
    assert [field.refused("infantry", key) for key in turns] == ["target_hidden"] * 2
    field.next()
    assert field.shot("infantry", "bob", 15, 1).facts["hit"]


def test_rule_4_a_failed_relocation_costs_a_hit(field):
    field.fire("bob", "infantry", 10, 15, *DODGE)
    field.play("bob", combat.relocate, dice=[10, 9])
    assert field.hp("bob") == 4
    assert field.shot("infantry", "bob", 15, 1).facts["hit"]


def test_relocating_in_the_other_sides_phase_lasts_until_that_phase_comes_round():
    field = Field(bob="rifleman", amy="rifleman", hans="rifleman").begin()
    field.fire("bob", "hans", 10, 15)
    assert field.play("hans", combat.relocate, dice=[5, 6])[0].rolls[0].sides == 20
    assert field.refused("amy", "hans") == "target_hidden"
    field.next()
    field.next()
    assert field.shot("amy", "hans", 15, 1).facts["hit"]


def test_the_chance_to_relocate_is_gone_once_hit_or_once_one_acts(field):
    field.fire("bob", "infantry", 10, 15, *DODGE)
    field.fire("infantry", "bob", 15, 1)
    assert field.refusal("bob", combat.relocate) == "no_dodge"
    field.fire("bob", "infantry", 10, 15, *DODGE)
    field.play("bob", phases.pass_turn)
    assert field.refusal("bob", combat.relocate) == "no_dodge"


@pytest.mark.parametrize(
    ("face", "kills", "damage"),
    [(2, 1, 1), (9, 1, 1), (10, 2, 1), (17, 2, 1), (18, 3, 2), (19, 3, 2), (20, 5, 3)],
)
def test_rule_18_kills_and_damage(field, face, kills, damage):
    facts = field.shot("bob", "infantry", face, 1).facts
    assert (facts["kills"], facts["damage"], facts["ammo_spent"]) == (kills, 0, kills)
    assert (field.hp("infantry"), field.unit("bob").ammo["rounds"]) == (20 - kills, 80 - kills)
    facts = duel().begin().shot("bob", "hans", face, 1).facts
    assert (facts["kills"], facts["damage"], facts["ammo_spent"]) == (0, damage, 1)


def test_bands_read_the_natural_die(field):
    field.play("gm", directing.set_weather, ["Allies"], 3)
    shot = field.shot("bob", "infantry", 9, 11)
    assert (shot.rolls[0].total, shot.facts["kills"]) == (12, 1)


def test_up_to_five_is_all_that_are_left(field):
    field.set("infantry", "hp", 3)
    events = field.fire("bob", "infantry", 20, 1)
    assert (first(events, "attack").facts["kills"], "destroyed" in kinds(events)) == (3, True)
    assert field.refused("bob", "infantry") == "target_out"


@pytest.mark.parametrize(
    ("kit", "face", "extra", "wasted"),
    [
        ("rifleman", 1, [], 4),
        ("rifleman", 2, [1], 2),
        ("rifleman", 9, [2], 3),
        ("rifleman", 10, [], 1),
        ("rifleman", 17, [], 1),
        ("rifleman", 18, [], 0),
        ("rifleman", 20, [], 0),
        ("machine gunner", 1, [1], 10),
        ("machine gunner", 1, [6], 15),
        ("machine gunner", 2, [2], 3),
        ("bazooka", 1, [], 1),
        ("bazooka", 19, [], 1),
    ],
)
def test_rule_17_what_a_miss_wastes(kit, face, extra, wasted):
    field = duel(kit).begin()
    before = sum(field.unit("bob").ammo.values())
    assert field.shot("bob", "hans", face, 20, *extra).facts["ammo_spent"] == wasted
    assert sum(field.unit("bob").ammo.values()) == before - wasted


@pytest.mark.parametrize(
    ("kit", "dice", "shots"),
    [
        ("rifleman", [1], 80),
        ("rifleman", [3], 96),
        ("machine gunner", [], 300),
        ("anti-tank rifleman", [], 30),
        ("bazooka", [], 2),
    ],
)
def test_rule_17_clips_issued(kit, dice, shots):
    field = Field()
    field.add("amy")
    field.play("amy", soldiers.choose_kit, kit)
    field.play("amy", missions.join, field.mission, "Allies", dice=dice)
    assert next(iter(field.unit("amy").ammo.values())) == shots


def test_clips_cannot_be_rolled_again_by_changing_kit_or_rejoining():
    field = Field()
    field.play("bob", soldiers.choose_kit, "bazooka")
    field.play("bob", soldiers.choose_kit, "rifleman")
    field.play("bob", missions.leave)
    field.play("bob", missions.join, field.mission, "Axis")
    assert field.unit("bob").ammo["rounds"] == 80


def test_an_empty_weapon_is_refused_until_the_gm_resupplies(field):
    field.set("bob", "rounds", 2)
    assert field.shot("bob", "infantry", 1, 5, *DODGE).facts["ammo_spent"] == 2
    assert field.refused("bob", "infantry") == "no_ammo"
    assert (field.mission.round, field.unit("bob").shots) == (2, 0)
    field.play("gm", directing.resupply, ["bob"])
    assert field.unit("bob").ammo == {"rounds": 80, "grenades": 2}


@pytest.mark.parametrize("kills", [1, 4])
def test_rule_20_grenades(field, kills):
    shot = field.shot("bob", "infantry", 2, 1, kills, weapon="grenade")
    assert (shot.facts["kills"], shot.rolls[2].sides) == (kills, 4)
    assert field.unit("bob").ammo == {"rounds": 80, "grenades": 1}
    assert duel().begin().shot("bob", "hans", 20, 1, weapon="grenade").facts["damage"] == 1


def test_rule_21_on_the_move_until_ones_next_turn():
    field = duel().begin()
    assert bonuses(field.shot("bob", "hans", 12, 10, moving=True)) == (-2, 0)
    assert field.hp("hans") == 5
    assert bonuses(field.shot("hans", "bob", 12, 10)) == (0, 2)
    field.play("bob", phases.pass_turn)
    assert bonuses(field.shot("hans", "bob", 12, 10)) == (0, 0)


def test_rule_16_weather_counts_for_one_faction_in_attack_and_defence():
    field = duel().begin()
    field.play("gm", directing.set_weather, ["Axis"], -2)
    assert bonuses(field.shot("bob", "hans", 10, 11)) == (0, -2)
    assert field.hp("hans") == 4
    assert bonuses(field.shot("hans", "bob", 12, 10)) == (-2, 0)
    assert field.refusal("gm", directing.set_weather, ["Axis"], 6) == "bad_number"


def test_rule_5_five_hits_then_down_then_dead_with_no_spill_over():
    field = duel().begin()
    field.fire("bob", "hans", 20, 1)
    field.next()
    assert (field.hp("hans"), field.unit("hans").condition) == (2, "fit")
    assert "down" in kinds(field.fire("bob", "hans", 20, 1))
    assert (field.hp("hans"), field.refused("hans", "bob")) == (2, "down")
    assert field.shot("bob", "hans", 10, 15).rolls[1].by == "hans"
    assert field.refusal("hans", combat.relocate) == "no_dodge"
    field.fire("bob", "hans", 10, 1)
    assert "death" in kinds(field.fire("bob", "hans", 10, 1))
    assert (field.sheet("hans").dead, field.hp("hans"), field.fight_of("hans")) == (True, 0, None)


def killed(**options):
    field = Field(bob="medic", **options)
    field.play("gm", vehicles.train, "bob", "artillery")
    field.set("bob", "hp", 0)
    field.set("bob", "hp", 0)
    field.play("gm", missions.close)
    return field


def test_rule_5_the_next_character_is_a_recruit_for_one_mission():
    field = killed()
    field.open()
    assert field.refusal("bob", missions.join, field.mission, "Allies") == "dead"
    field.play("bob", soldiers.recruit)
    sheet = field.sheet("bob")
    assert (sheet.hp, sheet.kit, sheet.training) == (5, "rifleman", [])
    for begun in (False, True):
        field.join("bob", "Allies")
        assert field.refusal("gm", vehicles.grant, "bob", "jeep") == "recruit"
        assert field.refusal("gm", vehicles.lend, "bob", "jeep") == "recruit"
        assert field.refusal("gm", vehicles.train, "bob", "artillery") == "recruit"
        if begun:
            field.play("gm", phases.begin)
        field.play("gm", missions.close)
        field.open()
    field.join("bob", "Allies")
    field.play("gm", vehicles.grant, "bob", "jeep")
    assert field.sheet("bob").vehicle.kind == "jeep"


def test_yielding_does_not_serve_a_recruits_mission():
    field = killed()
    field.play("bob", soldiers.recruit)
    field.open("bob")
    field.play("gm", phases.begin)
    field.play("bob", missions.give_up)
    assert field.sheet("bob").recruit == 1


def test_a_death_in_practice_does_not_last():
    field = killed(trusted=False)
    sheet = field.sheet("bob")
    assert (sheet.dead, sheet.hp, sheet.training) == (False, 5, [])
    assert field.refusal("bob", soldiers.recruit) == "not_dead"


@pytest.fixture
def ward():
    field = Field(bob="medic", amy="rifleman", hans="rifleman").begin()
    field.set("amy", "hp", 0)
    return field


def test_rule_11_a_medic_who_wins_brings_them_back_with_two(ward):
    ward.set("amy", "hp", 1)
    revive = ward.play("bob", aid.attend, "revive", "amy", dice=[7, 7, 8, 7])[0]
    assert [(roll.by, roll.sides) for roll in revive.rolls] == [("bob", 20), ("gm", 20)] * 2
    assert (ward.hp("amy"), ward.unit("amy").condition) == (2, "fit")
    assert ward.refused("bob", "hans") == "already_acted"
    assert ward.shot("amy", "hans", 10, 1).facts["hit"]


def test_rule_11_a_medic_who_loses_adds_one_and_has_no_second_try_at_this_downing(ward):
    ward.play("bob", aid.attend, "revive", "amy", dice=[7, 8])
    assert (ward.hp("amy"), ward.unit("amy").condition) == (3, "down")
    ward.next()
    assert ward.refusal("bob", aid.attend, "revive", "amy") == "already_tried"
    ward.set("amy", "down", 0)
    ward.set("amy", "hp", 0)
    assert ward.play("bob", aid.attend, "revive", "amy", dice=[8, 7])[0].facts["won"]


def test_rule_5_carried_out(ward):
    assert ward.refusal("bob", aid.attend, "capture", "amy") == "ally"
    assert ward.refusal("bob", aid.attend, "carry", "hans") == "not_down"
    ward.play("bob", aid.attend, "carry", "amy")
    assert (ward.fight_of("amy"), ward.hp("amy"), ward.mission.state.acting) == (None, 5, "Axis")
    assert ward.refusal("amy", missions.join, ward.mission, "Allies") == "no_rejoin"


def test_rule_5_captured_until_the_gm_releases_them(ward):
    ward.next()
    assert ward.refusal("hans", aid.attend, "revive", "amy") == "not_a_medic"
    assert ward.refusal("hans", aid.attend, "carry", "amy") == "not_an_ally"
    ward.play("hans", aid.attend, "capture", "amy")
    assert ward.refusal("bob", aid.attend, "carry", "amy") == "not_down"
    ward.next()
    assert ward.refused("hans", "amy") == "target_captured"
    assert ward.refusal("hans", aid.release, "amy") == "not_gm"
    ward.play("gm", aid.release, "amy")
    assert ward.unit("amy").condition == "down"
