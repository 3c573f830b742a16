"""Runs one script: its event queue, timer, sleeps and memory."""

import copy
import functools
import inspect
import re
from collections import deque
from dataclasses import dataclass

import lummao
from lummao import Key
from lummao.lslexecutils import lslfuncs

from tests.region import memory
from tests.region.grid import LimitBroken, Window
from tests.region.library import Library, ScriptReset

MISSING_IN_OPENSIM = (
    "HTTP_EXTENDED_ERROR",
    "HTTP_ACCEPT",
    "HTTP_USER_AGENT",
    "HTTP_BODY_TRUNCATED",
)
# These run after every other event that waits, in Second Life.
LAST_IN_LINE = ("touch_start", "changed")
EVENT_QUEUE = 64
FRAME = 1 / 45
# Memory is measured whenever one of these, or a +, makes a large value.
_BUILDERS = (
    *("llDeleteSubList", "llDeleteSubString", "llDumpList2String", "llEscapeURL", "llListSort"),
    *(
        "llList2List",
        "llParseString2List",
        "llParseStringKeepNulls",
        "llSHA256String",
        "llStringToBase64",
    ),
)
_running = []
# Marks a script's own calls. Python's default, "<string>", also names a parallel test's start-up.
_SCRIPT_FILE = "<lsl>"

# lummao does not know llHMAC, so it is declared here and replaced on the instance.
_PRELUDE = 'string llHMAC(string a, string b, string c) { return ""; }\n'
_KEYS = re.compile(r'^string (KEY|gSecret) = "([\w-]+)";$', re.MULTILINE)


@dataclass(frozen=True)
class Compiled:
    script_class: type
    code_bytes: int


@functools.lru_cache(maxsize=16)
def compiled(source):
    namespace = {}
    exec(compile(lummao.convert_script(_PRELUDE + source), _SCRIPT_FILE, "exec"), namespace)
    for name in ("radd", "typecast"):
        namespace[name] = _measuring(namespace[name])
    program = lummao.convert_script_to_ir(_PRELUDE + source)
    del program["functions"][0]
    return Compiled(namespace["Script"], memory.code_bytes(program))


def _is_large(value):
    return isinstance(value, str | list) and len(value) > (400 if isinstance(value, str) else 20)


def _measuring(builder):
    def build(*arguments):
        result = builder(*arguments)
        if _running and (_is_large(result) or _is_large(arguments[0])):
            _running[-1].measure(result, *arguments)
        return result

    return build


class Script:
    def __init__(self, thing, source, *, mono=True, most_memory=memory.MEMORY):
        self.thing, self.grid = thing, thing.grid
        self.source, self.mono, self.most_memory = source, mono, most_memory
        missing = MISSING_IN_OPENSIM + (() if self.grid.has_hmac else ("llHMAC",))
        if self.grid.opensim and (names := [name for name in missing if name in source]):
            raise LimitBroken(f"OpenSimulator cannot compile {names}")
        # Each test has new keys. Setting ours on the instance lets them share one compilation.
        self._keys = dict(_KEYS.findall(source))
        self.compiled = compiled(_KEYS.sub(r'string \1 = "";', source))
        self._events_run = 0
        self.server_errors = Window("server errors to one script", 4, 60)
        self.peak_memory = 0
        self.dropped_events = 0
        self.running = True
        self._stepping = False
        self.reset()

    def reset(self):
        self.instance = self.compiled.script_class()
        vars(self.instance).update(self._keys)
        library = Library(self)
        for name in dir(Library):
            if name.startswith("ll"):
                self.instance.builtin_funcs[name] = getattr(library, name)
        for name in _BUILDERS:
            self.instance.builtin_funcs[name] = _measuring(getattr(lslfuncs, name))
        self.instance.llHMAC = self.instance.builtin_funcs["llHMAC"]
        self.listens = {}
        self.detected = []
        self.time_reset = self.grid.now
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
        if event == "touch_start" and not self.grid.opensim and self._merge_touch(detected):
            return
        if len(self._events) >= EVENT_QUEUE:
            self.dropped_events += 1
            return
        self._events.append((event, arguments, detected))
        self._wake()

    def _merge_touch(self, detected):
        """Touches that wait become one event, which has each avatar's last touch."""
        for at, (event, _, earlier) in enumerate(self._events):
            if event == "touch_start":
                merged = list({touch.avatar: touch for touch in [*earlier, *detected]}.values())
                self._events[at] = (event, (len(merged),), merged)
                return True
        return False

    def _next_event(self):
        waits = () if self.grid.opensim else LAST_IN_LINE
        event = next((each for each in self._events if each[0] not in waits), self._events[0])
        self._events.remove(event)
        return event

    def saved(self):
        """The state that a simulator keeps on disk."""
        names = type(self.instance).__annotations__
        variables = {name: getattr(self.instance, name) for name in names}
        return copy.deepcopy((variables, self.listens, self.interval))

    def roll_back(self, saved):
        variables, self.listens, self.interval = copy.deepcopy(saved)
        vars(self.instance).update(variables)
        self._events.clear()
        self._handler = None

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
            if frame.f_code.co_filename == _SCRIPT_FILE:
                values += [value for name, value in frame.f_locals.items() if name != "self"]
            frame = frame.f_back
        used = self.compiled.code_bytes + memory.data_bytes(values, temporaries)
        self.peak_memory = max(self.peak_memory, used)
        if used > self.most_memory:
            problem = "Stack-heap collision" if used > memory.MEMORY else "Over its memory budget"
            raise LimitBroken(f"{problem}: about {used} bytes in {self.thing.name}")
        return used

    def _wake(self):
        if not self._stepping:
            self._stepping = True
            self.grid.later(FRAME, self._step)

    def _step(self):
        """Runs one event, or the rest of one that slept."""
        pause = FRAME
        if self.running and self._handler is None and self._events:
            event, arguments, self.detected = self._next_event()
            handler = getattr(self.instance, f"edefault{event}", None)
            self._handler = handler(*arguments) if handler else None
        if self.running and self._handler:
            _running.append(self)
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
            finally:
                _running.pop()
        self._stepping = self.running and bool(self._handler or self._events)
        if self._stepping:
            self.grid.later(pause, self._step)
