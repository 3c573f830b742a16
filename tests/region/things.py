"""Objects, worn or rezzed."""

import copy
from collections import deque
from typing import NamedTuple

from lummao import Key

from tests.region import memory
from tests.region.grid import NULL_KEY
from tests.region.library import CHANGED_TEXTURE
from tests.region.network import FAULTS
from tests.region.runtime import Script

CHANGED_INVENTORY, CHANGED_OWNER = 1, 128
TEXTURE_PLYWOOD = "89556747-24cb-43ed-920b-47caed15465f"
NO_POSITION = (-1, -1)
ATTACH_HUD_BOTTOM = 37


class Touch(NamedTuple):
    avatar: str
    link: int
    # Across the texture and up it, from 0 to 1.
    at: tuple


class Thing:
    """An object with one script in its root prim. `buttons` are its other prims' descriptions."""

    def __init__(
        self,
        region,
        owner,
        script,
        *,
        at,
        scope=None,
        realm="main",
        buttons=(),
        name="Object",
        panel=False,
        mono=True,
        picture=None,
        creator=None,
        point=ATTACH_HUD_BOTTOM,
    ):
        self.grid, self.owner, self.name = region.grid, owner, name
        self.worn = at is None
        self._place = (region, at)
        self.key = self.grid.new_key()
        self.buttons = list(buttons)
        self.description = self.hover = ""
        self.colour, self.size = (1, 1, 1), (0.5, 0.5, 0.5)
        self.textures = [picture or TEXTURE_PLYWOOD, *[TEXTURE_PLYWOOD] * 5]
        self.pictures = []  # the textures in its contents
        self.full_perm, self.group = True, NULL_KEY
        self.creator, self.point = creator or region.landlord, point
        self.objects = {}  # the objects in its contents, by name
        self.data = {}  # its linkset data
        self.locked_data = {}  # the protected part: a value and a password for each name
        self.requests = []
        self.faults = deque()
        self.in_flight = set()
        self._new_owner = False
        is_file = script.endswith(".lsl")
        source = region.network.fetch_script(script, realm, scope, panel) if is_file else script
        self.script = Script(
            self, source, mono=mono, most_memory=memory.BUDGET if is_file else memory.MEMORY
        )
        self.grid.things.append(self)
        self.grid.settle()

    @property
    def region(self):
        return self.owner.region if self.worn else self._place[0]

    @property
    def position(self):
        return self.owner.position if self.worn else self._place[1]

    def click(self, button=None, at=NO_POSITION):
        self.owner.touch(self, button, at)

    def drop_picture(self, picture, face=None):
        """On one face, or with none into its contents."""
        if face is None:
            self.pictures.append(picture)
        else:
            self.textures[face] = picture
        self.script.post("changed", CHANGED_INVENTORY if face is None else CHANGED_TEXTURE)
        self.grid.settle()

    def put_in(self, container):
        """Taken into inventory, and from there dropped into another object."""
        self.detach()
        container.objects[self.name] = self
        container.script.post("changed", CHANGED_INVENTORY)
        self.grid.settle()

    def copy_for(self, avatar):
        """A no-modify copy with its script's state and its linkset data, which `avatar` wears."""
        twin = copy.copy(self)
        twin.data, twin.locked_data = dict(self.data), dict(self.locked_data)
        twin.requests, twin.faults, twin.in_flight, twin.worn = [], deque(), set(), True
        twin.script = Script(twin, self.script.source, most_memory=self.script.most_memory)
        twin.script.roll_back(self.script.saved())
        self.grid.things.append(twin)
        twin.give(avatar)
        return twin

    def deed(self, group):
        self.owner, self.group = group, group.key
        self.script.post("changed", CHANGED_OWNER)
        self.grid.settle()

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
        """As HUDs are handed out: no-modify."""
        self.detach()
        self.owner, self._new_owner, self.full_perm = avatar, True, False
        if self.worn:
            avatar.hud = self
        self.attach()
