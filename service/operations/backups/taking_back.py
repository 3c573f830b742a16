"""The copy of what the last restore replaced: putting it back, saving it, and deleting it."""

from dataclasses import replace as with_fields
from typing import IO, Any

from engine.refusal import Refusal
from service.operations.backups import backup, reports, sections
from service.operations.backups.kept_secrets import Keys
from service.operations.backups.reports import Plan, moment
from service.play.action import Action
from service.referee import Referee
from service.store import backup as stored
from service.store import replaced, restoring
from service.store.contents import Contents
from service.store.replaced import LastRestore
from service.store.transaction import Transaction


def referee_of_copy(referee: Referee, last: LastRestore) -> Referee:
    """One for whom the realm's name leads to the copy, with time stopped when that was made."""
    store = replaced.CopyStore(referee.store, last.until - referee.now())
    return with_fields(referee, store=store, clock=lambda: last.time, claim=None)


def _require_copy(tx: Transaction) -> LastRestore:
    if last := replaced.last_restore(tx):
        return last
    raise Refusal(
        "nothing_kept", "No copy is kept here: there was no recent restore, or its copy is deleted."
    )


def _read(referee: Referee, realm: str, last: LastRestore) -> Contents:
    return backup.contents_of(referee_of_copy(referee, last).open(realm))


def download(referee: Referee, realm: str, staff: str) -> IO[bytes]:
    """The copy, as a backup like any other."""
    copy = backup.persistently(lambda: _read(referee, realm, _require_copy(referee.open(realm))))
    return backup.hand_over(referee, realm, staff, copy)


def discard(action: Action, code: str | None = None) -> dict[str, Any]:
    """With `code`, only if the copy is still the one made by the restore with that code."""
    last = _require_copy(action.tx)
    if code not in (None, last.code):
        problem = "Nothing was deleted, because there has been another restore since you looked."
        raise Refusal("stale_preview", problem)
    # A new revision makes a take-back that is under way start again, and find the copy gone.
    action.tx.edit_realm()
    collections = backup.collections_with_copy(action.tx)
    replaced.discard(action.tx, stored.lasting_keys(collections, sections.indexes()))
    action.note("backup", f"Staff deleted the copy of this realm kept on {moment(last.time)}.")
    return {"taken": last.time}


def _plan(referee: Referee, realm: str) -> tuple[Plan, Keys, LastRestore]:
    tx = referee.open(realm)
    last = _require_copy(tx)
    if not last.file:
        raise Refusal("already_taken_back", "The last restore has been taken back already.")
    copy = _read(referee, realm, last)
    plan = backup.planner(referee, copy, f"replaced by {last.code}")(tx)
    withdrawn = tx.realm.withdrawals > last.withdrawals
    secrets = with_fields(plan.secrets, withdrawn=withdrawn, own=True)
    plan = with_fields(plan, secrets=secrets, takes_back=True)
    return plan, "current" if plan.secrets.obstacle else "backup", last


def preview(referee: Referee, realm: str) -> dict[str, Any]:
    plan, keys, _ = backup.persistently(lambda: _plan(referee, realm))
    return reports.preview(plan, keys) | {"can_choose_keys": False, "needs_replace": False}


def take_back(
    referee: Referee, realm: str, staff: str, confirm: str | None = None
) -> dict[str, Any]:
    """Put the realm back as it was before the last restore. What was played since is kept."""

    def attempt() -> tuple[Plan, Keys]:
        if confirm:
            backup.require_not_done(referee.open(realm), confirm)
        plan, keys, last = _plan(referee, realm)
        backup.require_as_previewed(plan, confirm)
        restored = plan.secrets.restored(keys, with_tokens=False)
        restored.tokens = [token for token in restored.tokens if token.sha256 not in last.tokens]
        if plan.secrets.withdrawn:
            # The count must pass the copy's, for its keys to be known as withdrawn from now on.
            restored.withdrawals = max(restored.withdrawals, plan.secrets.saved.withdrawals + 1)
        backup.put_in_place(plan, restored, staff, file="")
        return plan, keys

    with restoring.one_at_a_time(referee.store):
        plan, keys = backup.persistently(attempt)
        deed = f"took back the restore of {moment(plan.contents.taken)}"
        return backup.conclude(referee, plan, keys, staff, deed)
