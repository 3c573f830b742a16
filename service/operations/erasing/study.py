"""Reading a realm to find all that names one avatar. Nothing here changes it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

import msgspec

from engine.state import Avatar
from service import catalogue
from service.operations.erasing import factions, labels, leftovers
from service.operations.erasing.labels import Label
from service.operations.erasing.redaction import NAME, Redaction
from service.store import held, layout, log, roster
from service.store.codec import decode
from service.store.transaction import Transaction
from service.text import is_key

FIGHTS = (layout.FIGHTS, layout.ARCHIVE)

# Decides whether a label stays as it is.
Keeps = Callable[[Label], bool]
AS_GUESSED: Keeps = attrgetter("kept")


class Study(NamedTuple):
    redaction: Redaction
    labels: list[Label]
    # The numbers of the log entries that may need rewriting.
    entries: list[str]
    # Sentences on where else the name will stay.
    stays: list[str]


def study_of(tx: Transaction, avatar: Avatar, keeps: Keeps = AS_GUESSED) -> Study:
    redaction = _learn_names(tx, avatar)
    found = {each.id: each for each in _labels(tx, redaction)}
    decided = [each._replace(kept=each.optional and keeps(each)) for each in found.values()]
    # A faction may be called just what they are. It can stay, but the name elsewhere cannot.
    kept = {each.text for each in decided if each.kept and each.becomes != NAME}
    redaction.keep(kept)
    decided = [labels.following_kept(redaction, each, kept) for each in decided]
    for collection in FIGHTS:
        for _, raw in fights_naming(tx, collection, redaction):
            redaction.learn_scene(msgspec.json.decode(raw))
    entries, staff = [], set()
    for number, raw in roster.documents(tx, layout.ENTRIES):
        if redaction.concerns(raw):
            entries.append(number)
            redaction.bystanders.update(filter(is_key, log.filed_under(raw)))
            if b'"staff":"' in raw and (entry := log.parse_entry(raw)).avatar != avatar.key:
                staff.add(entry.staff or "")
    return Study(redaction, decided, entries, leftovers.notes(tx, redaction, staff))


def fights_naming(
    tx: Transaction, collection: str, redaction: Redaction
) -> Iterator[tuple[str, bytes]]:
    for fight_id, raw in roster.documents(tx, collection):
        if fight_id in redaction.fights or redaction.is_named_in(raw):
            yield fight_id, raw


def _learn_names(tx: Transaction, avatar: Avatar) -> Redaction:
    redaction, key = Redaction(avatar), avatar.key.encode()
    # Everyone with a part in a fight got its mail, even if they never became a fighter.
    took_part: dict[str, set[str]] = defaultdict(set)
    for _, raw in roster.documents(tx, layout.ENTRIES):
        subjects = set(log.filed_under(raw))
        people = set(filter(is_key, subjects))
        for fight_id in subjects - people:
            took_part[fight_id] |= people
        if b'"kind":"settings"' in raw:
            # It may take someone off the staff or GM list, whose mail still holds players' pages.
            redaction.others |= people
        if key in raw:
            redaction.learn_entry(log.parse_entry(raw), people)
    for collection in FIGHTS:
        for fight_id, raw in roster.documents(tx, collection):
            if key in raw or fight_id in redaction.fights:
                redaction.learn_fight(msgspec.json.decode(raw))
    redaction.others.update(*(took_part[fight_id] for fight_id in redaction.fights))
    everyone = roster.documents(tx, layout.AVATARS)
    redaction.finish_learning(decode(raw, Avatar) for _, raw in everyone)
    return redaction


def _labels(tx: Transaction, redaction: Redaction) -> Iterator[Label]:
    for collection in FIGHTS:
        for _, raw in fights_naming(tx, collection, redaction):
            yield from labels.of_fight(redaction, msgspec.json.decode(raw))
    for system in held.systems(tx, catalogue.systems(tx)):
        yield from labels.of_factions(redaction, factions.names(tx, system))
    yield from labels.of_npcs(redaction, (npc.name for npc in tx.realm.npcs))
