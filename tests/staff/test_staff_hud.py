"""The Staff menu."""

import pytest

from service.systems import SYSTEMS
from tests.staff.helpers import Announcer, duel, forfeited, staff_member, strike


def order(member, command):
    """Give an order, and confirm it by typing as the reply says."""
    typed = member.do(command).told.partition("To confirm, type: ")[2].split("\n")[0]
    return member.do(typed.partition(" ")[2])


def test_staff_power_needs_both_the_key_and_the_list(service):
    unlisted = service.player("Eve Resident", scope="staff")
    wrong_key = service.player("Bob Smith")
    service.ok("PUT", "/staff/bob.smith")
    for player in (unlisted, wrong_key):
        assert "Staff" not in player("menu").buttons
        assert player("staff reset eve").denied == "staff_only"


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_button_of_the_staff_menu_answers_in_every_system(service, system):
    bob, greta = service.player("Bob Smith", system), staff_member(service, system)
    greta("menu")
    while "Staff" not in greta.last.buttons:
        greta.press("Next »")
    for command in greta.press("Staff").buttons.values():
        reply = greta(command)
        assert reply.buttons or reply.told or reply.one("ask") or reply.denied == "not_fighting"
    assert f"staff set {bob.key} hp" in greta("staff set bob").buttons.values()
    order(greta, "staff set bob hp 1")
    assert service.sheet(bob)["hp"] == 1
    order(greta, "staff reset bob")
    assert service.sheet(bob)["hp"] == service.sheet(bob)["max_hp"]


def test_a_reset_by_buttons_is_logged_and_told(stored):
    bob, susan = duel(stored)
    strike(stored, bob)
    greta = staff_member(stored)
    greta("staff")
    greta.press("Reset")
    assert greta.press("Susan").one("menu") == "Reset Susan (susan)?"
    assert stored.sheet(susan)["hp"] == 1
    done = greta.press("Confirm")
    assert (done.said, susan.key in done.all("poke")) == (None, True)
    assert "Staff have reset Susan." in done.told
    assert "Staff have reset Susan." in susan("sync").told
    assert (stored.sheet(susan)["hp"], stored.events("reset")[0]["staff"]) == (2, "greta.master")


@pytest.mark.parametrize(
    "command",
    [
        "reset susan",
        "set bob level 9",
        "skip",
        "remove bob",
        "end",
        "undo bob",
        "announce Hi",
        "ban bob",
    ],
)
def test_a_disguised_link_cannot_give_an_order(service, command):
    duel(service)
    greta = staff_member(service)
    before = service.events()
    greta.do(f"staff {command}")
    greta.do("staff confirm")
    assert greta("staff confirm AAAAA").denied == "bad_code"
    assert service.events() == before
    greta.do(f"staff {command}")
    code = greta.last.buttons["Confirm"]
    greta.do(code)
    assert service.events()[-1]["staff"] == "greta.master"
    assert greta(code).denied == "nothing_to_confirm"


def test_a_code_confirms_only_the_order_that_it_was_given_for(service):
    duel(service)
    greta = staff_member(service)
    code = greta.do("staff reset susan").buttons["Confirm"]
    greta.do("staff ban bob")
    assert greta(code).denied == "bad_code"


@pytest.mark.parametrize(
    "words",
    ["bob level 120", "Bob Smith LEVEL 120", "bob level=120", "level bob 120", "bob level to 120"],
)
def test_ways_of_typing_a_setting(service, words):
    bob, greta = service.player("Bob Smith"), staff_member(service)
    order(greta, f"staff set {words}")
    assert service.sheet(bob)["level"] == 120


def test_a_bad_order_is_refused_before_it_is_confirmed(service):
    service.player("Bob Smith")
    greta = staff_member(service)
    assert "from 1 to 9999" in greta("staff set bob level 0").one("deny")
    assert "Fields: HP, level" in greta("staff set bob luck 3").one("deny")
    refused = ["undo bob", "forfeit bob", "end bob", "reset zed", "smite bob", "ban me"]
    assert [greta(f"staff {command}").denied for command in refused] == [
        "nothing_to_undo",
        "no_forfeit",
        "not_fighting",
        "unknown_name",
        "unknown_command",
        "self_target",
    ]


def test_a_role_is_set_from_buttons(service):
    bob, greta = service.player("Bob Smith", "rpcss"), staff_member(service, "rpcss")
    greta("staff")
    for label in ("Set…", "Bob", "Role", "head-diplomat", "Confirm"):
        greta.press(label)
    assert (service.sheet(bob)["role"], service.sheet(bob)["max_hp"]) == ("head-diplomat", 4)


def test_a_skip_is_dropped_if_they_post_in_the_meantime(service):
    bob, _ = duel(service)
    greta = staff_member(service)
    assert "Round 1: Bob (♥♥, on turn), Susan (♥♥)." in greta("staff fights").told
    greta.do("staff skip")
    strike(service, bob)
    assert greta(greta.last.buttons["Confirm"]).denied == "turn_moved"


def test_staff_undo_a_blow_in_their_own_fight(service):
    greta, bob = staff_member(service), service.player("Bob Smith")
    bob.do("challenge greta")
    greta.do("accept")
    receipt = strike(service, bob).receipt
    assert order(greta, f"staff undo #{receipt}").one("hover") == "RP Tools|♥♥|Bob's turn"


def test_an_announcement_reaches_the_staff_members_region(service):
    here, there = Announcer(service), Announcer(service, "Teal")
    done = order(staff_member(service), "staff announce Court is in session")
    assert (done.told, here(), there()) == ("Announced in Mauve.", ["Court is in session"], [])


def test_the_real_script_carries_an_order_from_the_dice_to_the_player(region, service):
    greta, bob = region.avatar("Greta Master"), region.avatar("Bob Smith")
    hud = greta.wear("rp_tools_dice.lsl", scope="staff")
    bob.wear("rp_tools_dice.lsl")
    service.ok("PUT", "/staff/greta.master")
    hud.click()
    greta.press("Staff", "Set…", "Bob", "level")
    greta.answer("120")
    greta.press("Confirm")
    assert "Staff changed Bob Smith's sheet: level 120 (was 1)." in bob.read()
    assert "♥♥♥♥" in bob.hud.hover


def test_staff_hear_a_page_and_confirm_the_forfeit(service):
    greta = staff_member(service, "rpcss")
    bob, susan = forfeited(service)
    bob.do("gm she walked off")
    assert "calls staff to Mauve: “she walked off”" in greta("sync").told
    greta("staff")
    greta.press("Forfeits")
    assert "Waive it" in greta.press("Susan").buttons
    service.dice.load(8, 8, 8)
    greta.press("Confirm")
    assert (service.sheet(susan)["hp"], service.sheet(susan)["forfeit_to"]) == (0, None)


def test_a_sheet_or_a_ban_can_wait_for_someone_who_has_never_come(service):
    service.player("Bob Smith")
    greta = staff_member(service)
    assert "jane.resident" in greta("staff set Jane Doe level 5").one("deny")
    assert "who has never worn a HUD" in greta.do("staff set jane.doe level 5").told
    greta.do("staff set jane.doe")
    greta.press("Level")
    order(greta, "staff set Jane.Doe level 5")
    assert service.sheet(service.player("Jane Doe"))["level"] == 5
    assert "you may have meant bob.smith" in greta.do("staff ban bob.smyth").told
    assert greta.press("Confirm").told == "bob.smyth is banned."
    assert "one field at a time" in greta("staff set bob.smith level 5 hp 2").one("deny")
