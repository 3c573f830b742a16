"""Dice are handed to the engine, so that tests can script them and players can check them."""

import hmac
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

MAX_DICE = 100
MAX_SIDES = 1000
# How many numbers SHA-256 can give.
_DIGESTS = 2**256


def keyed_hash(key: bytes, message: bytes) -> bytes:
    """HMAC-SHA256. `hmac.digest` would hand the GIL to another thread for every die."""
    keyed = _keyed(key).copy()
    keyed.update(message)
    return keyed.digest()


@lru_cache(maxsize=1024)
def _keyed(key: bytes) -> hmac.HMAC:
    """Taking in a key costs more than a short message, and a day's dice all have the same."""
    return hmac.new(key, digestmod="sha256")


class Roll(Struct, omit_defaults=True):
    """Like dice thrown together. `total` is the faces, less any dropped, plus the bonus."""

    by: str
    sides: int
    dice: list[int]
    bonus: int
    total: int
    # How many dice the action had thrown before these, which a checker needs to recompute them.
    index: int
    dropped: list[int] = []


class Dice(ABC):
    """The dice of one action."""

    thrown = 0

    @abstractmethod
    def face(self, index: int, sides: int) -> int:
        """The face, from 1 to `sides`, of the action's die number `index`."""

    def roll(self, by: str, count: int, sides: int, bonus: int = 0) -> Roll:
        first = self.thrown
        self.thrown += count
        faces = [self.face(index, sides) for index in range(first, self.thrown)]
        return Roll(by, sides, faces, bonus, sum(faces) + bonus, first)


class SeededDice(Dice):
    """Faces that nobody can foresee without the seed, and anybody can recompute with it."""

    def __init__(self, seed: bytes, avatar: str, request_id: str, action_count: int) -> None:
        self._seed = seed
        self._prefix = f"{avatar}:{request_id}:{action_count}"

    def face(self, index: int, sides: int) -> int:
        # Numbers past the last whole multiple of `sides` would favour the low faces.
        fair_limit = _DIGESTS - _DIGESTS % sides
        attempt = 0
        while True:
            message = f"{self._prefix}:{index}:{attempt}".encode()
            number = int.from_bytes(keyed_hash(self._seed, message))
            if number < fair_limit:
                return number % sides + 1
            attempt += 1


class RecordedDice(Dice):
    """The faces of logged rolls, thrown again in order. Raises LookupError if they do not fit."""

    def __init__(self, rolls: Sequence[Roll]) -> None:
        self.thrown = rolls[0].index if rolls else 0
        self._faces = {
            (index, roll.sides): face
            for roll in rolls
            for index, face in enumerate(roll.dice, roll.index)
            if 1 <= face <= roll.sides
        }

    def face(self, index: int, sides: int) -> int:
        return self._faces[index, sides]
