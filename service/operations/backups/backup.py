"""Taking a backup of a realm, and restoring one."""

import io
from collections.abc import Callable
from dataclasses import replace as with_fields
from typing import IO, Any, TypeVar

from msgspec import structs

from engine.refusal import Refusal
from service import catalogue
from service.operations import realms
from service.operations.access import OWNER
from service.operations.backups import file_format, rehearsal, reports, sections
from service.operations.backups.kept_secrets import Keys, Secrets
from service.operations.backups.reports import Plan, moment
from service.operations.spool import digest_of, needing_room, spooled
from service.play.action import Action
from service.realm import Realm
from service.realm.entry import Entry
from service.referee import Referee, TooBusy
from service.store import backup, directory, held, replaced, restoring
from service.store.codec import decode, encode
from service.store.contents import Contents
from service.store.shelf import Shelf
from service.store.transaction import Conflict, Transaction

T = TypeVar("T")

# More than a store can hold, so that no backup is ever refused for its size.
MAX_BACKUP_BYTES = 1024**4
_ATTEMPTS = 3


def take(referee: Referee, realm: str, staff: str) -> bytes:
    with take_file(referee, realm, staff) as file:
        return file.read()


def take_file(referee: Referee, realm: str, staff: str) -> IO[bytes]:
    """The realm at one moment, as a temporary file of JSON."""
    return hand_over(referee, realm, staff, persistently(lambda: contents_of(referee.open(realm))))


@needing_room()
def contents_of(tx: Transaction) -> Contents:
    return backup.read(tx, sections.collections(held.systems(tx, catalogue.systems(tx))))


def collections_with_copy(tx: Transaction) -> list[str]:
    """Every collection that the realm, or the copy that its last restore kept, may have."""
    systems = [*catalogue.systems(tx), *replaced.systems_in_copy(tx)]
    return sections.collections(held.systems(tx, systems))


def hand_over(referee: Referee, realm: str, staff: str, contents: Contents) -> IO[bytes]:
    note_taken(referee, realm, staff)
    return spooled(file_format.pieces(contents, contents.taken))


def note_taken(referee: Referee, realm: str, staff: str) -> None:
    """A backup holds the dice secret, so the log shows who besides the host has seen one."""
    if staff != OWNER:
        referee.run(realm, lambda action: action.note("backup", "Staff took a backup."), staff)


def preview(
    referee: Referee, realm: str, data: bytes | IO[bytes], keys: Keys | None = None
) -> dict[str, Any]:
    """What restoring this file would do. Nothing is changed."""
    plan = _planner(referee, data)(referee.open(realm))
    return reports.preview(plan, plan.secrets.choose(keys, plan.has_characters))


def restore(
    referee: Referee,
    realm: str,
    staff: str,
    data: bytes | IO[bytes],
    replace: bool = False,
    keys: Keys | None = None,
    confirm: str | None = None,
) -> dict[str, Any]:
    """Put a backup in place of the realm: all of it, or nothing.

    `confirm` is a preview's code. The restore is refused if that preview no longer holds.
    """
    plan_against = _planner(referee, data)

    def attempt() -> tuple[Plan, Keys]:
        plan = plan_against(referee.open(realm))
        require_as_previewed(plan, confirm)
        if plan.has_characters and not replace:
            raise Refusal(
                "not_empty",
                f"The realm {realm} has characters, and a restore would replace them all. "
                "It would keep its present HUD keys unless you choose the backup's. "
                "To restore, add ?replace=true",
            )
        chosen = plan.secrets.choose(keys, plan.has_characters)
        restored = plan.secrets.restored(chosen, with_tokens=staff == OWNER)
        put_in_place(plan, restored, staff, plan.digest)
        return plan, chosen

    with restoring.one_at_a_time(referee.store):
        plan, chosen = persistently(attempt)
        saved = plan.contents
        source = f"a backup of {saved.realm.name} taken on {moment(saved.taken)}"
        return conclude(referee, plan, chosen, staff, f"restored this realm from {source}")


