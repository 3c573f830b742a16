"""The console's part in scenes."""

from tests.scenes.table import fight, people, scene
from tests.staff.helpers import forfeited
from tests.web.visitor import Visitor


def two_staff(service, path):
    visitors = [Visitor(service).log_in(service.token) for _ in range(2)]
    for visitor in visitors:
        visitor.get(path)
    return visitors


def test_a_stale_form_does_not_replace_a_colleagues_npc(service):
    first, second = two_staff(service, "/console/main/npcs?system=rptools")
    saved = first.press("Save NPC", {"name": "Wolf", "npc.level": "60"})
    assert "Saved Wolf: level 60, 3 hearts." in saved.text
    assert "Nothing was changed" in second.press("Save NPC", {"name": "wolf", "npc.hp": "9"}).text
    assert "Saved wolf: level 1, 9 hearts." in second.press("Save NPC").text
    assert "Nothing was changed" in first.press("Delete Wolf").text
    assert "Deleted wolf." in second.press("Delete wolf").text


def test_a_scene_is_handed_over_only_from_the_gm_that_the_page_showed(service):
    scene(service, "rptools")
    cat, _ = people(service, "rptools", "Cat", "Dan")
    first, second = two_staff(service, "/console/main")
    assert "so it is practice from now on" in first.press("Hand over", {"to": "Cat Test"}).text
    assert "changed hands since" in second.press("Hand over", {"to": "dan.test"}).text
    assert fight(service)["judge"] == cat.key


def test_the_fights_page_leads_to_a_forfeit_until_it_is_settled(service):
    forfeited(service)
    staff = Visitor(service).log_in(service.token)
    page = staff.get("/console/main")
    assert "1 forfeit to settle" in page.text
    assert "Susan" in staff.get(page.link(".*only=forfeit")).text
    service.ok("POST", "/characters/susan/rpcss/forfeit", {"confirm": False})
    assert "to settle" not in staff.get("/console/main").text
