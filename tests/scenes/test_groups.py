"""A GM arranges, edits and removes several fighters with one command."""

import pytest

from tests.scenes.table import TURN_BASED, fight, people, scene, text

pytestmark = pytest.mark.parametrize("system", TURN_BASED)


def pack(service, system):
    ann, bob = scene(service, system, begin=False, npc="Wolf x2 hp 3")
    ann.do("npc Ogre hp 4")
    return ann, bob


def standing(service):
    return {f["name"]: f for f in fight(service)["fighters"] if f["state"] == "standing"}


def allies_of(service, name):
    fighters = standing(service)
    return {other for other, each in fighters.items() if each["side"] == fighters[name]["side"]}


def test_a_group_changes_sides(service, system):
    ann, _ = pack(service, system)
    assert ann("scene side wolves").denied == "name_needed"
    ann.do("scene side the wolves with bob")
    assert allies_of(service, "Bob") == {"Bob", "Wolf", "Wolf 2"}
    assert ann("scene side bob with npcs").denied == "ambiguous_name"
    ann.do("scene side ogre with wolves")
    assert allies_of(service, "Bob") == {"Bob", "Wolf", "Wolf 2", "Ogre"}
    ann.do("scene side bob alone")
    ann.do("scene side wolves and ogre with players")
    assert len(allies_of(service, "Bob")) == 4


def test_a_group_is_edited_whole_or_not_at_all(service, system):
    ann, _ = pack(service, system)
    before = standing(service)
    assert ann("scene edit everyone hp 4").denied == "not_yours"
    assert ann("scene edit wolves").denied == ann("scene edit wolves hp").denied == "bad_stat"
    assert standing(service) == before
    ann.do("scene edit wolves hp +1")
    assert {standing(service)[name]["health"] for name in ("Wolf", "Wolf 2")} == {
        before["Ogre"]["health"]
    }


def test_a_group_is_removed_whole_or_not_at_all(service, system):
    ann, _ = pack(service, system)
    ann.do("begin")
    assert ann("scene remove wolves, zed").denied == "unknown_name"
    assert len(standing(service)) == 4
    ann.do("scene remove wolves")
    assert set(standing(service)) == {"Bob", "Ogre"}
    assert ann("scene remove wolves").denied == ann("harm wolves by 1").denied == "nobody"
    assert fight(service)["turn"] in {each["id"] for each in standing(service).values()}
    assert "Ogre" in text(ann.do("scene remove ogre, bob"))
    assert service.ok("GET", "/fights")["fights"] == []


@pytest.mark.parametrize(
    ("whom", "left"),
    [
        ("wolves but wolf 2", {"Wolf 2", "Ogre"}),
        ("All NPCs, EXCEPT the ogre", {"Ogre"}),
        ("npcs apart from ogre and wolf 2", {"Wolf 2", "Ogre"}),
        ("wolves and npcs but not wolf 2", {"Wolf 2"}),
        ("npcs but wolves", {"Wolf", "Wolf 2"}),
    ],
)
def test_but_spares_some_of_a_group(service, system, whom, left):
    ann, _ = pack(service, system)
    ann.do(f"scene remove {whom}")
    assert {name for name, each in standing(service).items() if each["npc"]} == left


def test_but_is_read_wherever_a_group_is(service, system):
    ann, _ = pack(service, system)
    ann.do("scene side npcs but wolves with bob")
    assert allies_of(service, "Bob") == {"Bob", "Ogre"}
    ann.do("scene edit wolves but wolf 2 hp 4")
    before = standing(service)
    assert before["Wolf"]["health"] == before["Ogre"]["health"] != before["Wolf 2"]["health"]
    assert ann("scene remove wolves but npcs").denied == "nobody"
    assert ann("scene remove wolves but zed").denied == "unknown_name"
    assert ann("scene remove wolves but").denied
    assert ann("scene remove wolves but npcs but wolf 2").denied == "ambiguous_name"
    assert standing(service) == before


def test_but_may_be_part_of_a_name(service, system):
    ann, _ = pack(service, system)
    ann.do("npc Nothing but Bones")
    ann.do("scene remove wolves, nothing but bones")
    assert {name for name, each in standing(service).items() if each["npc"]} == {"Ogre"}


def test_but_still_spares_beside_a_name_that_has_it(service, system):
    ann, _ = pack(service, system)
    ann.do("npc Nothing but Bones")
    ann.do("scene remove npcs but nothing but bones and ogre")
    left = {name for name, each in standing(service).items() if each["npc"]}
    assert left == {"Nothing but Bones", "Ogre"}


def test_a_late_but_is_not_taken_into_an_effects_name(service, system):
    ann, _ = pack(service, system)
    ann.do("begin")
    for late in ("on fire but ogre", "on fire, except the ogre", "but ogre but wolf 2 on fire"):
        assert ann(f"scene effect npcs {late}").denied == "ambiguous_name"
    assert "“hurt but calm”" in ann.do("scene effect npcs hurt but calm").said


def test_whoever_is_on_turn_is_removed_last(service, system):
    [ann] = people(service, system, "Ann")
    for command in ("scene open", "npc Wolf x2", "npc Ogre x2", "scene side ogre alone", "begin"):
        ann.do(command)
    wolves = standing(service)
    assert fight(service)["turn"] == wolves["Wolf"]["id"]
    ann.do("scene remove wolves")
    removed = [event["target"] for event in service.events("remove")]
    assert removed == [wolves["Wolf 2"]["id"], wolves["Wolf"]["id"]]


def test_someone_called_like_a_group_is_one_fighter(service, system):
    ann, _ = pack(service, system)
    [wolves] = people(service, system, "Wolves")
    wolves.do("join ann")
    ann.do("scene remove wolves")
    assert set(standing(service)) == {"Bob", "Wolf", "Wolf 2", "Ogre"}


def test_no_button_offers_the_scene_to_someone_who_is_afk(service, system):
    ann, _ = pack(service, system)
    cat, dan = people(service, system, "Cat", "Dan")
    cat.do("afk")
    offered = ann.do("scene hand").buttons.values()
    assert f"scene hand {dan.key}" in offered and f"scene hand {cat.key}" not in offered
