"""People call an NPC `the ogre`, which must never be read as the start of Theo's name."""

import pytest

from tests.scenes.table import TURN_BASED, fight, people, scene

pytestmark = pytest.mark.parametrize("system", TURN_BASED)


def lair(service, system, *npcs):
    ann, bob = scene(service, system, begin=False, npc="Wolf x2 hp 5")
    for name in ("Ogre", *npcs):
        ann.do(f"npc {name} hp 5")
    [theo] = people(service, system, "Theo")
    theo.do("join")
    ann.do("begin")
    return ann, bob


def health(service):
    return {fighter["name"]: fighter["health"] for fighter in fight(service)["fighters"]}


def changed_by(service, player, command):
    before = health(service)
    player.do(command)
    return {name for name, now in health(service).items() if now != before[name]}


@pytest.mark.parametrize(
    ("command", "meant"),
    [
        ("scene harm the ogre by 1", {"Ogre"}),
        ("scene harm The Og 1", {"Ogre"}),
        ("scene harm the wolf 2 by 1", {"Wolf 2"}),
        ("scene harm the wolf and the ogre by 1", {"Wolf", "Ogre"}),
        ("scene harm the npcs but the ogre by 1", {"Wolf", "Wolf 2"}),
        ("scene edit the ogre hp 4", {"Ogre"}),
    ],
)
def test_the_may_come_before_an_npcs_name(service, system, command, meant):
    ann, _ = lair(service, system)
    assert changed_by(service, ann, command) == meant


def test_an_effect_on_the_ogre_is_not_put_on_theo(service, system):
    ann, _ = lair(service, system)
    assert ann("scene effect the dragon on fire").denied == "unknown_name"
    said = ann.do("scene effect the ogre on fire").said
    assert "Ogre" in said
    assert "Theo" not in said


def test_a_name_that_starts_with_the_comes_first(service, system):
    ann, _ = lair(service, system, "The Ogre")
    assert changed_by(service, ann, "scene harm the ogre by 1") == {"The Ogre"}


def test_a_player_attacks_the_ogre(service, system):
    _, bob = lair(service, system)
    while fight(service)["turn"] != bob.key:
        service.ok("POST", f"/fights/{fight(service)['id']}/skip")
    assert "Ogre" in bob.do("attack the ogre").said


@pytest.mark.parametrize(
    ("other", "typed", "meant"),
    [
        ("The Wanderer", "the ogre", "Ogre"),
        ("The Dire Knight", "the dire bear", "Dire Bear"),
        ("The Dire Knight", "the dire knight", "The Dire Knight"),
        ("Grom the Ogre", "the ogre", "Ogre"),
        ("The Ogress", "the ogre", "Ogre"),
        ("The Ogress", "the ogr", "The Ogress"),
    ],
)
def test_the_better_fit_wins_beside_a_name_with_the_in_it(service, system, other, typed, meant):
    ann, _ = lair(service, system, "Dire Bear", other)
    assert f" gives {meant} the effect “on fire”" in ann.do(f"scene effect {typed} on fire").said
    assert changed_by(service, ann, f"scene harm {typed} by 1") == {meant}


def test_a_bystanders_whole_name_beats_the_start_of_an_npcs(service, system):
    _, bob = lair(service, system, "Foxhound")
    fox = service.player("Sue Test", system, name="The Fox")
    fox.do("status")
    bob.near = [fox]
    assert bob.do("status the fox").told.count("The Fox")


def test_a_number_is_read_as_it_is_without_the(service, system):
    ann, _ = lair(service, system)
    assert changed_by(service, ann, "scene edit the wolf 2 hp") == set()
    assert ann.do("scene remove the wolf 1").said.startswith("Wolf is taken out")
