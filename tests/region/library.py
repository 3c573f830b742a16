"""The library calls that touch the world. lummao supplies the string and list ones."""

import base64
import hmac
import itertools
import re
import types
from dataclasses import dataclass
from urllib.parse import quote

from lummao import Key, Vector

from tests.region import memory
from tests.region.grid import NULL_KEY, LimitBroken, Window, check_size

PRIM_SIZE, PRIM_TEXTURE, PRIM_COLOR, PRIM_DESC = 7, 17, 18, 28
LINK_THIS = -4
CHANGED_TEXTURE = 16
OBJECT_POS, OBJECT_GROUP, OBJECT_CREATOR, OBJECT_ATTACHED_POINT = 3, 7, 8, 19
ALL_SIDES = -1
INVENTORY_TEXTURE, INVENTORY_OBJECT = 0, 6
AGENT_LIST_REGION = 4
RESERVED_LABELS = {"!!llTextBox!!", "Client_Side_Mute", "Client_Side_Ignore"}


class ScriptReset(Exception):
    pass


@dataclass
class Listen:
    channel: int
    name: str
    speaker: str
    text: str
    active: bool = True

    def matches(self, channel, name, speaker, text):
        return (
            self.active
            and self.channel == channel
            and self.name in ("", name)
            and self.speaker in ("", NULL_KEY, speaker)
            and self.text in ("", text)
        )


def hex_dump(text):
    """What OpenSimulator keeps of a name or description outside ASCII that a viewer has set."""
    data = (text.encode() + b"\0")[:16]
    shown = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in data)
    return f"{data.hex(' ').upper():47} {shown}"


@types.coroutine
def sleep(seconds):
    yield seconds


