"""Rules 3, 6 to 10, 12 to 15, 19, 20 and 22: tanks, guns and planes."""

import pytest

from engine.march import combat, directing, forces, missions, phases, vehicles
from tests.march.field import Field, bonuses, duel, first, kinds

DODGE = (1, 20)


def facing(mine, theirs, trained=False, **options):
    """Bob in `mine` or with that kit, and Hans in `theirs`, in Bob's phase."""
    on_foot = mine in ("rifleman", "bazooka", "anti-tank rifleman")
    field = duel(mine if on_foot else "rifleman", **options)
    field.mine = "bob" if on_foot else field.arm("bob", mine, trained=trained)
    field.theirs = "hans" if theirs == "rifleman" else field.arm("hans", theirs)
    return field.begin()


@pytest.mark.parametrize(
    ("kind", "hp"),
    {
        "light tank": 2,
        "medium tank": 3,
        "heavy tank": 4,
        "super heavy tank": 5,
        "truck": 1,
        "jeep": 1,
        "transport": 2,
        "fighter": 3,
        "jet": 4,
        "bomber": 5,
        "fortress": 5,
    }.items(),
)
def test_rules_6_and_8_hit_points(kind, hp):
    field = Field()
    assert field.hp(field.spawn(kind)) == hp


@pytest.mark.parametrize(
    ("mine", "theirs", "expected"),
    [
        ("light tank", "light tank", (0, 0)),
        ("medium tank", "medium tank", (1, 1)),
        ("heavy tank", "heavy tank", (0, 3)),
        ("super heavy tank", "super heavy tank", (0, 0)),
        ("fighter", "fighter", (0, 0)),
        ("fighter", "light tank", (2, 0)),
        ("anti-aircraft gun", "fighter", (0, -2)),
        ("jet", "jet", (3, 3)),
        ("jet", "rifleman", (-2, 0)),
        ("anti-aircraft gun", "jet", (0, 0)),
        ("anti-tank gun", "light tank", (2, 0)),
        ("anti-tank gun", "truck", (0, 0)),
    ],
)
def test_rules_6_7_and_8_bonuses(mine, theirs, expected):
    assert bonuses(facing(mine, theirs, trained=True).shot("bob", "hans", 10, 20)) == expected


def test_rule_7_an_untrained_anti_tank_crew_has_no_bonus_but_can_hit():
    shot = facing("anti-tank gun", "light tank").shot("bob", "hans", 5, 4)
    assert (bonuses(shot), shot.facts["damage"]) == ((0, 0), 1)


@pytest.mark.parametrize(("face", "damage"), [(2, 1), (16, 1), (17, 2), (19, 2), (20, 3)])
@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("anti-tank gun", "super heavy tank"),
        ("anti-aircraft gun", "bomber"),
        ("heavy tank", "fortress"),
        ("fighter", "bomber"),
    ],
)
def test_rule_19_damage(mine, theirs, face, damage):
    part = [1] if face == 20 and theirs != "fortress" else []
    facts = facing(mine, theirs, trained=True).shot("bob", "hans", face, 1, *part).facts
    assert (facts["damage"], facts["ammo_spent"]) == (damage, 1)


def test_rule_19_a_natural_20_costs_a_part_that_only_its_owner_and_the_gm_hear_of():
    part = first(facing("heavy tank", "heavy tank").fire("bob", "hans", 20, 1, 2), "part")
    assert (part.facts["part"], part.audience) == ("its radio", ["hans", "gm"])


@pytest.mark.parametrize("kit", ["bazooka", "anti-tank rifleman"])
@pytest.mark.parametrize(("face", "damage"), [(9, 0), (10, 1), (15, 1), (16, 2), (19, 2), (20, 3)])
def test_rule_22_shoulder_weapons(kit, face, damage):
    extra = [1] if face == 20 or (face, kit) == (9, "anti-tank rifleman") else []
    facts = facing(kit, "heavy tank").shot("bob", "hans", face, 1, *extra).facts
    assert (facts["hit"], facts["damage"]) == (damage > 0, damage)


def test_rule_22_the_target_still_dodges():
    assert facing("bazooka", "heavy tank").shot("bob", "hans", 19, 16).facts["damage"] == 0


@pytest.mark.parametrize("theirs", ["medium tank", "heavy tank"])
def test_rule_6_a_light_tank_shoots_twice_and_needs_18_against_its_betters(theirs):
    field = facing("light tank", theirs)
    assert not field.shot("bob", "hans", 17, 1).facts["hit"]
    assert field.refusal("bob", vehicles.dismount) == "already_acted"
    assert field.shot("bob", "hans", 18, 1).facts["damage"] == 2
    assert field.refused("bob", "hans") == "not_your_turn"
    assert field.unit(field.mine).ammo == {"shells": 28}


def test_a_light_tank_that_moved_for_its_first_shot_is_moving_for_its_second():
    field = facing("light tank", "rifleman")
    field.fire("bob", "hans", 10, 20, moving=True)
    assert bonuses(field.shot("bob", "hans", 10, 20)) == (-2, 0)


