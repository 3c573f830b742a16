"""A ready-made NPC. The list is part of the realm, so a GM's menu needs no further read."""

from typing import Annotated

from msgspec import Meta, Struct

from engine.npcs import MAX_NAME

MAX_NPCS = 200
MAX_NPC_BYTES = 2000

# A restore checks a file against these types, and a line break would start a HUD directive.
_Line = Annotated[str, Meta(max_length=200, pattern="\\A[^\x00-\x1f\x85\u2028\u2029]*\\Z")]
_Value = bool | int | _Line | Annotated[list[_Line], Meta(max_length=100)] | None


class ReadyNpc(Struct):
    system: _Line
    name: Annotated[str, Meta(max_length=MAX_NAME, pattern="\\A[^\x00-\x1f\x85\u2028\u2029|]+\\Z")]
    # Where its sheet differs from a newcomer's.
    values: Annotated[dict[_Line, _Value], Meta(max_length=200)] = {}


ReadyNpcs = Annotated[list[ReadyNpc], Meta(max_length=MAX_NPCS)]
