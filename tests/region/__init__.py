"""A small, strict simulated region. It runs the scripts that the service serves, over HTTP.

Ask for the `region` fixture (or `opensim`, or `any_region` for one run on each)::

    def test_a_strike(region, service):
        bob = region.avatar("Bob Smith")          # also display_name=, at=(x, y, z), key=
        sue = region.avatar("Sue Jones")
        hud = bob.wear("vos_ccs_roller.lsl")      # also scope="staff", buttons=["status", ...]
        sue.wear("vos_ccs_roller.lsl")
        hud.click()                               # or bob.click(); hud.click("status") for a button
        bob.press("Challenge", "Sue")             # one dialog after another
        sue.press("Accept")
        service.dice.load(3, 4)
        bob.type(9, "attack sue")
        assert "Sue" in bob.read()

Each act runs the world until the HUDs are idle, for at most 8 virtual seconds. `region.wait(s)`
runs it longer, and inside `with region.at_once():` acts take no time. The clock is the service's.

Avatar   key, name, position, hud (the last worn)
         chat (every line seen), read() (the lines since the last read, as one text),
         messages (each with time, speaker, text and how it came)
         dialog (the newest, or None: text, buttons in reading order, is_text_box), buttons
         press(label, ...) takes a whole label or an unambiguous part; answer(text); ignore()
         type(channel, text), touch(thing), move(x, y, z), teleport(region), leave(), gifts
Thing    (a HUD or a rezzed object) key, name, hover, requests (each with fields, status, reply)
         click(), detach(), attach(), give(avatar), delete(), reset(), deed(group)
         put_in(container), copy_for(avatar); build with creator=avatar (else the landlord), point=
         with panel=True: drop_picture(texture, face), then click(at=(across, up))
         fail(fault, times=1) spoils its next requests: see `network.FAULTS`
Region   avatar(), rez("announcer.lsl"), wait(s), at_once(), said (objects' local chat),
         neighbour(name), restart(downtime), object_says(channel, text), now, group(name),
         save() and crash(saved), forbid_scripts()
         network.down = True makes every request a 502; network.scheme = "http" is for no HTTPS

A script that breaks a limit of the platform (sizes, throttles, listens, estimated memory) raises
`LimitBroken` from whichever call was running the world. `opensim` is the release 0.9.3.0.
"""

from tests.region.grid import Grid, LimitBroken
from tests.region.world import Region

__all__ = ["Grid", "LimitBroken", "Region"]
