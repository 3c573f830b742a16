"""Menus offer only legal moves, and a whole mission can be played by clicks."""

import random

import pytest

from service.systems import SYSTEMS
from tests.march.scene import cast
from tests.support.dice import EndlessDice

ANSWERS = {"weather": "-1 rain", "lend": "jeep called Betty", "grant": "jet called Comet"}
ANSWERS |= {"set": "1", "factions": "Allies, Axis, Partisans", "spawn": "3", "mission": "Again"}
# They would cut the walk short.
AVOIDED = ("closing", "lock", "yield", "leave")


@pytest.mark.parametrize("seed", range(2))
def test_no_button_that_is_offered_is_refused(service, seed):
    choice = random.Random(seed).choice
    service.dice.scripted = EndlessDice(seed)
    players = cast(service, listed=seed > 0, names=("Gina M", "Bob S", "Hans W", "Amy L"))
    gm, bob, hans, amy = players
    gm.do("mission open Walk")
    amy.do("kit medic")
    for player, side in ((bob, "allies"), (amy, "allies"), (hans, "axis")):
        player.do(f"join gina {side}")
    for command in ("spawn 30 infantry", "spawn at gun for allies", "set bob hp 1", "begin"):
        gm.do(command)
    own = {command.name for command in SYSTEMS["march"].commands}
    for _ in range(100):
        player = choice(players)
        reply = player.do("menu")
        for _ in range(8):
            if asked := reply.one("ask"):
                command = asked.partition("|")[0]
                reply = player(f"{command} {ANSWERS.get(command.split()[0], 'words')}")
                break
            verbs = {command: command.split()[0] for command in reply.buttons.values()}
            offered = [c for c, verb in verbs.items() if verb in {*own, "page"} - {*AVOIDED}]
            if not offered:
                break
            reply = player.do(choice(offered))
    kinds = {event["kind"] for event in service.events()}
    assert len(kinds) > 12
    # The walk avoids closing the mission, but its attacks must get as far as a kill.
    assert "destroyed" in kinds


def test_two_factions_with_infantry_a_tank_and_a_plane_by_clicks(region, service):
    region.rez("announcer.lsl")
    gina, bob, amy, hans = (
        region.avatar(name) for name in ("Gina Major", "Bob Smith", "Amy Lee", "Hans Weber")
    )
    far_off = region.avatar("Pat Doe", at=(10, 10, 20))
    service.edit_realm(gms=[gina.key])
    for avatar in (gina, bob, amy, hans):
        avatar.wear("long_march.lsl")

    def click(avatar, *labels, dice=()):
        service.dice.load(*dice)
        avatar.click()
        for label in labels:
            while not any(label in button for button in avatar.buttons):
                avatar.press("Next »")
            avatar.press(label)
        region.wait(5)

    click(gina, "Mission…")
    gina.answer("Operation Walrus")
    for avatar, side in ((bob, "Allies"), (amy, "Allies"), (hans, "Axis")):
        click(avatar, "Join…", side)
    click(gina, "Manage…", "Amy", "Lend…", "Fighter")
    click(gina, "Manage…", "Hans", "Grant…", "Medium tank")
    click(gina, "Spawn…", "Infantry", "Axis", "10")
    click(gina, "Mission…", "Orders…", "Axis")
    gina.answer("Hold the bridge")
    click(gina, "Begin", dice=[18, 2])
    assert "Hold the bridge" in hans.read()

    click(bob, "Attack", dice=[10, 14, 3, 12])
    service.dice.load(4, 15)
    bob.press("Relocate")
    assert "Safe: no target for a round" in bob.read()
    click(amy, "Attack how…", "Bomb", "Medium tank", dice=[12, 5])
    assert "Hit! 2 damage. Medium tank 1/3 HP. Bombs: 0 (-1). Next: Axis." in hans.read()
    click(hans, "Pass")
    click(gina, "End phase")
    click(amy, "Attack", "Medium tank", dice=[9, 3])
    assert "Medium tank is destroyed. Hans Weber is now on foot." in bob.read()
    click(bob, "Attack", "Hans", dice=[20, 2])
    click(gina, "NPCs…", "Infantry", "Attack", "Fighter", dice=[12, 5])
    click(hans, "Pass")
    click(amy, "Attack", "Hans", dice=[18, 1])
    click(bob, "Attack", "Hans", dice=[19, 1])
    click(gina, "Mission…", "Close…", "Allies won")
    assert "Axis: 0 kills; tanks lost: Medium tank; dead: Hans Weber." in bob.read()
    assert not any("bridge" in line for avatar in (bob, amy, far_off) for line in avatar.chat)

    region.wait(20)
    news = far_off.read()
    assert "Hans Weber has been killed in action." in news
    assert "Gina Major's mission is over." in news
    assert "Walrus" not in news
    click(hans, "New recruit")
    assert "starts again as a recruit" in hans.read()


def test_a_quiet_mission_makes_no_news(region, service):
    region.rez("announcer.lsl")
    gina, bob = region.avatar("Gina Major"), region.avatar("Bob Smith")
    far_off = region.avatar("Pat Doe", at=(10, 10, 20))
    for avatar in (gina, bob):
        avatar.wear("long_march.lsl")
    gina.type(10, "mission open Hush")
    bob.type(10, "join gina")
    gina.type(10, "begin")
    region.wait(20)
    assert "Gina Major's practice mission begins." in far_off.read()
    for command in ("quiet", "set bob hp 0", "set bob hp 0", "mission close"):
        gina.type(10, command)
        region.wait(3)
    region.wait(20)
    assert ("Bob Smith is dead" in bob.read(), far_off.read()) == (True, "")
