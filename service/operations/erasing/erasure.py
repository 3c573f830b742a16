"""Erasing an avatar on request.

It takes many commits. The avatar is shut out first and deleted last, so one that was cut short
can simply be asked for again.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from engine import cast, pacing
from engine.refusal import NotFound
from engine.state import Avatar
from service import catalogue
from service.operations import characters, expected, npcs, pairing
from service.operations.backups.taking_back import referee_of_copy
from service.operations.erasing import factions, labels, unloaded
from service.operations.erasing.labels import Label
from service.operations.erasing.redaction import Redaction
from service.operations.erasing.study import (
    AS_GUESSED,
    FIGHTS,
    Keeps,
    Study,
    fights_naming,
    study_of,
)
from service.operations.fights import FIGHT_ID
from service.operations.lookup import find_avatar
from service.play.action import Action
from service.referee import Referee, TooBusy
from service.store import directory, held, layout, pairings, replaced, roster
from service.store import erase as records
from service.store.codec import encode
from service.store.transaction import Transaction

_BATCH = 100
_ATTEMPTS = 3

Run = Callable[[Callable[[Action], Any]], Any]


class _Restored(Exception):
    """A restore has brought back what was erased so far, so the erasure must start again."""


def erase(
    referee: Referee, realm: str, staff: str, who: str, keeps: Keeps = AS_GUESSED
) -> dict[str, Any]:
    """Erase them from the realm, and from the copy of it that the last restore kept."""
    tx = referee.open(realm)
    copy = _copy_of(referee, tx)
    key = _identify(tx, copy.open(realm) if copy else None, who)
    for _ in range(_ATTEMPTS):
        with suppress(_Restored):
            return {"erased": key, **_erase_everywhere(referee, realm, staff, key, keeps)}
    raise TooBusy


def _copy_of(referee: Referee, tx: Transaction) -> Referee | None:
    last = replaced.last_restore(tx)
    return referee_of_copy(referee, last) if last else None


def _erase_everywhere(
    referee: Referee, realm: str, staff: str, key: str, keeps: Keeps
) -> dict[str, Any]:
    tx = referee.open(realm)
    copy = _copy_of(referee, tx)
    # A file that awaits a restore cannot be edited, and may name them.
    replaced.drop_upload(tx)
    done: dict[str, Any] = {"log_entries": 0, "notes": []}
    # The copy goes first, so that taking the restore back meanwhile cannot bring them back.
    places = [copy, referee] if copy else [referee]
    keys = _keys_of([place.open(realm) for place in places], key)
    for place in places:
        found = place.open(realm)
        run = _until_restored(place, found, staff)
        for avatar in directory.avatars(found, keys):
            done = _erase_from(place, realm, run, avatar, keeps)
    # A restore leaves pairings alone, so theirs can outlast the rest of them.
    _until_restored(referee, tx, staff)(partial(_unpair, keys=keys))
    return done


def _until_restored(referee: Referee, tx: Transaction, staff: str) -> Run:
    """Runs each step, unless a restore has replaced the realm that `tx` saw."""

    def step(work: Callable[[Action], Any], action: Action) -> Any:
        if action.realm.epoch != tx.realm.epoch:
            raise _Restored
        return work(action)

    return lambda work: referee.run(tx.realm.name, partial(step, work), staff)


def _unpair(action: Action, keys: list[str]) -> None:
    for key in keys:
        pairings.forget(action.tx, key)


def _keys_of(places: list[Transaction], key: str) -> list[str]:
    """They may have a stand-in key on one side of a restore, and their real one on the other."""
    keys = {key}
    for avatar in (each for tx in places for each in directory.avatars(tx, [key])):
        stand_in = expected.stand_in_key(avatar.username)
        keys |= {stand_in, avatar.waited_as} - {""}
        if key == stand_in:
            arrived = (directory.with_username(tx, avatar.username) for tx in places)
            keys.update(each.key for found in arrived for each in found)
    return sorted(keys)


def _identify(tx: Transaction, copy: Transaction | None, who: str) -> str:
    """The avatar's key. A restore may have left them in the copy alone, or only paired."""
    try:
        return find_avatar(tx, who, by_character=False).key
    except NotFound:
        if copy:
            with suppress(NotFound):
                return find_avatar(copy, who, by_character=False).key
        if paired := pairing.paired_key(tx, who):
            return paired
        raise


def _erase_from(
    referee: Referee, realm: str, run: Run, avatar: Avatar, keeps: Keeps
) -> dict[str, Any]:
    """Says how many log entries no longer name them, and what else was renamed or left."""
    run(partial(_withdraw, key=avatar.key))
    run(partial(_delete_characters, key=avatar.key))

    tx = referee.open(realm)
    study = study_of(tx, avatar, keeps)
    notes = [*map(labels.outcome, study.labels), *study.stays]
    redacted = _redact(run, tx, study)
    if avatar.waited_as:
        stand_in = msgspec.structs.replace(avatar, key=avatar.waited_as)
        redacted += _redact(run, tx, study_of(tx, stand_in, keeps))
    run(partial(_delete_avatar, key=avatar.key))
    return {"log_entries": redacted, "notes": notes}