class Library:
    def __init__(self, script):
        self.script, self.thing, self.grid = script, script.thing, script.grid
        self._handles = itertools.count(1)
        self._recent_chat = Window("lines", float("inf"), 1)

    @property
    def region(self):
        return self.thing.region

    # The script itself

    def llResetScript(self):
        raise ScriptReset

    def llSetTimerEvent(self, seconds):
        self.script.set_timer(seconds)

    def llGetUnixTime(self):
        return int(self.grid.now)

    def llGetTime(self):
        return self.grid.now - self.script.time_reset

    def llResetTime(self):
        self.script.time_reset = self.grid.now

    async def llSleep(self, seconds):
        await sleep(seconds)

    def llGetMemoryLimit(self):
        return memory.MEMORY if self.script.mono else memory.LSO_MEMORY

    def llGetUsedMemory(self):
        return self.script.measure()

    def llGetFreeMemory(self):
        return memory.MEMORY - max(self.script.measure(), self.script.peak_memory)

    def llGenerateKey(self):
        return Key(self.grid.new_key())

    def llRequestPermissions(self, avatar, permissions):
        if not self.thing.worn or avatar != self.thing.owner.key:
            raise LimitBroken("Only a wearer grants permissions without being asked")
        self.script.post("run_time_permissions", permissions)

    def llTakeControls(self, controls, accept, pass_on):
        if not pass_on:
            raise LimitBroken("The wearer would lose the use of these controls")
        self.script.holds_controls = True

    # The web

    def llHMAC(self, key, message, algorithm):
        self.script.measure(message)
        digest = hmac.digest(key.encode(), message.encode(), algorithm)
        return digest.hex() if self.grid.opensim else base64.b64encode(digest).decode()

    def llEscapeURL(self, text):
        escaped = quote(text, safe="")
        for mark in "" if self.grid.opensim else "-_.~":
            escaped = escaped.replace(mark, f"%{ord(mark):02X}")
        return escaped

    async def llHTTPRequest(self, url, options, body):
        self.script.measure(options)
        request = self.region.network.request(self.thing, url, options, body)
        if not request:
            self.region.script_error(self.thing, f"Request to {url} disallowed by filter")
            await sleep(1)
        return Key(request)

    # The object

    def llGetOwner(self):
        return Key(self.thing.owner.key)

    def llGetKey(self):
        return Key(self.thing.key)

    def llGetScale(self):
        return Vector(tuple(self.thing.size))

    def llGetCreator(self):
        return Key(self.thing.creator.key)

    def _contents(self, kind):
        return {INVENTORY_TEXTURE: self.thing.pictures, INVENTORY_OBJECT: [*self.thing.objects]}[
            kind
        ]

    def llGetInventoryNumber(self, kind):
        return len(self._contents(kind))

    def llGetInventoryName(self, kind, index):
        return "".join(self._contents(kind)[index : index + 1])

    def llGetInventoryCreator(self, name):
        return Key(self.thing.objects[name].creator.key)

    async def llGiveInventoryList(self, avatar, folder, names):
        self.region.avatars[str(avatar)].gifts += [self.thing.objects[name] for name in names]
        await sleep(3)

    def llGetAttached(self):
        return self.thing.point if self.thing.worn else 0

    def llGetPos(self):
        return Vector(tuple(map(float, self.thing.position)))

    def llGetObjectName(self):
        return self.thing.name

    def llSetObjectName(self, name):
        check_size("An object's name", name, 63)
        if not (name.isascii() or self.grid.opensim):
            raise LimitBroken(f"Second Life would put question marks in the name {name!r}")
        self.thing.name = name

    def llGetNumberOfPrims(self):
        return 1 + len(self.thing.buttons)

    def llGetTexture(self, face):
        texture = self.thing.textures[face]
        return texture if self.thing.full_perm or texture in self.thing.pictures else NULL_KEY

    def llSetText(self, text, colour, alpha):
        check_size("Hover text", text, 254)
        self.thing.hover = text

    def llGetLinkPrimitiveParams(self, link, rules):
        assert rules == [PRIM_DESC], f"Not simulated: {rules}"
        text = self.thing.buttons[link - 2] if link > 1 else self.thing.description
        return [hex_dump(text) if self.grid.opensim and not text.isascii() else text]

    def llSetLinkPrimitiveParamsFast(self, link, rules):
        assert link == LINK_THIS, f"Not simulated: link {link}"
        while rules:
            types_given = [type(value) for value in rules[1:]]
            if rules[0] == PRIM_SIZE and types_given[:1] == [Vector]:
                self.thing.size, rules = tuple(rules[1]), rules[2:]
            elif rules[0] == PRIM_TEXTURE and types_given[:5] == [int, str, Vector, Vector, float]:
                assert rules[1] == ALL_SIDES, f"Not simulated: face {rules[1]}"
                self.thing.textures, rules = [rules[2]] * 6, rules[6:]
                self.script.post("changed", CHANGED_TEXTURE)
            elif rules[0] == PRIM_COLOR and types_given[:3] == [int, Vector, float]:
                self.thing.colour, rules = tuple(rules[2]), rules[4:]
            else:
                raise LimitBroken(f"Bad or unsimulated prim rule: {rules}")

    def llDetectedKey(self, index):
        return Key(self.script.detected[index].avatar)

    def llDetectedLinkNumber(self, index):
        return self.script.detected[index].link

    def llDetectedTouchUV(self, index):
        return Vector((*map(float, self.script.detected[index].at), 0.0))

    def llLinksetDataAvailable(self):
        used = sum(len((name + value).encode()) for name, value in self.thing.data.items())
        return (32_768 if self.grid.opensim else 131_072) - used

    def llLinksetDataWrite(self, name, value):
        if len((name + value).encode()) > self.llLinksetDataAvailable():
            raise LimitBroken("The linkset data is full")
        self.thing.data[name] = value
        return 0 if value else self.llLinksetDataDelete(name)

    def llLinksetDataWriteProtected(self, name, value, password):
        if self.thing.locked_data.get(name, ("", password))[1] != password:
            return 3
        self.thing.locked_data[name] = value, password
        if not value:
            del self.thing.locked_data[name]
        return 0

    def llLinksetDataReadProtected(self, name, password):
        value, locked_with = self.thing.locked_data.get(name, ("", password))
        return value if locked_with == password else ""

    def llLinksetDataRead(self, name):
        return self.thing.data.get(name, "")

    def llLinksetDataDelete(self, name):
        self.thing.data.pop(name, None)
        return 0

    def llLinksetDataFindKeys(self, pattern, start, count):
        return sorted(filter(re.compile(pattern).search, self.thing.data))[start : start + count]

    # The surroundings

    def llGetEnv(self, name):
        channel = "OpenSim" if self.grid.opensim else "Second Life Server"
        return {"sim_channel": channel, "chat_range": f"{self.region.chat_range:f}"}.get(name, "")

    def llGetRegionName(self):
        return self.region.name

    def llGetAgentList(self, scope, options):
        assert scope == AGENT_LIST_REGION, f"Not simulated: scope {scope}"
        keys = list(self.region.avatars)
        self.grid.random.shuffle(keys)
        # The real list has no order either, and may hold a null key.
        agents = [Key(key) for key in [*keys, NULL_KEY][:100]]
        self.script.measure(agents)
        return agents

    def llGetObjectDetails(self, key, wanted):
        if (key, wanted) == (self.thing.key, [OBJECT_GROUP]):
            return [Key(self.thing.group)]
        avatar = self.region.avatars.get(str(key))
        if wanted == [OBJECT_POS]:
            return [Vector(tuple(map(float, avatar.position)))] if avatar else []
        thing = self._thing(key)
        details = {
            OBJECT_CREATOR: Key(thing.creator.key if thing else NULL_KEY),
            OBJECT_ATTACHED_POINT: thing.point if thing and thing.worn else 0,
        }
        return [details[each] for each in wanted] if thing or avatar else []

    def _thing(self, key):
        return next((thing for thing in self.region.things if thing.key == key), None)

    def llKey2Name(self, key):
        found = self.region.avatars.get(str(key)) or self._thing(key)
        return found.name if found else ""

    def llGetAgentSize(self, key):
        return Vector((0.45, 0.6, 1.9) if str(key) in self.region.avatars else (0.0, 0.0, 0.0))

    def llGetOwnerKey(self, key):
        return Key(next((t.owner.key for t in self.region.things if t.key == key), key))

    def llGetDisplayName(self, key):
        avatar = self.region.avatars.get(str(key))
        if avatar is None:
            return ""
        return avatar.name if self.grid.opensim else avatar.display_name

    # Chat

    def llListen(self, channel, name, speaker, text):
        if len(self.script.listens) >= 64:
            raise LimitBroken("Too many listens")
        handle = next(self._handles)
        self.script.listens[handle] = Listen(channel, name, str(speaker), text)
        return handle

    def llListenRemove(self, handle):
        self.script.listens.pop(handle, None)

    def llListenControl(self, handle, active):
        if handle in self.script.listens:
            self.script.listens[handle].active = bool(active)

    def llOwnerSay(self, text):
        self._check_chat(text)
        if self.thing.owner.region is self.region:
            self.thing.owner.see(self.thing, text, "owner")

    async def llSay(self, channel, text):
        self._check_chat(text)
        self.region.say(self.thing, channel, text)
        await self._slow_down(channel)

    async def llRegionSayTo(self, target, channel, text):
        self._check_chat(text)
        self.region.say_to(self.thing, str(target), channel, text)
        await self._slow_down(channel)

    async def llInstantMessage(self, key, text):
        self._check_chat(text)
        self.region.avatars[str(key)].see(self.thing, text, "instant")
        await sleep(2)

    async def llDialog(self, avatar, text, buttons, channel):
        if len(buttons) > 12:
            raise LimitBroken(f"A dialog takes 12 buttons, not {len(buttons)}")
        for label in buttons:
            if type(label) is not str or label in RESERVED_LABELS:
                raise LimitBroken(f"{label!r} cannot be a button")
            check_size("A button", label, 23 if self.grid.opensim else 24, least=1)
        self._open_dialog(avatar, text, buttons or ["OK"], channel)
        await sleep(1)

    async def llTextBox(self, avatar, text, channel):
        self._open_dialog(avatar, text, [], channel)
        await sleep(1)

    def _open_dialog(self, key, text, labels, channel):
        check_size("A dialog's text", text, 511, least=1)
        self.script.measure()
        if avatar := self.region.avatars.get(str(key)):
            avatar.show_dialog(self.thing, text, labels, channel)

    def _check_chat(self, text):
        check_size("A chat message", text, 1023 if self.grid.opensim else 1024, least=1)

    async def _slow_down(self, channel):
        if self.grid.opensim and channel == 0:
            self._recent_chat.count(self.grid.now)
            if len(self._recent_chat.times) >= 11:
                await sleep(2)
