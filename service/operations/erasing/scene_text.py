"""Taking a name out of what a GM typed into a scene. The fight is plain JSON, of any system."""

import secrets
from collections.abc import Callable
from typing import Any

import msgspec

Scrub = Callable[[str], str]


def reword(fight: dict[str, Any], scrub: Scrub) -> None:
    """Scrub the text that nothing else refers to."""
    places = [(fight, "title"), *((each, "orders") for each in _factions(fight).values())]
    if question := fight.get("question"):
        places.append((question, "text"))
    for fighter in fight["fighters"]:
        places += [(fighter, "name")] * fighter["npc"]
        places += [(mark, "name") for mark in fighter.get("marks", ())]
    for place, field in places:
        if field in place:
            place[field] = scrub(place[field])


def new_labels(fight: dict[str, Any], scrub: Scrub) -> dict[str, str]:
    """What is to replace each NPC's id, and each faction's name, that was made from the name.

    A label that the fight also uses as a unit's kind stays, since the rules know it by that word.
    """
    named = [f["id"] for f in fight["fighters"] if f["npc"] and scrub(f["name"]) != f["name"]]
    labels = {npc: f"npc-{secrets.token_hex(4)}" for npc in named}
    factions = _factions(fight)
    for name in factions:
        if (new := scrub(name)) != name:
            is_taken = new in factions or new in labels.values()
            labels[name] = f"{new} {secrets.token_hex(2)}" if is_taken else new
    others = _field_names_and_kinds(fight)
    return {old: new for old, new in labels.items() if old not in others}


def relabelled(raw: bytes, labels: dict[str, str]) -> bytes:
    """A fight or a log entry, with each label changed wherever it is a whole string."""
    for old, new in labels.items():
        raw = raw.replace(msgspec.json.encode(old), msgspec.json.encode(new))
    return raw


def _factions(fight: dict[str, Any]) -> dict[str, Any]:
    factions: dict[str, Any] = fight["state"].get("factions", {})
    return factions


def _field_names_and_kinds(fight: dict[str, Any]) -> set[str]:
    units = fight["state"].get("units", {}).values()
    fields = {name for each in (fight, *fight["fighters"], *units) for name in each}
    return fields | {unit["kind"] for unit in units}
