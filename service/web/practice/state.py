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
    # The command that opens it again, if that does nothing else.
    opened_by: str = ""
    # The number of the log's newest entry when it was opened. After another, it may be stale.
    moment: str = ""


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
    # Whether the realm's name is a hash of the table's id. In older tables it is the id itself.
    hides_id: bool = False
    # The real realm whose rules the table copied, if any.
    rules_of: str = ""
    # Whether the chat is a sample fight that nobody has added to.
    sample: bool = False
