"""What a practice table remembers. It is stored in its own throw-away realm, and goes with it."""

from typing import Literal

from msgspec import Struct

from engine.state import Document


class Dialog(Struct):
    text: str
    # Labels and commands, in rows from the top.
    rows: list[list[tuple[str, str]]] = []
    # For a text box, the command that its answer completes.
    asks: str = ""


class Seat(Struct):
    """An avatar, and what its HUD shows."""

    key: str
    name: str
    username: str
    staff: bool = False
    seen: str = ""
    hover: str = ""
    dialog: Dialog | None = None


class Line(Struct):
    kind: Literal["say", "tell", "deny", "announce"]
    # Whose HUD it came from. The announcer has no seat.
    seat: int | None
    text: str
    number: int = 0


class PracticeState(Document):
    system: str
    seats: list[Seat] = []
    chat: list[Line] = []
    news_seen: str = ""
    commands: int = 0
    # The latest clicks that are in the chat already, so that a form sent twice shows once.
    clicks: list[str] = []
