"""Running a backup's sheets and fights through the rules, before any of it is stored."""

from contextlib import suppress

from engine import pacing
from engine.refusal import Refusal
from service.operations import backup_format, characters, fights, preview, undo
from service.store import layout
from service.store.backup import Contents
from service.store.codec import encode
from service.store.transaction import Transaction
from service.systems import SYSTEMS
from service.systems.base import AnySystem


class _EmptyStore:
    """Stands in for Redis, so that a transaction sees the backup alone."""

    def get(self, *_: str) -> None:
        return None

    hget = get


def _reading(contents: Contents, now: int) -> Transaction:
    tx = Transaction(_EmptyStore(), contents.realm, b"", now)
    for collection, documents in contents.hashes.items():
        tx.stored |= {(collection, field): raw for field, raw in documents.items()}
    return tx


def _system_of(tx: Transaction, fight_id: str) -> AnySystem:
    return SYSTEMS[fights.show(tx, fight_id)["system"]]


def prepare(contents: Contents, now: int) -> int:
    """Restart the fights' clocks, and return how many fights are under way.

    Every sheet and fight is also shown once: only a system's code knows what makes sense in it.
    """
    then, tx = _reading(contents, min(contents.taken, now)), _reading(contents, now)
    under_way, where = 0, ""
    try:
        for fight_id in contents.hashes[layout.FIGHTS]:
            where = f"fight {fight_id}"
            if restarted := _restarted(then, tx, fight_id):
                contents.hashes[layout.FIGHTS][fight_id] = restarted
                tx.stored[layout.FIGHTS, fight_id] = restarted
                under_way += 1
            _rehearse_fight(tx, fight_id)
        for system in SYSTEMS.values():
            for key in contents.hashes[layout.characters(system.name)]:
                where = f"{system.name} character {key}"
                table = preview.of_character(tx, system, key)
                characters.view(table, system, table.avatar(key))
                system.hover(table, key)
    except Refusal as refusal:
        raise backup_format.damaged(where, refusal.text) from refusal
    except Exception as error:
        raise backup_format.damaged(where, "the rules cannot read it") from error
    return under_way


def _rehearse_fight(tx: Transaction, fight_id: str) -> None:
    system = _system_of(tx, fight_id)
    table = preview.of_fight(tx, system, fight_id)
    fight = table.fight
    if fight is None or fight.phase == "over":
        return
    if not system.ruleset.is_sound(fight):
        raise Refusal("bad_backup", "it names a fighter, unit or side that is not in it")
    for fighter in fight.standing():
        system.status(table, fighter.id, fight.player_of(fighter))
    with suppress(Refusal):
        pacing.pass_over(table)


def _restarted(then: Transaction, tx: Transaction, fight_id: str) -> bytes | None:
    """The fight with its time limits begun again, unless it had timed out before the backup."""
    system = _system_of(then, fight_id)
    as_taken = preview.of_fight(then, system, fight_id).fight
    table = preview.table(tx.again(), system)
    fight = table.world.fight(fight_id)
    if fight is None or as_taken is None or as_taken.phase == "over":
        return None
    table.sit(fight)
    undo.restart_clocks(table, fight)
    fight.last_active = tx.now
    return encode(fight)
