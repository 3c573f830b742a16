"""The HUD as an object: its looks, its buttons, and whom it obeys."""

import pytest

from tests.lsl.scenes import DICE, LINK, TYPED, player, sent
from tests.region.things import TEXTURE_PLYWOOD


def reply(*lines):
    return (200, "\n".join([*lines, "end"]))


@pytest.mark.parametrize(
    ("script", "system", "typed", "link"),
    [
        ("rp_tools_dice.lsl", "rptools", 7, -7400007),
        ("rpcss_dice.lsl", "rpcss", 8, -7400008),
        ("vos_ccs_roller.lsl", "vos", 9, -7400009),
        ("long_march.lsl", "march", 10, -7400010),
    ],
)
def test_each_hud_greets_its_system_and_listens_on_its_channels(
    region, script, system, typed, link
):
    hud = region.avatar("Bob Smith").wear(script)
    assert [(r.fields["system"], r.fields["cmd"]) for r in hud.requests] == [(system, "hello")]
    (for_dialogs,) = {listen.channel for listen in hud.script.listens.values()} - {typed, link}
    assert (for_dialogs < 0, len(hud.script.listens)) == (True, 3)


def test_a_plain_cube_becomes_a_dice_button(any_region):
    hud = player(any_region, "Bob Smith").hud
    assert hud.name == "RP Tools dice"
    assert TEXTURE_PLYWOOD not in hud.textures
    assert max(hud.size) < 0.1
    assert hud.hover.count("♥") == 2
    assert hud.script.holds_controls


def test_a_cube_on_the_ground_connects_and_says_to_wear_it(region):
    bob = region.avatar("Bob Smith")
    cube = region.rez(DICE, owner=bob)
    assert "attach it to your HUD" in bob.read()
    assert "♥" in cube.hover


def test_a_builders_prims_are_buttons_and_keep_their_looks(region):
    buttons = ["roll d20", "", "(No Description)"]
    bob = player(region, "Bob Smith", buttons=buttons, name="Ivory dice")
    bob.hud.description = "Version 2"
    for button in [*buttons, None]:
        bob.dialogs.clear()
        bob.click(button)
        assert ("Challenge" in bob.buttons) == (button != "roll d20")
    assert [line.partition(":")[0] for line in region.said] == ["Bob Smith rolls d20"]
    assert (bob.hud.name, set(bob.hud.textures)) == ("Ivory dice", {TEXTURE_PLYWOOD})


def test_an_idle_hud_sends_nothing_and_runs_no_timer(region):
    hud = player(region, "Bob Smith").hud
    region.wait(3600)
    assert (len(hud.requests), hud.script.interval) == (1, 0)


def test_a_double_click_asks_for_one_menu(region):
    bob = player(region, "Bob Smith")
    with region.at_once():
        bob.click()
        bob.click()
    region.wait(5)
    assert len(sent(bob.hud, "menu")) == 1


def test_only_listens_are_heard_and_only_chat_is_typed(region):
    bob = player(region, "Bob Smith")
    bob.hud.fail(reply("menu Pick", "button Other…|other"))
    bob.hud.fail(reply("ask roll|Which dice?|Such as d20"))
    bob.click()
    bob.press("Other…")
    assert bob.dialog.text == "Which dice?\nSuch as d20"
    bob.answer("d20 & a=b+c 100%")
    bob.type(TYPED, "status")
    assert [
        (r.fields["cmd"], "heard" in r.fields, r.fields.get("typed")) for r in bob.hud.requests[1:]
    ] == [
        ("menu", False, None),
        ("other", True, None),
        ("roll d20 & a=b+c 100%", True, None),
        ("status", True, "1"),
    ]


def test_unknown_verbs_are_ignored_and_long_replies_keep_their_order(any_region):
    bob = player(any_region, "Bob Smith")
    lines = [f"{number} {'語' * 100}" for number in range(6)]
    bob.hud.fail(reply("dance wildly", *(f"tell {line}" for line in lines), "more"))
    bob.click()
    assert bob.read().split("\n")[:6] == lines
    assert bob.hud.requests[-1].fields["cmd"] == "sync"


def test_it_obeys_only_its_owner(region):
    bob, eve = player(region, "Bob Smith"), region.avatar("Eve Black")
    bob.hud.fail(reply("ask roll|Which dice?"))
    bob.click()
    before = len(bob.hud.requests)
    eve.touch(bob.hud)
    for channel in (TYPED, LINK, bob.dialog.channel):
        eve.type(channel, "roll")
        region.object_says(channel, "roll", name="Bob Smith")
        bob.wear(f'default {{ state_entry() {{ llSay({channel}, "roll"); }} }}')
    hud = bob.dialog.source
    hud.script.post("link_message", 1, 0, "roll", bob.key)
    hud.script.post("http_response", eve.key, 200, [], "say I yield\nend")
    region.wait(5)
    assert (len(hud.requests), region.said) == (before, [])


