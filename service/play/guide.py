"""How a newcomer is shown round a system at the practice table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Guide:
    about: str = ""
    # In these texts, `{0}` and `{1}` are the first two players.
    hint: str = ""
    # A sample fight: sheets to set and commands to send, by seat.
    sheets: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    opening: tuple[tuple[int, str], ...] = ()
    # Then, over and over, the first of these that some player may make.
    moves: tuple[tuple[int, str], ...] = ()
    closing: tuple[tuple[int, str], ...] = ()
