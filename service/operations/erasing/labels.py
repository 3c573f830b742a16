"""Scene titles, factions and ready-made NPCs whose names hold the name of someone to be erased.

They belong to other people, and the likeness may be chance: the mission Red Dawn is hardly about a
player called Dawn. So each has a best guess, which staff can see and overrule.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from service.operations.erasing.redaction import NAME, Redaction

Kind = Literal["scene title", "faction", "ready-made NPC"]

_OWNS = re.compile(rf"{NAME}['’]s\b")
# A title that speaks of a person, even with every word capitalised: Hunting Dawn, Dawn Must Die.
_SPEAKS_OF = re.compile(
    r"\b(?:\w+ing|for|of|to|from|with|against|and|vs|versus|about"
    r"|rescue|save|free|find|hunt|get|kill|capture|escort|defend|protect|avenge)"
    rf" {NAME}\b|\b{NAME} (?:is|was|has|must|will|and|vs|versus)\b",
    re.IGNORECASE,
)


class Label(NamedTuple):
    kind: Kind
    text: str
    becomes: str
    # Whether it stays as it is.
    kept: bool
    # One with their username or full name cannot stay.
    optional: bool

    @property
    def id(self) -> str:
        return f"{self.kind}: {self.text}"


def of_fight(redaction: Redaction, fight: dict[str, Any]) -> Iterator[Label]:
    title = fight.get("title", "")
    if (becomes := redaction.scrub_for(fight["id"])(title)) != title:
        optional = becomes != NAME and not redaction.surely_names(title)
        by_chance = _may_be_chance(title, becomes) and _is_in_longer_name(becomes)
        kept = optional and by_chance and fight["judge"] != redaction.key
        yield Label("scene title", title, becomes, kept, optional)


def of_factions(redaction: Redaction, names: Iterable[str]) -> Iterator[Label]:
    for name in names:
        if (becomes := redaction.typed_text(name)) != name:
            optional = not redaction.surely_names(name)
            kept = optional and _may_be_chance(name, becomes)
            yield Label("faction", name, becomes, kept, optional)


def of_npcs(redaction: Redaction, names: Iterable[str]) -> Iterator[Label]:
    for name in names:
        if (becomes := redaction.typed_text(name)) != name:
            optional = becomes != NAME and not redaction.surely_names(name)
            yield Label("ready-made NPC", name, becomes, False, optional)


def following_kept(redaction: Redaction, label: Label, kept: set[str]) -> Label:
    """A title or an NPC that is called after a label that stays, such as a faction, stays too."""
    if label.kept or label.kind == "faction" or not any(text in label.text for text in kept):
        return label
    becomes = redaction.text(label.text)
    return label._replace(kept=True) if becomes == label.text else label._replace(becomes=becomes)


def outcome(label: Label) -> str:
    """What happened to it, in a sentence that repeats no erased name."""
    if label.kept:
        return f"The {label.kind} “{label.text}” was left alone, as it may not mean them."
    numbered = ", with a number if that was taken" * (label.kind != "scene title")
    return f"A {label.kind} was changed to “{label.becomes}”{numbered}."


def _may_be_chance(text: str, becomes: str) -> bool:
    """A name of one word may be. One of several words is not, nor is `Dawn's`."""
    return len(text.split()) == len(becomes.split()) and not _OWNS.search(becomes)


def _is_in_longer_name(becomes: str) -> bool:
    """As in `Red Dawn` or `Dawn Patrol`, but not `The hunt for Dawn`."""
    words = ["", *becomes.split(), ""]
    return not _SPEAKS_OF.search(becomes) and all(
        words[at - 1][:1].isupper() or words[at + 1][:1].isupper()
        for at, word in enumerate(words)
        if NAME in word
    )
