"""What a GM does, by the mouse alone, with the real scripts in a simulated region."""

import pytest

from tests.lsl.scenes import player
from tests.scenes.table import fight, npcs

# The buttons that follow a click on the dice. For a mission, a name is then typed and sent.
PATHS = {
    "rp_tools_dice.lsl": (["Run a scene", "Open"], "Guard", ["Attack", "Bob"]),
    "rpcss_dice.lsl": (["Run a scene", "Open"], "Guard", ["Attack", "Bob"]),
    "vos_ccs_roller.lsl": (["Judge a scene", "Open"], "Guard", ["Chain", "Bob"]),
    "long_march.lsl": (["Mission…"], "Infantry", ["▸ Infantry", "Bob"]),
}


def clicks(avatar, *labels, typed=None):
    """Click the dice and then these buttons, from no dialog. Gives the number of clicks."""
    avatar.region.wait(4)
    avatar.dialogs.clear()
    avatar.click()
    avatar.press(*labels)
    if typed:
        avatar.answer(typed)
    return 1 + len(labels) + bool(typed)


@pytest.mark.parametrize("script", PATHS)
def test_opening_adding_and_playing_take_three_clicks_each(region, service, script):
    opening, npc, turn = PATHS[script]
    mission = script == "long_march.lsl"
    ann, bob, sue = (region.avatar(name) for name in ("Ann Lee", "Bob Smith", "Sue Jones"))
    for avatar in (ann, bob, sue):
        avatar.wear(script)
    assert clicks(ann, *opening, typed="Dawn" if mission else None) == 3
    assert fight(service)["judge"] == ann.key
    assert clicks(ann, "Add NPC…", npc) == 3
    assert npcs(service) == [npc]
    # Two players, so that the NPC's target has to be picked.
    for avatar in (bob, sue):
        clicks(avatar, "Join…", "Allies" if mission else "Ann Lee")
    clicks(ann, "Begin")
    assert clicks(ann, *turn) == 3
    attack = service.events("attack")[0]
    assert (attack["actor"].removeprefix("npc-"), attack["target"]) == (npc.lower(), bob.key)


@pytest.mark.parametrize("bystanders", [0, 1])
def test_two_against_two_starts_in_eight_clicks_or_fewer(region, service, bystanders):
    names = ("Bob Smith", "Sue Jones", "Cat Lee", "Dan Ray", "Eve Hill")
    bob, sue, cat, dan, *_ = (player(region, name) for name in names[: 4 + bystanders])
    opponents = ["Sue Jones", "Dan Ray"] if bystanders else ["All the others"]
    total = clicks(bob, "Teams…", "Cat Lee", *opponents)
    region.wait(4)
    for avatar in (sue, cat, dan):
        avatar.press("Accept")
        total += 1
    assert total == 7 + bystanders
    [start] = service.events("start")
    assert list(map(set, start["sides"])) == [{bob.key, cat.key}, {sue.key, dan.key}]


def test_an_npc_on_a_long_lists_second_page_takes_three_clicks_too(region, service):
    ann = region.avatar("Ann Lee")
    ann.wear("long_march.lsl")
    clicks(ann, "Mission…", typed="Dawn")
    assert clicks(ann, "Add NPC 2…", "Bomber") == 3
    assert npcs(service) == ["Bomber"]
