"""What a new version of a rulebook would do to the sheets that exist."""

from collections import defaultdict

import msgspec
from msgspec import Struct

from engine.phrases import count, listing
from engine.rulebook import editing
from engine.rulebook.model import Rulebook
from engine.rulebook.state import BookSheet
from engine.state import Character
from service import catalogue
from service.store import directory, layout, roster
from service.store.codec import decode
from service.store.transaction import Transaction

_MOST_EFFECTS = 60
_MOST_NAMED = 3


class Effect(Struct):
    what: str
    sheets: int
    # The usernames of the first few.
    such_as: list[str]

    def in_words(self) -> str:
        whose = listing(self.such_as)
        if self.sheets > len(self.such_as):
            whose = f"such as {whose}" if whose else ""
        return f"On {count(self.sheets, 'sheet')}{f' ({whose})' * bool(whose)}: {self.what}"


def effects(tx: Transaction, name: str, new: Rulebook) -> list[Effect]:
    """The commonest first."""
    old = catalogue.rulebook(tx, name)
    # Many sheets are alike, and working one out is far dearer than reading it.
    notes_of: dict[bytes, list[str]] = {}
    owners: dict[str, list[str]] = defaultdict(list)
    for raw in dict(roster.documents(tx, layout.characters(name))).values():
        character = decode(raw, Character[BookSheet])
        for sheet in _sheets_of(character):
            likeness = msgspec.json.encode(sheet)
            if likeness not in notes_of:
                notes_of[likeness] = editing.upgrade_notes(old, new, sheet, tx.now)
            for note in notes_of[likeness]:
                owners[note].append(character.avatar)
    ranked = sorted(owners.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    found = [_effect(tx, note, keys) for note, keys in ranked[:_MOST_EFFECTS]]
    if rest := ranked[_MOST_EFFECTS:]:
        keys = list({key: None for _, keys in rest for key in keys})
        found.append(_effect(tx, f"{count(len(rest), 'rarer change')} besides.", keys))
    return found


def _sheets_of(character: Character[BookSheet]) -> list[BookSheet]:
    return [character.sheet, *(other.sheet for other in character.others)]


def _effect(tx: Transaction, what: str, keys: list[str]) -> Effect:
    first = directory.avatars(tx, list(dict.fromkeys(keys))[:_MOST_NAMED])
    return Effect(what, len(keys), sorted(avatar.username or avatar.key for avatar in first))
