"""Finding the text that people typed into a record, as opposed to what the service worded."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from engine.state import Event
from service.realm.entry import Entry
from service.text import is_key

# Free text on a sheet, in any system. No rule reads it, so it can be rewritten.
_ON_A_SHEET = {"bio", "weapon", "melee_weapon", "firearm_weapon"}
_FIELDS = _ON_A_SHEET | {"name", "title", "orders", "faction"}
# These events repeat what staff typed without quotation marks.
_UNQUOTED = {"announcement", "ban", "ready_npc"}
_QUOTED = re.compile("“.*”")


def in_document(document: Any) -> Iterator[str]:
    """In the plain JSON of a fight, a character or an undo record."""
    if isinstance(document, list):
        for inner in document:
            yield from in_document(inner)
    elif isinstance(document, dict):
        for field, inner in document.items():
            if field in _FIELDS and isinstance(inner, str):
                yield inner
            elif field == "factions" and isinstance(inner, dict | list):
                yield from (name for name in inner if isinstance(name, str))
            yield from in_document(inner)


def in_entry(entry: Entry) -> Iterator[str]:
    for event in entry.events:
        yield from [event.text] if event.kind in _UNQUOTED else _QUOTED.findall(event.text)
        yield from in_document(event.facts)
        if event.kind == "edit" and _FIELDS & event.facts.get("before", {}).keys():
            yield event.facts["changes"]


def npcs_in(event: Event) -> set[str]:
    """Their ids, which were made from their typed names."""
    named = (event.actor, event.target, *event.facts.get("npcs", ()))
    return {who for who in named if who and not is_key(who)}


def reword_sheet(sheet: dict[str, Any], scrub: Callable[[str], str]) -> None:
    for field in _ON_A_SHEET & sheet.keys():
        sheet[field] = scrub(sheet[field])
    if vehicle := sheet.get("vehicle"):
        vehicle["name"] = scrub(vehicle["name"])
