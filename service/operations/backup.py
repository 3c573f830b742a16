"""Taking a backup of a realm, and restoring one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace as with_fields
from typing import Any, TypeVar

from msgspec import structs

from engine import pacing
from engine.refusal import Refusal
from service.action import Action
from service.entry import Entry
from service.operations import backup_format, characters, fights, preview, realms
from service.operations.access import OWNER
from service.realm import Realm, new_epoch
from service.referee import Referee, TooBusy
from service.store import backup, directory, layout, roster
from service.store.backup import Contents
from service.store.codec import decode, encode
from service.store.realms import UnknownRealm
from service.store.transaction import Conflict, Transaction
from service.systems import SYSTEMS

T = TypeVar("T")

MAX_BACKUP_BYTES = 256 * 1024 * 1024
_ATTEMPTS = 3


def take(referee: Referee, realm: str, staff: str) -> bytes:
    """The realm at one moment, as JSON."""
    contents = _persistently(lambda: backup.read(referee.open(realm), SYSTEMS))
    if staff != OWNER:
        # It holds the dice secret, which only the host would otherwise have.
        referee.run(realm, lambda action: action.note("backup", "Staff took a backup."), staff)
    return backup_format.write(contents, referee.now())


def restore(
    referee: Referee, realm: str, staff: str, data: bytes, replace: bool = False
) -> dict[str, Any]:
    """Put a backup in place of the realm: all of it, or nothing."""
    contents = backup_format.read(data)
    _rehearse(contents, referee.now())

    def attempt() -> tuple[Realm, bool]:
        tx = referee.open(realm)
        in_use = any(roster.size(tx, layout.characters(system)) for system in SYSTEMS)
        if in_use and not replace:
            raise Refusal(
                "not_empty",
                f"The realm {realm} has characters, and a restore would replace them all. "
                "It would keep its present HUD keys. To do that, add ?replace=true",
            )
        saved, entries = contents.realm, contents.entries
        restored = _merged(tx.realm, saved)
        if _lives_on_elsewhere(referee, realm, saved):
            # With one secret, a roll in either realm would foretell the same roll in the other.
            restored.dice_secret = tx.realm.dice_secret
            entries = [_unsealed(raw) for raw in entries]
        elif not in_use and not _access_is_newer(tx.realm, saved):
            _bring_access(restored, saved, with_tokens=staff == OWNER)
        stale_mail = backup.mailboxes(tx, SYSTEMS)
        wanted = with_fields(contents, realm=restored, entries=entries)
        backup.replace(tx, wanted, over_characters=in_use)
        backup.drop_mailboxes(tx, stale_mail)
        return restored, in_use

    restored, replaced = _persistently(attempt)
    referee.run(realm, lambda action: _record(action, replaced), staff)
    return realms.summary(referee.open(realm)) | {
        "fights": len(contents.hashes[layout.FIGHTS]),
        "log_entries": len(contents.entries),
        "keys_from_backup": restored.keys == contents.realm.keys,
    }


def _persistently(attempt: Callable[[], T]) -> T:
    """Like `Referee.retrying`, for work that may take longer than that allows."""
    for _ in range(_ATTEMPTS):
        try:
            return attempt()
        except Conflict:
            continue
    raise TooBusy


def _merged(current: Realm, saved: Realm) -> Realm:
    """The saved realm under the current one's name, keys and tokens."""
    return structs.replace(
        saved,
        name=current.name,
        epoch=new_epoch(),
        keys=current.keys,
        old_keys=current.old_keys,
        tokens=current.tokens,
        withdrawals=current.withdrawals,
        first_count=max(current.first_count, saved.first_count),
        expires=None,
    )


def _lives_on_elsewhere(referee: Referee, realm: str, saved: Realm) -> bool:
    """Whether another realm here has the backup's secrets, which must not serve two."""
    for name in set(referee.store.realm_names()) - {realm}:
        with suppress(UnknownRealm):
            other = referee.store.realm(name).realm
            shared_keys = set(other.keys.values()) & set(saved.keys.values())
            if shared_keys or other.dice_secret == saved.dice_secret:
                return True
    return False


def _unsealed(raw: bytes) -> bytes:
    """An entry whose receipt only the original realm can vouch for."""
    return encode(structs.replace(decode(raw, Entry), redacted=True))


def _access_is_newer(current: Realm, saved: Realm) -> bool:
    """Whether this very realm has withdrawn a key or token since the backup."""
    return current.dice_secret == saved.dice_secret and current.withdrawals > saved.withdrawals


def _bring_access(restored: Realm, saved: Realm, with_tokens: bool) -> None:
    restored.keys, restored.old_keys = saved.keys, saved.old_keys
    restored.withdrawals = saved.withdrawals
    if with_tokens and saved.name == restored.name:
        by_name = {token.name.casefold(): token for token in saved.tokens + restored.tokens}
        restored.tokens = list(by_name.values())


def _record(action: Action, replaced: bool) -> None:
    text = "Staff have restored this realm from a backup."
    action.note("restore", text)
    for region in directory.regions(action.tx) if replaced else ():
        action.announce(region.name, f"{text} Click your HUD to see where you stand.")


class _NothingElse:
    """Stands in for the store, so that a transaction sees the backup alone."""

    def get(self, *_: str) -> None:
        return None

    hget = get


def _rehearse(contents: Contents, now: int) -> None:
    """Show every sheet and fight once: only a system's own code knows what makes sense in it."""
    tx = Transaction(_NothingElse(), contents.realm, b"", now)
    for collection, documents in contents.hashes.items():
        tx.stored |= {(collection, field): raw for field, raw in documents.items()}
    where = ""
    try:
        for fight_id in contents.hashes[layout.FIGHTS]:
            where = f"fight {fight_id}"
            _rehearse_fight(tx, fight_id)
        for system in SYSTEMS.values():
            for key in contents.hashes[layout.characters(system.name)]:
                where = f"{system.name} character {key}"
                table = preview.of_character(tx, system, key)
                characters.view(table, system, table.avatar(key))
                system.hover(table, key)
    except Exception as error:
        raise backup_format.damaged(where, f"the rules cannot read it ({error!r})") from error


def _rehearse_fight(tx: Transaction, fight_id: str) -> None:
    system = SYSTEMS[fights.show(tx, fight_id)["system"]]
    table = preview.of_fight(tx, system, fight_id)
    fight = table.fight
    if fight is None or fight.phase == "over":
        return
    if not system.ruleset.is_sound(fight):
        raise ValueError("it names a fighter, unit or side that is not in it")
    for fighter in fight.standing():
        system.status(table, fighter.id, fight.player_of(fighter))
    with suppress(Refusal):
        pacing.pass_over(table)
