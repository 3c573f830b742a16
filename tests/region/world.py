"""Regions, and the avatars and objects in them."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass

from lummao import Key

from tests.region.grid import NULL_KEY, Window, check_size
from tests.region.network import FAULTS
from tests.region.runtime import Script

CHANGED_OWNER, CHANGED_REGION, CHANGED_TELEPORT, CHANGED_REGION_START = 128, 256, 512, 1024
TEXTURE_PLYWOOD = "89556747-24cb-43ed-920b-47caed15465f"


@dataclass(frozen=True)
class Message:
    time: float
    speaker: str
    text: str
    how: str  # "local", "owner" or "direct"


@dataclass(frozen=True)
class Dialog:
    source: "Thing"
    text: str
    buttons: list  # as read on the screen, top row first
    channel: int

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
                self.avatars[target].see(speaker, text, "direct")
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
        self._lines_read = 0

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

    def show_dialog(self, source, text, labels, channel):
        rows = [labels[start : start + 3] for start in range(0, len(labels), 3)]
        buttons = [label for row in reversed(rows) for label in row]
        self.dialogs = [dialog for dialog in self.dialogs if dialog.source is not source]
        self.dialogs.append(Dialog(source, text, buttons, channel))

    def wear(self, script, **build):
        self.hud = Thing(self.region, self, script, at=None, **build)
        return self.hud

    def click(self, button=None):
        self.hud.click(button)

    def touch(self, thing, button=None):
        link = thing.buttons.index(button) + 2 if button is not None else int(bool(thing.buttons))
        thing.script.post("touch_start", 1, detected=[(self.key, link)])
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
        self.region.say(self, dialog.channel, text, also_heard_by=dialog.source)
        self.grid.settle()


class Thing:
    """An object with one script in its root prim. `buttons` are its other prims' descriptions."""

    def __init__(
        self, region, owner, script, *, at, scope=None, realm="main", buttons=(), name="Object"
    ):
        self.grid, self.owner, self.name = region.grid, owner, name
        self.worn = at is None
        self._place = (region, at)
        self.key = self.grid.new_key()
        self.buttons = list(buttons)
        self.description = self.hover = ""
        self.texture, self.colour, self.size = TEXTURE_PLYWOOD, (1, 1, 1), (0.5, 0.5, 0.5)
        self.requests = []
        self.faults = deque()
        self.in_flight = set()
        self._new_owner = False
        is_file = script.endswith(".lsl")
        source = region.network.fetch_script(script, realm, scope) if is_file else script
        self.script = Script(self, source)
        self.grid.things.append(self)
        self.grid.settle()

    @property
    def region(self):
        return self.owner.region if self.worn else self._place[0]

    @property
    def position(self):
        return self.owner.position if self.worn else self._place[1]

    def click(self, button=None):
        self.owner.touch(self, button)

    def fail(self, fault, times=1):
        assert fault in FAULTS or isinstance(fault, int | tuple), f"Faults: {list(FAULTS)}"
        self.faults.extend([fault] * times)

    def reset(self):
        self.script.reset()
        self.grid.settle()

    def stop(self):
        self.script.suspend()
        self.in_flight.clear()

    def start(self):
        self.key = self.grid.new_key()
        self.script.resume()
        self.script.post("on_rez", 0)
        if self.worn:
            self.script.post("attach", Key(self.owner.key))
        if self._new_owner:
            self.script.post("changed", CHANGED_OWNER)
        self._new_owner = False

    def detach(self):
        """Into inventory, where the script keeps its state."""
        if self.worn:
            self.script.post("attach", Key(NULL_KEY))
        self.stop()
        self.grid.things.remove(self)

    def attach(self):
        """Out of inventory, to wherever it was."""
        self.grid.things.append(self)
        self.start()
        self.grid.settle()

    delete = detach

    def give(self, avatar):
        self.detach()
        self.owner, self._new_owner = avatar, True
        if self.worn:
            avatar.hud = self
        self.attach()
