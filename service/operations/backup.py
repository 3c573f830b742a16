"""Taking a backup of a realm, and restoring one."""

import hashlib
from collections.abc import Callable
from dataclasses import replace as with_fields
from typing import Any, TypeVar

from msgspec import structs

from engine.refusal import Refusal
from service import catalogue
from service.operations import backup_format, backup_rehearsal, backup_report, realms
from service.operations.access import OWNER
from service.operations.backup_report import Plan, moment
from service.operations.backup_secrets import Keys, Secrets
from service.play.action import Action
from service.realm import Realm
from service.realm.entry import Entry
from service.referee import Referee, TooBusy
from service.store import backup, directory, replaced
from service.store.backup import Contents
from service.store.codec import decode, encode
from service.store.transaction import Conflict, Transaction

T = TypeVar("T")

MAX_BACKUP_BYTES = 256 * 1024 * 1024
_ATTEMPTS = 3


def take(referee: Referee, realm: str, staff: str) -> bytes:
    """The realm at one moment, as JSON."""
    contents = persistently(lambda: contents_of(referee.open(realm)))
    return hand_over(referee, realm, staff, contents)


def contents_of(tx: Transaction) -> Contents:
    return backup.read(tx, catalogue.systems(tx))


def hand_over(referee: Referee, realm: str, staff: str, contents: Contents) -> bytes:
    if staff != OWNER:
        # A backup holds the dice secret, so the log shows who besides the host has seen it.
        referee.run(realm, lambda action: action.note("backup", "Staff took a backup."), staff)
    return backup_format.write(contents, contents.taken)


def preview(referee: Referee, realm: str, data: bytes, keys: Keys | None = None) -> dict[str, Any]:
    """What restoring this file would do. Nothing is changed."""
    plan = _planner(referee, data)(referee.open(realm))
    return backup_report.preview(plan, plan.secrets.choose(keys, plan.has_characters))


def restore(
    referee: Referee,
    realm: str,
    staff: str,
    data: bytes,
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

    with backup.one_at_a_time(referee.store):
        plan, chosen = persistently(attempt)
        saved = plan.contents
        source = f"a backup of {saved.realm.name} taken on {moment(saved.taken)}"
        return conclude(referee, plan, chosen, staff, f"restored this realm from {source}")


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _planner(referee: Referee, data: bytes) -> Callable[[Transaction], Plan]:
    return planner(referee, backup_format.read(data), digest_of(data))


def planner(referee: Referee, contents: Contents, digest: str) -> Callable[[Transaction], Plan]:
    """Check a backup once. The function returned sets it against the realm as that is then."""
    under_way = backup_rehearsal.prepare(contents, referee.now())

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


def put_in_place(plan: Plan, restored: Realm, staff: str, file: str) -> None:
    """Switch the realm over, and keep what it was. Raises Conflict if it has changed meanwhile."""
    tx, entries = plan.tx, plan.contents.entries
    if plan.secrets.held_elsewhere:
        entries = [_unsealed(raw) for raw in entries]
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
    if (last := replaced.last_restore(tx)) and backup_report.is_repeat(plan, last):
        # Otherwise sending a restore twice would lose what the first one replaced.
        record = structs.replace(record, time=last.time, tokens=last.tokens + added)
        log_ends_at = min(replaced.last_entry(tx), last.last_entry)
    stale_mail = backup.mailboxes(tx, catalogue.systems(tx))
    wanted = with_fields(plan.contents, realm=restored, entries=entries)
    wanted.include(catalogue.systems(tx))
    backup.replace(tx, wanted, plan.has_characters, record, log_ends_at)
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
    return backup_report.result(plan, keys, referee.open(realm))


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
