"""What a new version of a rulebook would do to the sheets that exist."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import msgspec
from msgspec import Struct

from engine.phrases import count, listing
from engine.rulebook import editing, sheets
from engine.rulebook.model import Rulebook
from engine.rulebook.state import BookSheet
from engine.state import Character
from service import catalogue, giving_way
from service.play.action import Action
from service.referee import Referee
from service.store import directory, layout, roster
from service.store.codec import decode
from service.store.transaction import Transaction

_MOST_EFFECTS = 60
_MOST_NAMED = 3
_BATCH = 100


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


def settle_renames(referee: Referee, realm: str, name: str, staff: str) -> None:
    """Store what the version in force has renamed, before another takes its place.

    A sheet follows a `was` only when it is read, and the next version may no longer have that
    line. Whoever had not played in between would lose the value.
    """
    tx = referee.open(realm)
    book, collection = catalogue.rulebook(tx, name), layout.characters(name)

    def follow(character: Character[BookSheet]) -> bool:
        before = msgspec.json.encode(character)
        for sheet in _sheets_of(character):
            sheets.follow_renames(book, sheet)
        return msgspec.json.encode(character) != before

    def work(action: Action, batch: Sequence[str]) -> None:
        action.tx.prefetch(collection, batch)
        for key in batch:
            if character := action.tx.get(collection, key, Character[BookSheet]):
                follow(character)

    stored = dict(roster.documents(tx, collection))
    behind = [key for key, raw in stored.items() if follow(decode(raw, Character[BookSheet]))]
    for batch in giving_way.paced(roster.batches(behind, _BATCH)):
        referee.run(realm, partial(work, batch=batch), staff)


def _sheets_of(character: Character[BookSheet]) -> list[BookSheet]:
    return [character.sheet, *(other.sheet for other in character.others)]


def _effect(tx: Transaction, what: str, keys: list[str]) -> Effect:
    first = directory.avatars(tx, list(dict.fromkeys(keys))[:_MOST_NAMED])
    return Effect(what, len(keys), sorted(avatar.username or avatar.key for avatar in first))
