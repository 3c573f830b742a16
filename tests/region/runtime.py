"""Runs one script: its event queue, timer, sleeps and memory."""

import functools
import inspect
import re
from collections import deque
from dataclasses import dataclass

import lummao
from lummao import Key, Vector

from tests.region.grid import LimitBroken, Window
from tests.region.library import Library, ScriptReset

MISSING_IN_OPENSIM = (
    "HTTP_EXTENDED_ERROR",
    "HTTP_ACCEPT",
    "HTTP_USER_AGENT",
    "HTTP_BODY_TRUNCATED",
)
MEMORY = 65_536
EVENT_QUEUE = 64
FRAME = 1 / 45

# lummao does not know llHMAC, so it is declared here and replaced on the instance.
_PRELUDE = 'string llHMAC(string a, string b, string c) { return ""; }\n'
_KEY = re.compile(r'(?<=^string KEY = ")[\w-]+(?=";$)', re.MULTILINE)


@dataclass(frozen=True)
class Compiled:
    script_class: type
    code_bytes: int


@functools.lru_cache(maxsize=16)
def compiled(source):
    namespace = {}
    exec(lummao.convert_script(_PRELUDE + source), namespace)
    code_bytes = 4450 + _code_bytes(lummao.convert_script_to_ir(_PRELUDE + source))
    return Compiled(namespace["Script"], code_bytes)


def _code_bytes(node):
    """An estimate: 6 bytes for each stack operation, and 2 for each character of a literal."""
    if isinstance(node, list):
        return sum(map(_code_bytes, node))
    if not isinstance(node, dict):
        return 0
    if "op" in node:
        return 6 + (2 * len(node["value"]) if isinstance(node.get("value"), str) else 0)
    return _code_bytes(list(node.values()))


def _value_bytes(value):
    if isinstance(value, list):
        return 64 + sum(map(_value_bytes, value))
    if isinstance(value, Key):
        return 102
    if isinstance(value, str):
        return 18 + 2 * len(value)
    return 24 if isinstance(value, Vector) else 16


class Script:
    def __init__(self, thing, source):
        self.thing, self.grid = thing, thing.grid
        if self.grid.opensim and (names := [n for n in MISSING_IN_OPENSIM if n in source]):
            raise LimitBroken(f"OpenSimulator cannot compile {names}")
        # Each test has new keys. Setting ours on the instance lets them share one compilation.
        self._key = _KEY.search(source)
        self.compiled = compiled(_KEY.sub("", source))
        self._events_run = 0
        self.server_errors = Window("server errors to one script", 4, 60)
        self.peak_memory = 0
        self.dropped_events = 0
        self.running = True
        self._stepping = False
        self.reset()

    def reset(self):
        self.instance = self.compiled.script_class()
        if self._key:
            self.instance.KEY = self._key[0]
        library = Library(self)
        for name in dir(Library):
            if name.startswith("ll"):
                self.instance.builtin_funcs[name] = getattr(library, name)
        self.instance.llHMAC = self.instance.builtin_funcs["llHMAC"]
        self.listens = {}
        self.detected = []
        self.holds_controls = False
        self._events = deque()
        self._handler = None
        self.set_timer(0)
        self.post("state_entry")

    @property
    def busy(self):
        """A worn script with a timer has work in hand; a rezzed one may always have a timer."""
        ticking = self.interval and self.thing.worn
        return self.running and bool(self._stepping or self.thing.in_flight or ticking)

    def post(self, event, *arguments, detected=()):
        if not self.running:
            return
        if len(self._events) >= EVENT_QUEUE:
            self.dropped_events += 1
            return
        self._events.append((event, arguments, detected))
        self._wake()

    def hear(self, channel, name, speaker, text):
        for listen in self.listens.values():
            if listen.matches(channel, name, speaker, text):
                self.post("listen", channel, name, Key(speaker), text)

    def set_timer(self, interval):
        self.interval = interval
        self._timer = timer = object()

        def tick():
            if self._timer is timer and self.running:
                if not any(event[0] == "timer" for event in self._events):
                    self.post("timer")
                self.grid.later(max(interval, FRAME), tick)

        if interval > 0:
            self.grid.later(max(interval, FRAME), tick)

    def suspend(self):
        self.running = False

    def resume(self):
        self.running = True
        self.set_timer(self.interval)
        self._wake()

    def measure(self, *temporaries):
        """Adds up the code, the globals, and the locals of every call in progress."""
        values = [getattr(self.instance, name) for name in type(self.instance).__annotations__]
        frame = inspect.currentframe()
        while frame:
            if frame.f_code.co_filename == "<string>":
                values += [value for name, value in frame.f_locals.items() if name != "self"]
            frame = frame.f_back
        shared = {
            id(value): value for value in (*values, *temporaries) if isinstance(value, str | list)
        }
        used = self.compiled.code_bytes + 20 * len(values) + sum(map(_value_bytes, shared.values()))
        self.peak_memory = max(self.peak_memory, used)
        if used > MEMORY:
            raise LimitBroken(f"Stack-heap collision: about {used} bytes in {self.thing.name}")

    def _wake(self):
        if not self._stepping:
            self._stepping = True
            self.grid.later(FRAME, self._step)

    def _step(self):
        """Runs one event, or the rest of one that slept."""
        pause = FRAME
        if self.running and self._handler is None and self._events:
            event, arguments, self.detected = self._events.popleft()
            handler = getattr(self.instance, f"edefault{event}", None)
            self._handler = handler(*arguments) if handler else None
        if self.running and self._handler:
            try:
                pause = self._handler.send(None)
            except StopIteration:
                self._handler = None
                # The calls that hold the most measure as they go; this catches slow growth.
                self._events_run += 1
                if self._events_run % 25 == 0:
                    self.measure()
            except ScriptReset:
                self.reset()
        self._stepping = self.running and bool(self._handler or self._events)
        if self._stepping:
            self.grid.later(pause, self._step)
