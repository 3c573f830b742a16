"""What RPCSS remembers: sheets, fights, and each faction's posts."""

from msgspec import Struct

from engine.rpcss.roles import FOUNDLING
from engine.rpcss.rules import RpcssRules
from engine.state import Document, Sheet
from engine.table import Table


class Defeat(Struct):
    """A defeat whose winner has yet to wound or spare."""

    by: str
    until: int
    # The fight may be over before the choice, so its rule changes are copied here.
    rules: str


class RpcssSheet(Sheet):
    role: str = FOUNDLING
    faction: str | None = None
    healer: bool = False
    promotable: bool = True
    needs_treatment: bool = False
    # When the next HP began to return. None at full health, and while recovery has to wait.
    healing_since: int | None = None
    seconds_per_hp: int = 0
    # The slowest pace of any wound since they were last whole.
    wound_pace: int = 0
    # Struck by an opening blow, and has not clicked since.
    ambushed: bool = False
    defeat: Defeat | None = None
    # Whom this character has beaten, and until when they may choose. The loser's sheet decides.
    offers: dict[str, int] = {}


class RpcssState(Struct):
    # By fighter, who last hit them; or until someone has, who first attacked them.
    yields_to: dict[str, str] = {}


class Line(Struct):
    head: str | None = None
    # Next in line first.
    agents: list[str] = []


class Faction(Document):
    name: str = ""
    # By track. A track with nobody in it is left out.
    lines: dict[str, Line] = {}


RpcssTable = Table[RpcssSheet, RpcssRules, RpcssState]
