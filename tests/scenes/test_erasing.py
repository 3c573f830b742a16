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


@pytest.mark.parametrize("system", ["vos", "march"])
@pytest.mark.parametrize("name", ["Łucja", "łucja", "Ixo"])
def test_a_display_or_character_name_is_erased_wherever_it_was_typed(service, system, name):
    ann, bob = scene(service, system, begin=False)
    quill = service.player("Quill Vexley", system, name="Łucja")
    quill.do("character rename Ixo")
    for npc in (f"Dire {name}", "Dire Someone"):
        service.ok("PUT", f"/npcs/{system}/{npc}", {})
    service.ok("POST", "/announcements", {"text": f"Cheers for {name}"})
    ann.do(f"scene add Old {name}")
    ann.do(f"scene remove old {name}")
    bob.do(f"roll d20 to find {name}")
    bob.do(f"weapon gift of {name}" if system == "march" else f"stance melee gift of {name}")
    if system == "march":
        bob.do(f"bio A friend of {name}")
        ann.do(f"grant bob light tank called Big {name}")
        ann.do(f"orders allies Find {name}")
    ann.do("begin")
    bob("attack wolf")

    service.ok("DELETE", "/characters/quill.vexley")
    assert traces(service, "łucja|ixo") == []
    ours = [npc for npc in service.ok("GET", "/npcs")["npcs"] if npc["own"]]
    assert sorted(npc["name"] for npc in ours) == ["Dire Someone", "Dire Someone 2"]
    assert "“to find Someone”" in service.events("roll")[0]["text"]
    assert restore(service, backup_of(service)).status == 200


def test_the_name_is_kept_where_it_is_another_player_s_or_the_service_s_own_word(service):
    ann, bob = scene(service, "rptools", npc="Thorn")
    service.player("Rose Thorn", name="Thorn Bush")
    for number, name in enumerate(["Thorn", "attacks", "Will"]):
        service.player(f"Quill{number} Vexley", name=name)
    bob.do("attack")
    ann.do("roll d20 will save against Thorn")
    before = service.events()

    for number in range(3):
        assert service.ok("DELETE", f"/characters/quill{number}.vexley")["log_entries"] == 0
    assert service.events()[: len(before)] == before
    assert npcs(service) == ["Thorn"]
