"""Resetting everyone in a region or a system."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from engine.phrases import count
from engine.state import Avatar
from service import giving_way
from service.operations import characters, preview
from service.operations.lookup import find_region, find_system
from service.operations.rosters import roster
from service.play.action import Action
from service.play.system import AnySystem
from service.referee import Referee
from service.store import layout
from service.store.codec import encode
from service.store.roster import batches
from service.store.transaction import Transaction

# Characters per commit, and so per log entry. A commit is retried if one of them acts meanwhile.
_BATCH = 50

Member = tuple[Avatar, AnySystem]


def reset_many(
    referee: Referee, realm: str, staff: str, *, region: str = "", system: str = ""
) -> dict[str, Any]:
    """Reset each character that matches. One that a reset would not change is skipped."""
    tx = referee.open(realm)
    region = find_region(tx, region).name if region else ""
    title = find_system(system, tx).title if system else ""
    matched = list(roster.members(tx, roster.Filter(region=region, system=system)))
    due = [member for member in matched if _needs_reset(tx, *member)]
    done: list[Member] = []
    for batch in giving_way.paced(batches(due, _BATCH)):
        done += referee.run(realm, partial(_reset_batch, members=batch), staff)

    whom = " ".join(filter(None, ["every", title, "character", region and f"in {region}"]))

    def conclude(action: Action) -> None:
        text = f"Staff have reset {whom}."
        action.note("mass_reset", f"{text} That changed {count(len(done), 'sheet')}.")
        for name in {a.region for a, s in done if action.world(s).common.announce.reset} - {""}:
            action.announce(name, text)

    referee.run(realm, conclude, staff)
    counts = {"matched": len(matched), "reset": len(done)}
    giving_way.free(matched, due, done)
    tx.forget_reads()
    return counts


def _needs_reset(tx: Transaction, avatar: Avatar, system: AnySystem) -> bool:
    scratch = tx.again()
    table = preview.table(scratch, system)
    character = table.character(avatar.key)
    if character.fight or character.forfeit_to:
        return True
    before = encode(character)
    system.ruleset.reset(table, character)
    return encode(character) != before or scratch.has_changes()


def _reset_batch(action: Action, members: Sequence[Member]) -> list[Member]:
    """Reset those who still need it, and return them. Other staff may have got there first."""
    action.quiet = True
    # An undo of one entry would put back the whole batch.
    action.undoable = len(members) == 1
    keys = [avatar.key for avatar, _ in members]
    action.tx.prefetch(layout.AVATARS, keys)
    for system in {system for _, system in members}:
        action.tx.prefetch(layout.characters(system.name), keys)
    due = [
        (avatar, system)
        for avatar, system in members
        if action.world(system).character(avatar.key) and _needs_reset(action.tx, avatar, system)
    ]
    for avatar, system in due:
        table = characters.reset_table(action, system, avatar)
        if len(members) > 1 and table.fight is None and len(table.events) == 1:
            # Log it as a note, so that the whole batch shares one entry and does not flood the log.
            text = system.word(table, table.events.pop())
            action.note("reset", f"{text.rstrip('.')} in {system.title}.", avatar.key)
            action.mail(system, avatar.key, text, avatar.region)
    return due
