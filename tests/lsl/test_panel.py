"""The panel: one click makes the obvious move, and no click makes one by accident."""

import pytest

from tests.lsl.scenes import DICE, PICTURE, TYPED, hearts, load_hit, player
from tests.region.things import NO_POSITION

# Where they are in the picture: across it, and up it.
DIE, MENU, ROLL, STATUS = (0.25, 0.5), (0.75, 0.67), (0.75, 0.43), (0.75, 0.19)
RIM = (0.99, 0.5)


def wearer(region, name, script=DICE):
    avatar = region.avatar(name)
    avatar.wear(script, panel=True, picture=PICTURE)
    region.wait(2)
    return avatar


def click(avatar, at):
    """As a person does: a moment after the last thing has happened."""
    avatar.region.wait(4)
    avatar.dialogs.clear()
    avatar.click(at=at)


def fighting(region, script=DICE, channel=TYPED):
    bob, sue = wearer(region, "Bob Smith", script), wearer(region, "Sue Jones", script)
    bob.type(channel, "challenge sue")
    sue.press("Accept")
    region.wait(4)
    return bob, sue


def is_menu(avatar):
    return {"Status", "Roll…"} & set(avatar.buttons) or "Next »" in avatar.buttons


@pytest.mark.parametrize("face", [0, 4, 5, None], ids="on face {}".format)
def test_a_picture_dropped_on_the_cube_makes_it_a_panel(any_region, face):
    bob = any_region.avatar("Bob Smith")
    hud = bob.wear(DICE, panel=True)
    assert "drop the panel's picture on it" in bob.read()
    click(bob, ROLL)
    assert is_menu(bob)
    hud.drop_picture(PICTURE, face)
    assert (set(hud.textures), hud.colour) == ({PICTURE}, (1, 1, 1))
    assert hud.size[1] == pytest.approx(2 * hud.size[2])
    click(bob, ROLL)
    assert any_region.said[-1].startswith("Bob Smith rolls 2d6")


@pytest.mark.parametrize("picture", [PICTURE, None])
def test_a_copy_that_is_handed_out_is_what_its_builder_made(region, picture):
    hud = region.avatar("Bob Smith").wear(DICE, panel=True, picture=picture)
    looks, sue = (list(hud.textures), hud.size), region.avatar("Sue Jones")
    hud.give(sue)
    click(sue, ROLL)
    assert (hud.textures, hud.size) == looks
    assert len(region.said) == bool(picture)


def test_each_button_does_what_it_says(region):
    bob = wearer(region, "Bob Smith")
    bob.read()
    click(bob, STATUS)
    assert (bob.read(), bob.dialog) == ("Bob Smith: level 1, 2 hearts.", None)
    for _ in range(2):
        click(bob, ROLL)
    assert len(region.said) == 2
    for place in (MENU, DIE, RIM, NO_POSITION):
        click(bob, place)
        assert is_menu(bob)
    assert len(region.said) == 2


def test_a_duel_is_one_click_a_turn(any_region, service):
    bob, sue = fighting(any_region)
    assert bob.hud.hover.endswith("Your turn\nClick the die to attack Sue Jones")
    assert "Click the die" not in sue.hud.hover
    for attacker in (bob, sue, bob):
        load_hit(service)
        click(attacker, DIE)
        assert attacker.dialog is None
    assert (hearts(service, bob), hearts(service, sue)) == (1, 0)
    for avatar in (bob, sue):
        click(avatar, ROLL)
    assert len(service.events("roll")) == 2


@pytest.mark.parametrize("gap", [0, 0.1, 0.3, 0.5], ids="{} s apart".format)
@pytest.mark.parametrize(("place", "kind"), [(DIE, "attack"), (ROLL, "roll")])
def test_a_double_click_acts_once_where_a_second_move_would_be_legal(
    any_region, service, gap, place, kind
):
    bob, _ = fighting(any_region, "vos_ccs_roller.lsl", 9)
    with any_region.at_once():
        bob.click(at=place)
        any_region.wait(gap)
        bob.click(at=place)
    any_region.wait(10)
    assert len(service.events(kind)) == 1
    click(bob, place)
    assert len(service.events(kind)) == 2


def test_a_click_that_waited_for_the_turn_does_not_take_it(region, service):
    bob, sue = fighting(region)
    sue.hud.fail(502, times=2)
    with region.at_once():
        sue.click(at=DIE)
        region.wait(1)
        bob.click(at=DIE)
    region.wait(20)
    assert [event["actor"] for event in service.events("attack")] == [bob.key]
    assert "Attack" in sue.buttons


def test_a_click_that_was_queued_behind_the_news_of_the_turn_does_not_take_it(region, service):
    bob, sue = fighting(region)
    with region.at_once():
        bob.click(at=DIE)
        while not any(event[0] == "http_response" for event in sue.hud.script._events):
            region.wait(0.01)
        sue.click(at=DIE)
    region.wait(10)
    assert len(service.events("attack")) == 1
    assert "Attack" in sue.buttons


