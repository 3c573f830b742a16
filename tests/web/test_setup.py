"""The set-up guide's choices, and its lights."""

from tests.staff.helpers import Announcer

GUIDE = "/console/main/setup"


def test_the_guide_serves_the_scripts_of_the_chosen_grid_and_look(owner):
    def offered(query):
        html = owner.get(GUIDE + query).html
        return "llHMAC" in html, "showPicture" in html, "rptools-panel.png" in html

    assert offered("") == (True, True, True)
    assert offered("?grid=opensim&look=cube") == (False, False, False)
    assert owner.get(GUIDE + "?grid=elsewhere").status == 404


def lights(owner):
    text = owner.get(GUIDE + "/heard").text
    return "First HUD heard" in text, "Announcer heard" in text


def test_a_light_is_on_only_once_a_script_has_got_through_with_the_present_key(service, owner):
    assert lights(owner) == (False, False)
    bob = service.player("Bob Smith")
    Announcer(service)
    assert lights(owner) == (True, True)

    service.ok("POST", "/keys/player/rotate")
    bob.do("roll")
    service.ok("POST", "/keys/announcer/revoke")
    assert lights(owner) == (False, False)
    bob = service.player("Bob Smith")
    Announcer(service)
    assert lights(owner) == (True, True)

    service.ok("PUT", "/backup?replace=true", service.admin("GET", "/backup").data)
    assert lights(owner) == (False, False)
    bob.do("status")
    assert lights(owner) == (True, False)


def test_a_script_may_be_asked_for_by_its_system(service):
    files = ["rp_tools_dice.lsl", "rptools.lsl", "RP Tools.lsl", "RP_Tools_Dice.lsl"]
    [script] = {service.admin("GET", f"/scripts/{file}").text for file in files}
    assert service.keys()["player"] in script
