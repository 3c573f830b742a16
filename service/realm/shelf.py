"""What a realm remembers of each rulebook. The texts are large, and are stored apart from it."""

import hashlib

from msgspec import Struct

MOST_RULEBOOKS = 100
# Besides any that a fight under way still plays.
KEPT_VERSIONS = 20
_COLOURS = ("#1f7a6d", "#a8541b", "#5b4bb0", "#a02a63", "#2f6fb3", "#6b7a1f", "#8a6d3b")


class Version(Struct, frozen=True):
    number: int
    # Names the stored text, so that a worker may keep what it has compiled for ever.
    digest: str
    title: str
    published: int
    by: str


class Shelved(Struct):
    channel: int
    # Oldest first. The last is the one in force.
    versions: list[Version]
    retired: bool = False

    @property
    def current(self) -> Version:
        return self.versions[-1]

    def version(self, number: int) -> Version | None:
        return next((each for each in self.versions if each.number == number), None)


def colour_of(channel: int) -> str:
    """For a rulebook's HUD, so that a realm's first few look different from one another."""
    return _COLOURS[channel % len(_COLOURS)]


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