@needing_room()
def _planner(referee: Referee, data: bytes | IO[bytes]) -> Callable[[Transaction], Plan]:
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    return planner(referee, file_format.read_file(file), digest_of(file))


@needing_room()
def planner(referee: Referee, contents: Contents, digest: str) -> Callable[[Transaction], Plan]:
    """Check a backup once. The function returned sets it against the realm as that is then."""
    under_way = rehearsal.prepare(contents, referee.now())

    def plan(tx: Transaction) -> Plan:
        secrets = Secrets.compare(referee, tx.realm, contents.realm)
        return Plan(tx, contents, digest, under_way, secrets, realms.summary(tx))

    return plan


def require_as_previewed(plan: Plan, confirm: str | None) -> None:
    if confirm is None or confirm == plan.code:
        return
    require_not_done(plan.tx, confirm)
    raise Refusal(
        "stale_preview",
        "Nothing was restored, because the file or the realm has changed since that preview. "
        "Look at a new preview first.",
    )


def require_not_done(tx: Transaction, confirm: str) -> None:
    if (last := replaced.last_restore(tx)) and last.code == confirm:
        raise Refusal("already_restored", "That has been done already, and was not done again.")


@needing_room()
def put_in_place(plan: Plan, restored: Realm, staff: str, file: str) -> None:
    """Switch the realm over, and keep what it was. Raises Conflict if it has changed meanwhile."""
    tx, entries = plan.tx, plan.contents.entries
    if plan.secrets.held_elsewhere:
        unsealed = Shelf()
        unsealed.update((str(at), _unsealed(raw)) for at, raw in enumerate(entries))
        entries = unsealed.values()
    added = [token.sha256 for token in restored.tokens if token not in tx.realm.tokens]
    record = replaced.LastRestore(
        time=tx.now,
        staff=staff,
        file=file,
        code=plan.code,
        # The restore's own log entry comes next.
        last_entry=len(entries) + 1,
        withdrawals=restored.withdrawals,
        tokens=added,
    )
    log_ends_at = None
    if (last := replaced.last_restore(tx)) and reports.is_repeat(plan, last):
        # Otherwise sending a restore twice would lose what the first one replaced.
        record = structs.replace(record, time=last.time, tokens=last.tokens + added)
        log_ends_at = min(replaced.last_entry(tx), last.last_entry)
    stale_mail = backup.mailboxes(tx, catalogue.systems(tx))
    hashes = dict(plan.contents.hashes)
    wanted = with_fields(plan.contents, realm=restored, hashes=hashes, entries=entries)
    # A system that the backup lacks must not linger, in the realm or in the earlier copy.
    wanted.include(collections_with_copy(tx))
    indexes, members = sections.indexes(), sections.members(wanted)
    backup.replace(tx, wanted, indexes, members, plan.has_characters, record, log_ends_at)
    backup.drop_mailboxes(tx, stale_mail)


def conclude(referee: Referee, plan: Plan, keys: Keys, staff: str, deed: str) -> dict[str, Any]:
    """Log the restore, tell the regions if anyone was playing, and report it."""
    realm = plan.tx.realm.name
    changed = keys == "backup" and not plan.secrets.same_keys

    def record(action: Action) -> None:
        action.note("restore", f"Staff {deed}. The HUD keys {'changed' if changed else 'stayed'}.")
        news = (
            "Staff have restored this realm from a backup. Click your HUD to see where you stand."
        )
        for region in directory.regions(action.tx) if plan.has_characters else ():
            action.announce(region.name, news)

    referee.run(realm, record, staff)
    return reports.result(plan, keys, referee.open(realm))


def persistently(attempt: Callable[[], T]) -> T:
    """Like `Referee.retrying`, for work that may take longer than that allows."""
    for _ in range(_ATTEMPTS):
        try:
            return attempt()
        except Conflict:
            continue
    raise TooBusy


def _unsealed(raw: bytes) -> bytes:
    """An entry whose receipt only the original realm can vouch for."""
    return encode(structs.replace(decode(raw, Entry), redacted=True))
