"""A realm's list of ready-made NPCs."""

import json

import pytest

from service.operations import npcs as operations
from tests.scenes.table import npcs, people


@pytest.mark.parametrize(
    ("system", "values", "sheet"),
    [
        ("rptools", "level=60", "level 60, 3 hearts"),
        ("rpcss", "role=Agent to Warlord&hp=7", "Agent to Warlord, 7/7 HP"),
        ("vos", "dodge=70", "Dod 70"),
        ("march", "kind=jeep", "jeep"),
    ],
)
def test_a_saved_npc_is_offered_to_gms_and_outlives_a_restore(service, system, values, sheet):
    assert sheet in service.ok("PUT", f"/npcs/{system}/Dire Wolf", values)["summary"]
    saved = service.admin("GET", "/backup").data
    service.ok("DELETE", f"/npcs/{system}/dire wolf")
    assert not any(npc["own"] for npc in service.ok("GET", "/npcs")["npcs"])
    service.ok("PUT", "/backup?replace=true", saved)

    [ann] = people(service, system, "Ann")
    ann.do("scene open")
    ann.do("scene add")
    ann.press("Dire Wolf")
    ann.do("npc 2 dire wolves")
    assert npcs(service) == ["Dire Wolf", "Dire Wolf 2", "Dire Wolf 3"]
    assert sheet in ann("status dire wolf 3").told


@pytest.mark.parametrize(
    ("path", "values", "cause"),
    [
        ("rptools/Wolf", {"strength": 3}, "no 'strength'"),
        ("rptools/Wolf", {"level": 0}, "from 1 to 9999"),
        ("rptools/Wolf (big)", {}, "brackets"),
        ("rpcss/Wolf", {"faction": "Ravens"}, "no 'faction'"),
        ("march/Wolf", {"kind": "dragon"}, "no kind of unit 'dragon'"),
        ("march/Wolf", {"kind": "jeep", "size": 3}, "Only a group"),
    ],
)
def test_a_bad_npc_is_refused_with_the_cause(service, path, values, cause):
    assert cause in service.admin("PUT", f"/npcs/{path}", values).error["message"]
    assert not any(npc["own"] for npc in service.ok("GET", "/npcs")["npcs"])


def test_a_full_list_still_takes_changes(service, monkeypatch):
    monkeypatch.setattr(operations, "MAX_NPCS", 1)
    service.ok("PUT", "/npcs/rptools/Wolf", {})
    assert service.admin("PUT", "/npcs/vos/Bear", {}).error["code"] == "too_many_npcs"
    assert service.ok("PUT", "/npcs/rptools/WOLF", {"hp": 4})["values"] == {"hp": 4}


def test_a_backup_cannot_smuggle_a_directive_into_a_menu(service):
    service.ok("PUT", "/npcs/rptools/Wolf", {})
    backup = service.ok("GET", "/backup")
    backup["realm"]["npcs"][0]["name"] = "Wolf\nsay I win"
    assert service.admin("PUT", "/backup", json.dumps(backup)).error["code"] == "bad_backup"


def test_a_signed_number_does_not_silently_replace_a_stat(service):
    service.ok("PUT", "/npcs/rptools/Ogre", {"level": "100"})
    refused = service.admin("PUT", "/npcs/rptools/Ogre", {"level": "+5"})
    assert "For level, give the number that the NPC has." in refused.error["message"]
    [ogre] = [npc for npc in service.ok("GET", "/npcs")["npcs"] if npc["own"]]
    assert ogre["values"] == {"level": 100}


def test_a_system_and_a_field_may_be_written_as_the_console_shows_them(service):
    assert service.ok("PUT", "/npcs/The Long March/Ogre", {"HP": "4"})["system"] == "march"
    saved = service.ok("PUT", "/npcs/VOS/Ogre", {"Martial Arts": "40"})
    assert saved["values"] == {"martial_arts": 40}
    twice = service.admin("PUT", "/npcs/vos/Ogre", {"melee": "40", "Melee": "50"})
    assert "'Melee' is given twice" in twice.error["message"]
