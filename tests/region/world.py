"""Regions, and the avatars and objects in them."""

import math
from collections import defaultdict
from dataclasses import dataclass

from tests.region.grid import Window, check_size
from tests.region.things import NO_POSITION, Thing, Touch

CHANGED_REGION, CHANGED_TELEPORT, CHANGED_REGION_START = 256, 512, 1024
# Messages to one avatar that are sent closer together than this may swap places.
SWAP_SECONDS = 0.1
# On OpenSimulator, a line typed this soon before a teleport is heard at both ends.
ECHO_SECONDS = 0.5


@dataclass(frozen=True)
class Message:
    time: float
    speaker: str
    text: str
    how: str  # "local", "owner", "direct", "instant" or "error"


@dataclass(frozen=True)
class Dialog:
    source: "Thing"
    text: str
    buttons: list  # as read on the screen, top row first
    channel: int
    region: "Region"

    @property
    def is_text_box(self):
        return not self.buttons


class Region:
    def __init__(self, grid, network, name="Mauve"):
        self.grid, self.network, self.name = grid, network, name
        self.wait, self.at_once = grid.wait, grid.at_once
        self.chat_range = 20.0
        self.avatars = {}
        self.said = []
        self.chat_rate = defaultdict(lambda: Window("public messages from one owner", 199, 10))
        self.landlord = Avatar(None, "Land Owner", None, (0, 0, 0), grid.new_key())

    @property
    def now(self):
        return self.grid.now

    @property
    def things(self):
        return [thing for thing in self.grid.things if thing.region is self]

    def avatar(self, name, *, display_name=None, at=None, key=None):
        """Unless placed, up to a hundred avatars stand in earshot of each other."""
        row, column = divmod(len(self.avatars), 10)
        position = at or (128 + column, 128 + row, 25)
        avatar = Avatar(self, name, display_name, position, key or self.grid.new_key())
        self.avatars[avatar.key] = avatar
        return avatar

    def rez(self, script, *, owner=None, at=(128, 128, 25), **build):
        return Thing(self, owner or self.landlord, script, at=at, **build)

    def group(self, name):
        """Something to own a deeded object. Like the landlord, it is never there to hear."""
        return Avatar(None, name, None, (0, 0, 0), self.grid.new_key())

    def neighbour(self, name):
        return Region(self.grid, self.network, name)

    def restart(self, downtime=60):
        """Scripts keep their state and lose their replies. Everyone is back when it reopens."""
        things = self.things
        for thing in things:
            thing.stop()
        self.wait(downtime)
        for thing in things:
            if thing.worn:
                thing.start()
            else:
                thing.script.resume()
                thing.script.post("changed", CHANGED_REGION_START)
        self.grid.settle()

    def crash(self, saved, downtime=30):
        """A restart in which each script goes back to its state in `saved`, from `save()`."""
        for thing, state in saved.items():
            thing.script.roll_back(state)
        self.restart(downtime)

    def save(self):
        return {thing: thing.script.saved() for thing in self.things}

    def forbid_scripts(self):
        """No-script land, where only a script that holds a control goes on running."""
        for thing in self.things:
            if not thing.script.holds_controls:
                thing.stop()

    def script_error(self, thing, text):
        for avatar in self.avatars.values():
            avatar.see(thing, text, "error")

    def object_says(self, channel, text, *, name="Object"):
        """llRegionSay from a stranger's object."""
        speaker = self.grid.new_key()
        for thing in self.things:
            thing.script.hear(channel, name, speaker, text)
        self.grid.settle()

    def say(self, speaker, channel, text, *, also_heard_by=None):
        def in_range(listener):
            return math.dist(listener.position, speaker.position) <= self.chat_range

        if channel == 0:
            if isinstance(speaker, Thing):
                self.chat_rate[speaker.owner.key].count(self.now)
                self.said.append(text)
            for avatar in filter(in_range, self.avatars.values()):
                avatar.see(speaker, text, "local")
        for thing in self.things:
            if thing is not speaker and (in_range(thing) or thing is also_heard_by):
                thing.script.hear(channel, speaker.name, speaker.key, text)

    def say_to(self, speaker, target, channel, text):
        if channel == 0:
            self.chat_rate[speaker.owner.key].count(self.now)
            if target in self.avatars:
                self.avatars[target].see_direct(speaker, text)
                return
        for thing in self.things:
            addressed = thing.key == target or (thing.worn and thing.owner.key == target)
            if addressed and thing is not speaker:
                thing.script.hear(channel, speaker.name, speaker.key, text)


