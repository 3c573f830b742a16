"""Running a backup's sheets and fights through the rules, before any of it is stored."""

import sqlite3
from contextlib import suppress

from engine import pacing
from engine.refusal import Refusal
from service import catalogue
from service.operations import characters, fights, preview, undo
from service.operations.backups import file_format
from service.play.system import AnySystem
from service.store import layout
from service.store.codec import decode, encode
from service.store.contents import Contents, reading
from service.store.transaction import Transaction


def prepare(contents: Contents, now: int) -> int:
    """Restart the fights' clocks, and return how many fights are under way.

    Every sheet and fight is also shown once: only a system's code knows what makes sense in it.
    """
    under_way, where = 0, ""
    systems = catalogue.systems(reading(contents, now))
    stored_fights = contents.hashes[layout.FIGHTS]
    try:
        for fight_id, raw in stored_fights.items():
            where = f"fight {fight_id}"
            system = systems.get(decode(raw, fights.FightHead).system)
            if system is None:
                continue
            # A transaction keeps all that it reads, so each fight and sheet gets new ones.
            then = reading(contents, min(contents.taken, now))
            fights.show(then, fight_id)
            if restarted := _restarted(then, reading(contents, now), system, fight_id):
                stored_fights[fight_id] = restarted
                under_way += 1
            _rehearse_fight(reading(contents, now), system, fight_id)
        for system in systems.values():
            for key in contents.characters().get(system.name, ()):
                where = f"{system.name} character {key}"
                table = preview.of_character(reading(contents, now), system, key)
                characters.view(table, system, table.avatar(key))
                system.hover(table, key)
    except Refusal as refusal:
        raise file_format.damaged(where, refusal.text) from refusal
    except sqlite3.OperationalError:
        # The server's disk is at fault, not the backup.
        raise
    except Exception as error:
        raise file_format.damaged(where, "the rules cannot read it") from error
    return under_way


def _rehearse_fight(tx: Transaction, system: AnySystem, fight_id: str) -> None:
    fights.show(tx, fight_id)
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


def _restarted(
    then: Transaction, tx: Transaction, system: AnySystem, fight_id: str
) -> bytes | None:
    """The fight with its time limits begun again, unless it had timed out before the backup."""
    as_taken = preview.of_fight(then, system, fight_id).fight
    table = preview.table(tx.again(), system)
    fight = table.world.fight(fight_id)
    if fight is None or as_taken is None or as_taken.phase == "over":
        return None
    table.sit(fight)
    undo.restart_clocks(table, fight)
    fight.last_active = tx.now
    return encode(fight)
