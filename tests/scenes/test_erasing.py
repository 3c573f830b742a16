"""Erasure reaches what a GM has typed into a scene."""

import pytest

from tests.scenes.table import fight, npcs, people, scene
from tests.staff.helpers import backup_of, restore, traces


@pytest.mark.parametrize("system", ["rpcss", "vos", "march"])
@pytest.mark.parametrize("took_part", [True, False])
def test_a_name_given_to_an_npc_an_effect_or_orders_is_erased(service, system, took_part):
    ann, bob = scene(service, system, begin=False)
    quill = service.player("Quill Vexley", system)
    service.ok("PUT", f"/npcs/{system}/Quill Vexley's twin", {})
    # A first name alone could be anyone's, except in a scene that they were in.
    name = "Quill" if took_part else "quill vexley"
    if took_part:
        quill.do("join ann")
    ann.do(f"scene add {name}'s ghost hp 3")
    if system == "march":
        ann.do(f"factions Allies, Team {name}")
        ann.do(f"orders allies Find {name} by dawn")
    ann.do("begin")
    ann.do(f"effect bob haunted by {name}")
    ann.do(f"harm {name}'s ghost by 1")

    service.ok("DELETE", "/characters/quill.vexley")
    assert traces(service, "quill|vexley") == []
    assert npcs(service) == ["Wolf", "Someone's ghost"]
    assert restore(service, backup_of(service)).status == 200
    assert "Someone's ghost 1/3" in ann.do("harm someone's ghost by 1").said
    assert "haunted by Someone" in bob("status").told
    if system == "march":
        assert "Find Someone by dawn" in bob("orders").told


def test_erasing_a_namesake_of_a_kind_of_unit_leaves_the_mission_playable(service):
    ann, _ = scene(service, "march", begin=False, npc="Truck")
    [truck] = people(service, "march", "Truck")
    truck.do("join ann")
    service.ok("DELETE", "/characters/truck.test")
    ann.do("begin")
    assert [each["health"] for each in fight(service)["fighters"] if each["npc"]] != [None]


def test_a_gm_is_erased_from_a_scene_that_they_handed_over(service):
    ann, bob = scene(service, "rptools", npc="Ann's pet")
    [cat] = people(service, "rptools", "Cat")
    bob.do("secret d6")
    ann.do("scene hand cat")
    cat.do("accept")
    bob.do("attack")
    service.ok("DELETE", "/characters/ann.test")
    assert traces(service, r"\bann\b") == []
    assert cat.do("attack").said.startswith("Someone's pet attacks Bob")