class Avatar:
    def __init__(self, region, name, display_name, position, key):
        self.region, self.position, self.key = region, position, key
        self.grid = region and region.grid
        self.name = name if " " in name else f"{name} Resident"
        self.display_name = display_name or name.removesuffix(" Resident")
        self.hud = None
        self.messages = []
        self.dialogs = []
        self.gifts = []
        self._lines_read = 0
        self._last_typed = (-math.inf, 0, "")

    def __repr__(self):
        return f"<{self.name}>"

    @property
    def chat(self):
        return [line for message in self.messages for line in message.text.split("\n")]

    def read(self):
        lines = self.chat[self._lines_read :]
        self._lines_read += len(lines)
        return "\n".join(lines)

    @property
    def dialog(self):
        return self.dialogs[-1] if self.dialogs else None

    @property
    def buttons(self):
        return self.dialog.buttons if self.dialog else []

    def see(self, speaker, text, how):
        self.messages.append(Message(self.region.now, speaker.name, text, how))

    def see_direct(self, speaker, text):
        """Second Life promises no order for llRegionSayTo, so here the worst happens."""
        self.see(speaker, text, "direct")
        last, before = self.messages[-1], self.messages[-2:-1]
        together = (
            before and before[0].how == "direct" and last.time - before[0].time < SWAP_SECONDS
        )
        if together and not self.grid.opensim:
            self.messages[-2:] = last, before[0]

    def show_dialog(self, source, text, labels, channel):
        rows = [labels[start : start + 3] for start in range(0, len(labels), 3)]
        buttons = [label for row in reversed(rows) for label in row]
        self.dialogs = [dialog for dialog in self.dialogs if dialog.source is not source]
        self.dialogs.append(Dialog(source, text, buttons, channel, self.region))

    def wear(self, script, **build):
        self.hud = Thing(self.region, self, script, at=None, **build)
        return self.hud

    def click(self, button=None, at=NO_POSITION):
        self.hud.click(button, at)

    def touch(self, thing, button=None, at=NO_POSITION):
        link = thing.buttons.index(button) + 2 if button is not None else int(bool(thing.buttons))
        thing.script.post("touch_start", 1, detected=[Touch(self.key, link, at)])
        self.grid.settle()

    def press(self, *labels):
        for wanted in labels:
            matches = (
                [label for label in self.buttons if label == wanted]
                or [label for label in self.buttons if label.lower() == wanted.lower()]
                or [label for label in self.buttons if wanted.lower() in label.lower()]
            )
            assert len(matches) == 1, (
                f"{self} cannot press {wanted!r} among {self.buttons}. Chat: {self.chat[-3:]}"
            )
            self._reply(matches[0])

    def answer(self, text):
        assert self.dialog, f"{self} has no text box. Chat: {self.chat[-3:]}"
        assert self.dialog.is_text_box, f"{self} has buttons, not a text box: {self.buttons}"
        self._reply(text[:250].encode()[:254].decode(errors="ignore"))

    def ignore(self):
        self.dialogs.pop()

    def type(self, channel, text):
        check_size("Typed chat", text, 1023 if channel >= 0 else 254)
        self._last_typed = self.grid.now, channel, text
        self.region.say(self, channel, text)
        self.grid.settle()

    def move(self, x, y, z=25):
        self.position = (x, y, z)

    def teleport(self, region):
        change = CHANGED_TELEPORT | (CHANGED_REGION if region is not self.region else 0)
        del self.region.avatars[self.key]
        self.region, region.avatars[self.key] = region, self
        for thing in self._attachments():
            thing.in_flight.clear()
            thing.script.post("changed", change)
        typed_at, *line = self._last_typed
        if (
            self.grid.opensim
            and change & CHANGED_REGION
            and self.grid.now - typed_at < ECHO_SECONDS
        ):
            region.say(self, *line)
        self.grid.settle()

    def leave(self):
        for thing in self._attachments():
            thing.detach()
        del self.region.avatars[self.key]
        self.region = None

    def _attachments(self):
        return [thing for thing in self.grid.things if thing.worn and thing.owner is self]

    def _reply(self, text):
        dialog = self.dialogs.pop()
        # The answer goes to the simulator that asked, where a HUD that has moved on is not.
        if dialog.region is self.region:
            self.region.say(self, dialog.channel, text, also_heard_by=dialog.source)
        self.grid.settle()