def test_near_is_the_twenty_nearest_in_chat_range(region):
    bob = player(region, "Bob Smith", at=(0, 0, 0))
    others = [region.avatar(f"N{n}", at=(n * 0.7, 0, 0)) for n in range(1, 40)]
    bob.click()
    assert bob.hud.requests[-1].fields["near"].split(",") == [a.key for a in others[:20]]
    region.chat_range = 5
    bob.click()
    assert bob.hud.requests[-1].fields["near"].split(",") == [a.key for a in others[:7]]


@pytest.mark.parametrize("placeholder", ["???", "Loading..."])
def test_a_display_name_that_has_not_loaded_is_not_used(region, placeholder):
    player(region, "Bob Smith", display_name=placeholder).type(TYPED, "roll")
    assert region.said[0].startswith("Bob Smith rolls")


def test_it_goes_on_working_on_no_script_land(region):
    bob = player(region, "Bob Smith")
    region.forbid_scripts()
    bob.click()
    assert "Challenge" in bob.buttons


def test_a_question_is_asked_again_after_a_region_change_has_killed_its_dialog(region):
    bob, sue = player(region, "Bob Smith"), player(region, "Sue Jones")
    bob.type(TYPED, "challenge sue")
    region.wait(5)
    teal = region.neighbour("Teal")
    sue.teleport(teal)
    region.wait(5)
    sue.press("Decline")
    assert "Sue Jones declines" in sue.read()


def test_lines_for_the_wearer_come_as_one_message(region):
    bob = region.avatar("Bob Smith")
    bob.wear(DICE)
    (message,) = bob.messages
    ready, status = message.text.split("\n")
    assert ready.startswith("RP Tools is ready")
    assert status.startswith("Bob Smith: level 1")


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("help", "/7 challenge"),
        ("status", "level 1"),
        ("attack", "not in a fight"),
        ("x", "no command"),
    ],
)
def test_two_huds_of_one_system_answer_once(any_region, typed, answer):
    bob = player(any_region, "Bob Smith")
    bob.wear(DICE)
    bob.read()
    bob.type(TYPED, typed)
    assert bob.read().count(answer) == 1


def test_a_players_hud_does_not_silence_the_staff_hud_beside_it(region, service):
    bob = player(region, "Bob Smith")
    service.edit_realm(staff=[bob.key])
    staff_hud = bob.wear(DICE, scope="staff")
    assert staff_hud.name == "Staff RP Tools dice"
    bob.type(TYPED, "staff")
    assert (bob.dialog.source, "Reset" in bob.buttons) == (staff_hud, True)


def test_two_huds_of_one_system_act_once(any_region, service):
    bob = player(any_region, "Bob Smith")
    first, second = bob.hud, bob.wear(DICE)
    bob.type(TYPED, "roll d20")
    assert len(sent(first, "roll d20")) == len(sent(second, "roll d20")) == 1
    assert len(service.events("roll")) == len(any_region.said) == 1
    any_region.wait(5)
    bob.type(TYPED, "roll d20")
    assert len(service.events("roll")) == 2


def test_two_huds_act_once_even_if_one_is_held_up(region, service):
    bob = player(region, "Bob Smith")
    bob.wear(DICE).fail(502, times=4)
    bob.type(TYPED, "roll d20")
    region.wait(120)
    assert len(service.events("roll")) == 1


def test_a_second_huds_forgotten_text_box_does_not_take_the_firsts_answer(region):
    bob = player(region, "Bob Smith")
    first, second = bob.hud, bob.wear(DICE)
    second.fail(reply("ask roll|Which dice?"))
    second.click()
    bob.ignore()
    region.wait(10)
    first.fail(reply("menu Pick", "button Status|status"))
    first.click()
    bob.press("Status")
    assert first.requests[-1].fields["cmd"] == "status"
    assert second.requests[-1].fields["cmd"] == "menu"


def test_only_one_of_a_staff_members_two_huds_answers_an_unknown_command(region, service):
    bob = player(region, "Bob Smith")
    service.edit_realm(staff=[bob.key])
    bob.wear(DICE, scope="staff")
    bob.type(TYPED, "juggle")
    assert bob.read().count("There is no command") == 1
