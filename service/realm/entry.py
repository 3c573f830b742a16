"""A log entry: the events of one action, sealed by its receipt."""

from typing import Any

import msgspec

from engine.dice import keyed_hash
from engine.state import Document, Event
from service.text import clip

RECEIPT_LENGTH = 10
MAX_LINE_BYTES = 1000
# Marks a line that leaves out some events, for want of room.
LEFT_OUT = "(There is more on the receipt's page.)"
# Crockford's Base32, which leaves out the letters that are mistaken for digits.
ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOK_ALIKES = str.maketrans("OIL", "011")
_AROUND_A_CODE = " \t\r\n#()[]<>‹›«».,;:!?'\"“”‘’`*"
_canonical = msgspec.json.Encoder(order="sorted")


class Entry(Document):
    time: int
    system: str | None
    fight: str | None
    region: str
    # With the day's seed, these three decide the dice. The avatar is "server" if no HUD acted.
    avatar: str
    request: str
    count: int
    events: list[Event]
    # What chat showed, less the receipt. Empty if every event is secret.
    line: str
    # Which staff member did it, if it was done with staff power.
    staff: str | None = None
    # Its place among the entries of one commit, which keeps their receipts apart.
    part: int = 0
    receipt: str = ""
    undone: bool = False
    # Someone was erased from it, or it is in a copy of its realm, so its receipt does not match.
    redacted: bool = False
    # The fight's round once the action was done.
    round: int = 0
    # By avatar, the number of the character that it concerns, where that is not their first.
    characters: dict[str, int] = {}
    # Kept out of the news when it happened, as a quiet scene is. The feed leaves it out too.
    quiet: bool = False

    def sealed(self) -> dict[str, Any]:
        """The public part, which the receipt vouches for. Its shape must never change."""
        return {
            "avatar": self.avatar,
            "request": self.request,
            "count": self.count,
            "part": self.part,
            "time": self.time,
            "line": self.line,
            "events": [
                {
                    "kind": event.kind,
                    "actor": event.actor,
                    "target": event.target,
                    "text": event.text,
                    "facts": event.facts,
                    "rolls": event.rolls,
                }
                for event in self.events
                if event.audience is None
            ],
        }

    def is_batch(self) -> bool:
        """Whether it lists many characters, with nothing in common but a reset or an import."""
        return self.system is None and self.events[0].kind in ("reset", "imported")

    def event_receipt(self, position: int) -> str:
        """An action's first event has its receipt; the others add `-2`, `-3` and so on."""
        return f"{self.receipt}-{position + 1}" if position else self.receipt


def receipt_for(seed: bytes, sealed: dict[str, Any]) -> str:
    """The first 50 bits of an HMAC of the sealed part, as compact JSON with sorted keys."""
    digest = keyed_hash(seed, _canonical.encode(sealed))
    number = int.from_bytes(digest[:7]) >> 6
    return "".join([ALPHABET[number >> shift & 31] for shift in range(45, -1, -5)])


def read_receipt(text: str) -> str | None:
    """A receipt as it is stored, from however it was typed; None if it cannot be one."""
    code = text.strip(_AROUND_A_CODE).upper().translate(_LOOK_ALIKES).partition("-")[0]
    return code if len(code) == RECEIPT_LENGTH and set(code) <= set(ALPHABET) else None


def with_receipt(text: str, receipt: str) -> str:
    """However long the text, the receipt survives."""
    return f"{clip(text, MAX_LINE_BYTES - len(receipt) - 2)} #{receipt}"
