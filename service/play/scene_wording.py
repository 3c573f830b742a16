"""The words for what happens in any system's scenes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine import scenes
from engine.phrases import listing
from engine.state import Event, Mark
from engine.table import AnyTable

if TYPE_CHECKING:
    from service.play.system import AnySystem

PRACTICE = "This scene is practice: nothing in it outlasts it."


def word(system: AnySystem, table: AnyTable, event: Event) -> str | None:
    """None for an event that is not about a scene."""
    fight, facts, terms = table.fight, event.facts, table.ruleset.terms
    actor, target = table.name(event.actor), table.name(event.target)
    match event.kind:
        case "scene":
            title = f": “{facts['title']}”" if facts["title"] else ""
            kind = (
                "a practice scene, where nobody dies for good" if facts["practice"] else "a scene"
            )
            join = system.typed(f"join {table.avatar(event.actor or '').username}")
            return f"{actor} opens {kind}{title}. To take part, click your dice, or type: {join}"
        case "join" if fight and fight.phase == "gathering":
            joiner = scenes.standing(table, event.actor or "")
            side = f" on {target}'s side" if event.target else ""
            alone = " on a side of their own" if joiner.side != scenes.PLAYERS else ""
            return f"{actor} ({system.summary(table, joiner.id)}) joins the scene{side or alone}."
        case "leave":
            return f"{actor} leaves the scene."
        case "end" if facts["reason"] == "judge":
            return f"{actor} ends the scene."
        case "side":
            side = f"{target}'s side" if event.target else "a side of their own"
            return f"{actor} is now on {side}."
        case "quiet" if facts["quiet"]:
            return f"{actor} keeps this scene out of the news."
        case "quiet":
            return f"{actor} lets this scene make news."
        case "npc":
            return f"{actor} adds {listing(map(table.name, facts['npcs']))}."
        case "edit_npc":
            return f"{actor} changes {target}'s sheet."
        case "npc_values":
            sheet = system.npc_summary(table, event.target or "")
            return f"{'Each' if facts['several'] else target}: {sheet}."
        case "heal" | "harm" if _follows_its_like(table, event):
            verb = "gains" if event.kind == "heal" else "loses"
            return f"{target} {verb} {facts['amount']}: {facts['hp']}/{facts['max_hp']}."
        case "heal" | "harm":
            left = f"{target} {facts['hp']}/{facts['max_hp']}"
            return f"{actor}, as {terms.gm}, {event.kind}s {target} by {facts['amount']}. {left}."
        case "gm_effect" if _follows_its_like(table, event):
            return f"{target} {'gets' if facts['on'] else 'loses'} “{facts['effect']}” too."
        case "gm_effect":
            return f"{actor}, as {terms.gm}, {_effect(event, target)}."
        case "offer_scene":
            return f"{actor} asks {target} to take over the {terms.scene}."
        case "scene_declined":
            return f"{actor} will not take over {target}'s {terms.scene}."
        case "handover" if facts["by_staff"]:
            return f"Staff hand {actor}'s {terms.scene} to {target}, who is its {terms.gm} now."
        case "handover":
            return f"{target} takes over from {actor} as {terms.gm}."
        case "practice":
            return (
                f"Its {terms.gm} is not on the list, so the {terms.scene} is practice from now on: "
                "nothing in it outlasts it."
            )
    return None


def _follows_its_like(table: AnyTable, event: Event) -> bool:
    """One ruling on several fighters is told in full only for the first."""
    return next((each for each in table.events if each.kind == event.kind), event) is not event


def _effect(event: Event, target: str) -> str:
    facts = event.facts
    if not facts["on"]:
        return f"takes the effect “{facts['effect']}” off {target}"
    given = f"gives {target} the effect “{facts['effect']}”"
    if facts["bonus"]:
        return f"{given}: {facts['bonus']:+d} to their rolls"
    return f"{given}, which changes no roll" if facts["mark"] else given


def notes(system: AnySystem, table: AnyTable) -> list[str]:
    """One line on the table's scene, if it is one."""
    fight = table.fight
    if fight is None or fight.judge is None or fight.phase == "over":
        return []
    parts = [
        f"“{fight.title}”" if fight.title else "",
        f"{table.ruleset.terms.run} by {table.name(fight.judge)}",
        "practice" if fight.practice else system.scenes.stakes,
        "quiet" if fight.quiet else "",
        *system.scenes.notes(table),
    ]
    return [f"Scene: {', '.join(filter(None, parts))}."]


def marks(table: AnyTable) -> list[str]:
    """A line for each fighter who has effects of the GM's own."""
    fight = table.fight
    standing = fight.standing() if fight and fight.phase != "over" else []
    return [
        f"Effects on {table.name(fighter.id)}: {', '.join(map(_mark, fighter.marks))}."
        for fighter in standing
        if fighter.marks
    ]


def _mark(mark: Mark) -> str:
    return f"“{mark.name}” {mark.bonus:+d}" if mark.bonus else f"“{mark.name}”"