@pytest.mark.parametrize(
    ("faces", "damage"), [([19, 10, 10], [0, 0, 1]), ([20, 10, 10], [3, 0, 1])]
)
def test_rule_6_the_first_two_tank_hits_bounce_unless_a_natural_20(faces, damage):
    field = facing("heavy tank", "super heavy tank")
    field.fire("bob", "hans", 5, 20)
    dealt = []
    for face in faces:
        field.next()
        dealt.append(field.shot("bob", "hans", face, 1, *[1] * (face == 20)).facts["damage"])
    assert dealt == damage


def test_rule_6_a_breakdown_skips_one_attack():
    field = facing("super heavy tank", "heavy tank")
    assert field.refusal("gm", vehicles.breakdown, "hans") == "reliable"
    assert not field.play("gm", vehicles.breakdown, "bob", dice=[9, 9, 10, 9])[0].facts["broken"]
    assert field.play("gm", vehicles.breakdown, "bob", dice=[9, 10])[0].facts["broken"]
    assert field.refused("bob", "hans") == "broken_down"
    field.play("bob", phases.pass_turn)
    field.next()
    assert field.shot("bob", "hans", 10, 1).facts["hit"]
    field.play("gm", vehicles.breakdown, "bob", dice=[9, 10])
    field.next()
    assert field.refused("bob", "hans") == "broken_down"


def test_rule_6_no_pulling_out_in_open_terrain():
    field = facing("heavy tank", "medium tank")
    field.fire("bob", "hans", 5, 20)
    field.play("gm", directing.set_switch, "open_terrain", True)
    assert field.refusal("hans", combat.relocate) == "open_terrain"
    field.play("gm", directing.set_switch, "open_terrain", False)
    assert bonuses(field.play("hans", combat.relocate, dice=[12, 10])[0]) == (0, 1)
    assert (field.hp(field.theirs), field.hp("hans")) == (2, 5)


def test_return_fire_comes_only_from_a_weapon_that_can_hurt():
    field = Field()
    tank = field.arm("bob", "heavy tank")
    for harmless in ("infantry", "light tank", "truck"):
        assert "return_fire" not in kinds(field.fire("bob", field.spawn(harmless), 2, 15))
    field.fire("bob", field.spawn("bazooka team"), 2, 15, 15, 1)
    assert field.hp(tank) == 3
    assert field.refused("light-tank", "bob") == "cannot_hurt"


def test_rule_15_a_tank_spends_a_shell_a_shot_and_uses_rule_18_on_soldiers():
    field = Field()
    tank, group = field.arm("bob", "heavy tank"), field.spawn("infantry", 20)
    assert field.shot("bob", group, 20, 1).facts["kills"] == 5
    assert field.unit(tank).ammo == {"shells": 29}
    field.set(tank, "shells", 0)
    assert (
        field.refused("bob", group) == field.refused("bob", group, "explosive round") == "no_ammo"
    )


def test_a_wrecks_crew_goes_on_on_foot_and_the_tank_is_in_the_summary():
    field = facing("heavy tank", "light tank")
    field.fire("bob", "hans", 17, 1)
    assert (field.hp("hans"), field.unit("hans").aboard) == (5, None)
    assert field.refused("hans", "bob") == "cannot_hurt"
    summary = first(field.play("gm", missions.close), "summary")
    assert [each["tanks_lost"] for each in summary.facts["factions"]] == [[], ["light-tank"]]


def test_everyone_in_a_plane_that_is_shot_down_is_down():
    field = Field(bob="rifleman", amy="rifleman", hans="rifleman")
    field.play("amy", vehicles.board, field.arm("bob", "transport"))
    field.arm("hans", "fighter")
    field.begin()
    assert (field.refused("amy", "hans"), field.refused("bob", "hans")) == ("passenger", "unarmed")
    field.next()
    field.fire("hans", "amy", 17, 1)
    assert [(field.unit(key).condition, field.hp(key)) for key in ("bob", "amy")] == [
        ("down", 2)
    ] * 2


@pytest.mark.parametrize(
    ("gun", "target"), [("artillery", "truck"), ("anti-aircraft gun", "transport")]
)
def test_rule_9_the_untrained_hit_only_on_a_natural_20(gun, target):
    assert not facing(gun, target).shot("bob", "hans", 19, 1).facts["hit"]
    assert facing(gun, target).shot("bob", "hans", 20, 1).facts["hit"]
    assert facing(gun, target, trained=True).shot("bob", "hans", 2, 1).facts["hit"]


@pytest.mark.parametrize("mine", ["artillery", "bomber"])
def test_rule_20_artillery_and_bombs(mine):
    field = Field()
    field.arm("bob", mine, trained=True)
    group = field.spawn("infantry", 20)
    assert [field.shot("bob", group, 2, 1, die).facts["kills"] for die in (1, 3)] == [6, 8]
    for theirs in ("rifleman", "super heavy tank", "fortress"):
        assert facing(mine, theirs, trained=True).shot("bob", "hans", 2, 1).facts["damage"] == 2