def test_a_change_that_the_panel_has_not_shown_opens_the_menu(region, service):
    bob, sue = fighting(region)
    service.ok("PATCH", f"/characters/{sue.key}/rptools", {"hp": 1})
    click(bob, DIE)
    assert (service.events("attack"), "Attack" in bob.buttons) == ([], True)


def test_a_touch_with_no_position_opens_the_menu_on_ones_turn(region, service):
    bob, _ = fighting(region)
    click(bob, NO_POSITION)
    assert (service.events("attack"), "Attack" in bob.buttons) == ([], True)


def test_the_die_does_not_choose_between_two_targets(region, service):
    bob, sue, cat = (wearer(region, name) for name in ("Bob Smith", "Sue Jones", "Cat Lee"))
    bob.type(TYPED, "challenge sue, cat")
    for avatar in (sue, cat):
        avatar.type(TYPED, "accept")
    click(bob, DIE)
    assert (service.events("attack"), "Attack" in bob.buttons) == ([], True)


def test_the_die_does_not_accept(region, service):
    bob, sue = wearer(region, "Bob Smith"), wearer(region, "Sue Jones")
    bob.type(TYPED, "challenge sue")
    click(sue, DIE)
    assert (service.events("accept"), "Accept" in sue.buttons) == ([], True)


def test_the_die_does_not_answer_a_request_to_stop_with_a_blow(region, service):
    bob, sue = fighting(region)
    sue.type(TYPED, "stop")
    click(bob, DIE)
    assert (service.events("attack"), "Stop" in bob.buttons) == ([], True)


@pytest.mark.parametrize("by_staff", [False, True])
def test_coming_back_from_a_skip_is_no_attack(region, service, by_staff):
    bob, sue = fighting(region)
    for skipped in (bob, sue):
        if by_staff or skipped is sue:
            service.ok("POST", f"/fights/{bob.key}/skip")
        else:
            region.wait(20 * 60)
            sue.type(TYPED, "skip")
    sue.type(TYPED, "status")
    region.wait(4)
    click(bob, DIE)
    assert (service.events("attack"), len(service.events("back"))) == ([], 2)
    click(bob, DIE)
    assert len(service.events("attack")) == 1


def test_the_die_neither_opens_an_rpcss_fight_nor_wounds(region, service):
    bob, sue = (wearer(region, name, "rpcss_dice.lsl") for name in ("Bob Smith", "Sue Jones"))
    click(bob, DIE)
    assert (service.events("attack"), "Attack" in bob.buttons) == ([], True)
    service.ok("PATCH", f"/characters/{sue.key}/rpcss", {"hp": 1})
    foundling = service.ok("GET", "/rules/rpcss")["rules"]["roles"]["foundling"]
    best = [foundling["attack"]["sides"]] * foundling["attack"]["dice"]
    service.dice.load(*best, *[1] * foundling["defence"]["dice"])
    bob.type(8, "attack sue")
    click(bob, DIE)
    assert (service.events("wound"), "Wound" in bob.buttons) == ([], True)


def test_the_die_fires_in_a_mission_but_does_not_begin_one(region, service):
    gm, bob = (wearer(region, name, "long_march.lsl") for name in ("Greta Master", "Bob Smith"))
    gm.type(10, "mission open The Bridge")
    bob.type(10, "join greta allies")
    gm.type(10, "spawn 20 infantry")
    click(bob, DIE)
    assert (service.events("attack"), "Attack" in bob.buttons) == ([], True)
    gm.type(10, "mission start")
    click(bob, DIE)
    assert service.events("attack")[0]["actor"] == bob.key


def test_linked_buttons_work_beside_a_panel_script(region):
    bob = player(region, "Bob Smith", panel=True, buttons=["roll d20"])
    bob.click("roll d20", at=DIE)
    click(bob, ROLL)
    assert (len(region.said), bool(is_menu(bob))) == (1, True)


def test_a_click_to_see_whether_a_command_went_through_is_no_attack(region, service):
    bob, _ = fighting(region)
    bob.hud.fail(502, times=6)
    bob.type(TYPED, "surrender")
    region.wait(150)
    assert "Click the dice to see whether" in bob.read()
    click(bob, DIE)
    assert (service.events("attack"), "Attack" in bob.buttons) == ([], True)
    click(bob, DIE)
    assert len(service.events("attack")) == 1


@pytest.mark.parametrize("found_by", ["script", "service"])
def test_a_click_to_replace_a_stale_menu_is_no_attack(region, service, found_by):
    bob, _ = fighting(region)
    if found_by == "script":
        click(bob, MENU)
        bob.type(TYPED, "roll d6 " + "x" * 600)
        region.wait(4)
        bob.press("Status")
    else:
        bob.type(TYPED, "page 2 attack")
    assert "That menu is out of date. Click the dice again." in bob.read()
    click(bob, DIE)
    assert (service.events("attack"), "Attack" in bob.buttons) == ([], True)
    click(bob, DIE)
    assert len(service.events("attack")) == 1
