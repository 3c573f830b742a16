"""Each template, played with the mouse alone and the script that the service hands out."""

import pytest

from tests.own_rules.support import NAME, TEMPLATES, publish
from tests.support.dice import EndlessDice

MOST_CLICKS = 150


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_plays_to_the_end_by_buttons(region, service, template):
    publish(service, template)
    service.dice.scripted = EndlessDice(1)
    bob, sue = players = [region.avatar(name) for name in ("Bob Smith", "Sue Jones")]
    for avatar in players:
        avatar.wear(f"{NAME}.lsl")
    region.wait(2)
    bob.click()
    bob.press("Challenge", "Sue Jones")
    sue.press("Accept")
    for _ in range(MOST_CLICKS):
        region.wait(4)
        if " wins." in bob.read():
            break
        # A question must have opened by itself. Otherwise it is somebody's turn.
        asked = [each for each in players if each.hud.hover.endswith(("to defend", "to answer"))]
        [player] = asked or [each for each in players if each.hud.hover.endswith("Your turn")]
        if not asked:
            player.click()
        player.press(player.buttons[0])
    [end] = service.events("end")
    assert (end["reason"], len(end["winners"])) == ("won", 1)
    assert service.events("defeat")