def test_rule_20_explosive_rounds():
    field = Field()
    field.arm("bob", "anti-tank gun")
    group = field.spawn("infantry", 20)
    assert [field.shot("bob", group, 2, 1, die).facts["kills"] for die in (1, 4)] == [1, 4]
    tank = field.spawn("light tank")
    assert field.shot("bob", tank, 19, 1, weapon="explosive round").facts["damage"] == 1


def test_rule_12_a_plane_that_strafed_is_low_until_its_next_turn():
    field = facing("fighter", "rifleman")
    field.fire("bob", "hans", 5, 20, weapon="bomb")
    assert field.refused("hans", "bob") == "cannot_hurt"
    field.next()
    field.fire("bob", "hans", 5, 20)
    shot = field.shot("hans", "bob", 10, 11)
    assert (bonuses(shot), shot.facts["damage"]) == ((0, -2), 1)
    field.next()
    assert field.refused("hans", "bob") == "cannot_hurt"


def test_rule_14_five_attacks_of_which_one_may_be_a_bomb():
    field = Field()
    field.arm("bob", "fighter")
    group = field.spawn("infantry", 50)
    field.fire("bob", group, 10, 1, 1, weapon="bomb")
    assert field.refused("bob", group, "bomb") == "no_ammo"
    for _ in range(4):
        field.fire("bob", group, 10, 1)
    assert field.refused("bob", group) == "no_ammo"


def test_rule_14_a_bomber_has_two_strikes():
    field = Field()
    field.arm("bob", "bomber")
    fortress = field.spawn("fortress")
    for _ in range(2):
        field.fire("bob", fortress, 10, 1)
    assert (field.refused("bob", fortress), field.hp(fortress)) == ("no_ammo", 1)


def test_rule_10_no_support_leaves_a_faction_its_soldiers():
    field = Field()
    field.play("gm", vehicles.grant, "bob", "medium tank")
    field.spawn("infantry", side="Allies")
    field.play("gm", forces.set_support, ["Allies"], False)
    assert [fighter.id for fighter in field.mission.standing()] == ["bob"]
    assert field.refusal("bob", vehicles.deploy) == "no_support"
    assert field.refusal("gm", vehicles.lend, "bob", "jeep") == "no_support"
    assert field.refusal("gm", forces.spawn, "artillery", None, "Allies") == "no_support"
    assert field.spawn("heavy tank") == "heavy-tank"


def test_changing_seats_gives_no_second_shot():
    field = Field(bob="rifleman", amy="rifleman")
    gun, tank = field.arm("bob", "anti-tank gun"), field.spawn("heavy tank")
    field.fire("bob", tank, 10, 1)
    assert field.refusal("bob", vehicles.dismount) == "already_acted"
    assert field.refusal("amy", vehicles.board, gun) == "no_seat"
    assert field.refusal("amy", vehicles.board, tank) == "cannot_board"


def owner(hp, **options):
    """Bob, after a mission that left his own heavy tank with `hp`."""
    field = Field(**options)
    field.play("gm", vehicles.grant, "bob", "heavy tank", "Betty")
    field.play("gm", phases.begin)
    field.set("betty", "hp", hp)
    assert field.refusal("bob", vehicles.repair) == "busy"
    field.play("gm", missions.close)
    return field


def test_rule_3_a_personal_vehicle_keeps_its_damage_and_refills_its_shells():
    field = owner(2)
    field.open("bob")
    field.play("bob", vehicles.deploy)
    assert (field.hp("betty"), field.unit("betty").ammo) == (2, {"shells": 30})
    assert field.refusal("bob", vehicles.deploy) == "already_deployed"
    assert owner(0).sheet("bob").vehicle is None


def test_practice_neither_grants_a_vehicle_nor_costs_one():
    assert owner(2, trusted=False).sheet("bob").vehicle is None
    field = owner(2)
    field.trusted = False
    field.open("bob")
    field.play("bob", vehicles.deploy)
    assert field.refusal("gm", vehicles.revoke, "bob") == "practice"
    field.set("betty", "hp", 0)
    assert field.sheet("bob").vehicle.hp == 2


def test_yielding_takes_the_vehicle_away_with_its_damage_and_earns_no_repair():
    field = Field()
    field.play("gm", vehicles.grant, "bob", "heavy tank")
    field.play("gm", phases.begin)
    field.set("heavy-tank", "hp", 1)
    field.play("bob", missions.give_up)
    assert (field.mission.standing(), field.sheet("bob").vehicle.hp) == ([], 1)
    assert field.refusal("bob", vehicles.repair) == "already_tried"


@pytest.mark.parametrize(("dice", "hp"), [([5, 5, 6, 5], 3), ([2, 3], 2), ([1, 2], 1)])
def test_rule_13_one_repair(dice, hp):
    field = owner(2)
    field.play("bob", vehicles.repair, dice=dice)
    assert field.sheet("bob").vehicle.hp == hp
    assert field.refusal("bob", vehicles.repair) == "already_tried"


def test_rule_13_at_the_ends_of_the_scale():
    assert owner(4).refusal("bob", vehicles.repair) == "not_damaged"
    field = owner(1)
    field.play("bob", vehicles.repair, dice=[1, 9])
    assert field.sheet("bob").vehicle is None
