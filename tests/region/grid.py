"""Virtual time, shared by every region and by the service."""

import contextlib
import heapq
import itertools
import random
import uuid
from collections import deque

NULL_KEY = str(uuid.UUID(int=0))
LONGEST_SETTLE = 8


class LimitBroken(AssertionError):
    """A script did something that the platform refuses, cuts or punishes."""


def check_size(what, text, most, least=0):
    size = len(text.encode())
    if not least <= size <= most:
        raise LimitBroken(f"{what} takes {least} to {most} bytes, not {size}: {text!r}")


class Window:
    """Counts happenings in a sliding stretch of time."""

    def __init__(self, what, most, seconds):
        self.what, self.most, self.seconds = what, most, seconds
        self.times = deque()
        self.peak = 0

    def count(self, now):
        self.times.append(now)
        while self.times[0] <= now - self.seconds:
            self.times.popleft()
        self.peak = max(self.peak, len(self.times))
        if self.peak > self.most:
            raise LimitBroken(f"More than {self.most} {self.what} in {self.seconds} s")


class Grid:
    def __init__(self, clock, *, opensim=False, has_hmac=None):
        """OpenSimulator is its release 0.9.3.0, or with `has_hmac` its development version."""
        self.clock = clock
        self.opensim = opensim
        self.has_hmac = not opensim if has_hmac is None else has_hmac
        self.shard = "OpenSim" if opensim else "Production"
        self.things = []
        self.random = random.Random(7)
        self._agenda = []
        self._order = itertools.count()
        self._frozen = False

    @property
    def now(self):
        return self.clock.now

    def new_key(self):
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def later(self, seconds, action):
        heapq.heappush(self._agenda, (self.now + seconds, next(self._order), action))

    def wait(self, seconds):
        end = self.now + seconds
        while self._agenda and self._agenda[0][0] <= end:
            self._step()
        self._advance_to(end)

    def settle(self):
        end = self.now + LONGEST_SETTLE
        while not self._frozen and any(thing.script.busy for thing in self.things):
            if not self._agenda or self._agenda[0][0] > end:
                return
            self._step()

    @contextlib.contextmanager
    def at_once(self):
        was_frozen, self._frozen = self._frozen, True
        try:
            yield
        finally:
            self._frozen = was_frozen

    def _step(self):
        moment, _, action = heapq.heappop(self._agenda)
        self._advance_to(moment)
        action()

    def _advance_to(self, moment):
        if moment > self.now:
            self.clock.advance(moment - self.now)