def _redact(run: Run, tx: Transaction, study: Study) -> int:
    redaction, entries, key = study.redaction, study.entries, study.redaction.key
    # Undo records go first, so that no undo can bring the avatar back meanwhile.
    _drop_undo_records(run, tx, redaction)
    _rewrite_boxes(run, tx, redaction)
    redact_entry = partial(records.rewritten_entry, key=key, change=redaction.entry)
    redacted = _rewrite(run, layout.ENTRIES, entries, redact_entry)
    for collection in FIGHTS:
        fights = [fight_id for fight_id, _ in fights_naming(tx, collection, redaction)]
        _rewrite(run, collection, fights, redaction.fight)
    run(partial(_rename_ready_made, redaction=redaction))
    run(partial(_rename_publisher, redaction=redaction))
    for label in study.labels:
        if label.kind == "faction" and not label.kept:
            run(partial(_rename_faction, label=label))
            # An undo record names a ledger in lower case, which hides a short name.
            undone = _holding(tx, layout.UNDO, encode(label.text.casefold()).decode())
            _rewrite(run, layout.UNDO, undone, lambda _: b"")
    for sheets in map(layout.characters, _systems(tx)):
        named = [who for who, raw in roster.documents(tx, sheets) if redaction.is_named_in(raw)]
        _rewrite(run, sheets, named, redaction.character)
    strike_off = partial(unloaded.ledger_without, key)
    for ledgers in map(layout.ledgers, _unloaded(tx)):
        _rewrite(run, ledgers, _holding(tx, ledgers, key), strike_off)
    for ledgers in map(layout.ledgers, _systems(tx)):
        _rewrite(run, ledgers, _holding(tx, ledgers, key), redaction.rekeyed)
    # Others may have played on in the avatar's fights meanwhile, making new undo records of them.
    _drop_undo_records(run, tx, redaction)
    return redacted


def _drop_undo_records(run: Run, tx: Transaction, redaction: Redaction) -> None:
    """A scene that they handed over no longer holds their key, but may hold their name."""
    theirs = [
        field
        for field, raw in roster.documents(tx, layout.UNDO)
        if redaction.is_named_in(raw) or redaction.fights & {*FIGHT_ID.findall(raw.decode())}
    ]
    _rewrite(run, layout.UNDO, theirs, lambda _: b"")


def _rename_ready_made(action: Action, redaction: Redaction) -> None:
    """An NPC that was called after them keeps its numbers, since the likeness may be chance."""
    for position, npc in enumerate(action.realm.npcs):
        if (name := redaction.typed_text(npc.name)) != npc.name:
            action.tx.edit_realm().npcs[position].name = npcs.free_name(action, npc.system, name)


def _rename_publisher(action: Action, redaction: Redaction) -> None:
    for name, shelved in action.realm.rulebooks.items():
        for position, version in enumerate(shelved.versions):
            if (by := redaction.unrelated_text(version.by)) != version.by:
                versions = action.tx.edit_realm().rulebooks[name].versions
                versions[position] = msgspec.structs.replace(version, by=by)


def _rename_faction(action: Action, label: Label) -> None:
    for system in _systems(action.tx):
        factions.rename(action.tx, system, label.text, label.becomes)


def _systems(tx: Transaction) -> list[str]:
    return held.systems(tx, catalogue.systems(tx))


def _unloaded(tx: Transaction) -> list[str]:
    loaded = catalogue.systems(tx)
    return [name for name in held.systems(tx) if name not in loaded]


def _withdraw(action: Action, key: str) -> None:
    action.undoable = False
    if avatar := action.tx.get(layout.AVATARS, key, Avatar):
        avatar.banned = True
        for system in characters.systems_of(action, avatar):
            table = action.table_of(system, key)
            if table.fight:
                pacing.remove(table, key)
            for member in cast.everyone(table.character(key)):
                with cast.visiting(table, key, member.number):
                    system.ruleset.on_erase(table, key)
        for name in _unloaded(action.tx):
            unloaded.end_fight(action.tx, name, key)


def _delete_characters(action: Action, key: str) -> None:
    for system in _systems(action.tx):
        action.tx.put(layout.characters(system), key, None)


def _holding(tx: Transaction, collection: str, text: str) -> list[str]:
    """The fields whose documents hold this text."""
    return [field for field, raw in roster.documents(tx, collection) if text.encode() in raw]


def _rewrite(run: Run, collection: str, fields: list[str], change: Callable[[bytes], bytes]) -> int:
    def work(action: Action, batch: Sequence[str]) -> int:
        action.tx.prefetch(collection, batch)
        return sum(records.rewrite(action.tx, collection, field, change) for field in batch)

    return sum(run(partial(work, batch=batch)) for batch in roster.batches(fields, _BATCH))


def _rewrite_boxes(run: Run, tx: Transaction, redaction: Redaction) -> None:
    realm = tx.realm
    # A bystander may share a name with them, so there only names that nobody shares are erased.
    readers = dict.fromkeys(redaction.bystanders, redaction.typed_text)
    readers |= dict.fromkeys([*redaction.others, *realm.staff, *realm.gms], redaction.mail)
    boxes = {
        layout.mailbox(realm.epoch, system, key): scrub
        for system in _systems(tx)
        for key, scrub in readers.items()
    }
    for region in directory.regions(tx):
        boxes[layout.newsbox(realm.epoch, region.name)] = redaction.mail

    def work(action: Action, batch: Sequence[str]) -> None:
        for box in batch:
            records.rewrite_box(action.tx, box, boxes[box])

    for batch in roster.batches(list(boxes), _BATCH):
        run(partial(work, batch=batch))


def _delete_avatar(action: Action, key: str) -> None:
    tx, realm = action.tx, action.tx.edit_realm()
    if avatar := tx.get(layout.AVATARS, key, Avatar):
        directory.reindex(tx, avatar, None)
        tx.put(layout.AVATARS, key, None)
        if avatar.waited_as:
            records.drop_traces(tx, avatar.waited_as, _systems(tx), [""])
        realm.first_count = max(realm.first_count, avatar.actions)
    pairings.forget(tx, key)
    realm.staff = [other for other in realm.staff if other != key]
    realm.gms = [other for other in realm.gms if other != key]
    records.drop_traces(tx, key, _systems(tx), [region.name for region in directory.regions(tx)])
    action.note("erase", "Staff erased an avatar's data.")
