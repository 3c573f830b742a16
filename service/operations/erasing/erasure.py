"""Erasing an avatar on request.

It takes many commits. The avatar is shut out first and deleted last, so one that was cut short
can simply be asked for again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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
from service.operations.erasing import unloaded
from service.operations.erasing.redaction import Redaction
from service.operations.fights import FIGHT_ID
from service.operations.lookup import find_avatar
from service.play.action import Action
from service.referee import Referee
from service.store import directory, held, layout, log, pairings, replaced, roster
from service.store import erase as records
from service.store.codec import decode
from service.store.transaction import Transaction
from service.text import is_key

_BATCH = 100
_FIGHTS = (layout.FIGHTS, layout.ARCHIVE)

Run = Callable[[Callable[[Action], Any]], Any]


def erase(referee: Referee, realm: str, staff: str, who: str) -> dict[str, Any]:
    """Erase them from the realm, and from the copy of it that the last restore kept."""
    tx = referee.open(realm)
    last = replaced.last_restore(tx)
    copy = referee_of_copy(referee, last) if last else None
    key = _identify(tx, copy.open(realm) if copy else None, who)
    # A file that awaits a restore cannot be edited, and may name them.
    replaced.drop_upload(tx)
    redacted = 0
    # The copy goes first, so that taking the restore back meanwhile cannot bring them back.
    places = [copy, referee] if copy else [referee]
    keys = _keys_of([place.open(realm) for place in places], key)
    for place in places:
        for avatar in directory.avatars(place.open(realm), keys):
            redacted = _erase_from(place, realm, staff, avatar)
    # A restore leaves pairings alone, so theirs can outlast the rest of them.
    referee.run(realm, partial(_unpair, keys=keys), staff)
    return {"erased": key, "log_entries": redacted}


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


def _erase_from(referee: Referee, realm: str, staff: str, avatar: Avatar) -> int:
    """Returns how many log entries no longer name them."""
    run: Run = partial(referee.run, realm, staff=staff)
    run(partial(_withdraw, key=avatar.key))
    run(partial(_delete_characters, key=avatar.key))

    tx = referee.open(realm)
    redacted = _redact(run, tx, avatar)
    if avatar.waited_as:
        redacted += _redact(run, tx, msgspec.structs.replace(avatar, key=avatar.waited_as))
    run(partial(_delete_avatar, key=avatar.key))
    return redacted


def _redact(run: Run, tx: Transaction, avatar: Avatar) -> int:
    redaction = _study(tx, avatar)
    key = avatar.key
    entries = []
    for number, raw in roster.documents(tx, layout.ENTRIES):
        if redaction.concerns(raw):
            entries.append(number)
            redaction.bystanders.update(filter(is_key, log.filed_under(raw)))
    # Undo records go first, so that no undo can bring the avatar back meanwhile.
    _drop_undo_records(run, tx, redaction)
    _rewrite_boxes(run, tx, redaction)
    redact_entry = partial(records.rewritten_entry, key=avatar.key, change=redaction.entry)
    redacted = _rewrite(run, layout.ENTRIES, entries, redact_entry)
    for collection in _FIGHTS:
        fights = [fight_id for fight_id, _ in _fights_naming(tx, collection, redaction)]
        _rewrite(run, collection, fights, redaction.fight)
    run(partial(_rename_ready_made, redaction=redaction))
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


def _fights_naming(
    tx: Transaction, collection: str, redaction: Redaction
) -> Iterator[tuple[str, bytes]]:
    for fight_id, raw in roster.documents(tx, collection):
        if fight_id in redaction.fights or redaction.is_named_in(raw):
            yield fight_id, raw


def _rename_ready_made(action: Action, redaction: Redaction) -> None:
    """An NPC that was called after them keeps its numbers, since the likeness may be chance."""
    for position, npc in enumerate(action.realm.npcs):
        if (name := redaction.typed_text(npc.name)) != npc.name:
            action.tx.edit_realm().npcs[position].name = npcs.free_name(action, npc.system, name)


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


def _holding(tx: Transaction, collection: str, key: str) -> list[str]:
    """The fields whose documents hold this key."""
    return [field for field, raw in roster.documents(tx, collection) if key.encode() in raw]


def _study(tx: Transaction, avatar: Avatar) -> Redaction:
    redaction, key = Redaction(avatar), avatar.key.encode()
    # Everyone with a part in a fight got its mail, even if they never became a fighter.
    took_part: dict[str, set[str]] = defaultdict(set)
    for _, raw in roster.documents(tx, layout.ENTRIES):
        subjects = set(log.filed_under(raw))
        people = set(filter(is_key, subjects))
        for fight_id in subjects - people:
            took_part[fight_id] |= people
        if key in raw:
            redaction.learn_entry(log.parse_entry(raw), people)
    for collection in _FIGHTS:
        for fight_id, raw in roster.documents(tx, collection):
            if key in raw or fight_id in redaction.fights:
                redaction.learn_fight(msgspec.json.decode(raw))
    redaction.others.update(*(took_part[fight_id] for fight_id in redaction.fights))
    everyone = roster.documents(tx, layout.AVATARS)
    redaction.finish_learning(decode(raw, Avatar) for _, raw in everyone)
    for collection in _FIGHTS:
        for _, raw in _fights_naming(tx, collection, redaction):
            redaction.learn_scene(msgspec.json.decode(raw))
    return redaction


def _rewrite(run: Run, collection: str, fields: list[str], change: Callable[[bytes], bytes]) -> int:
    def work(action: Action, batch: Sequence[str]) -> int:
        action.tx.prefetch(collection, batch)
        return sum(records.rewrite(action.tx, collection, field, change) for field in batch)

    return sum(run(partial(work, batch=batch)) for batch in roster.batches(fields, _BATCH))


def _rewrite_boxes(run: Run, tx: Transaction, redaction: Redaction) -> None:
    realm = tx.realm
    # A bystander may share a name with them, so there only names that nobody shares are erased.
    readers = dict.fromkeys(redaction.bystanders, redaction.typed_text)
    readers |= dict.fromkeys([*redaction.others, *realm.staff], redaction.mail)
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
