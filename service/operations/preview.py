"""Looking at many characters and fights as they stand now, without writing anything."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from engine import cast, pacing
from engine.dice import SeededDice
from engine.state import Fight
from engine.table import AnyTable, Table
from service.play.system import AnySystem
from service.store.transaction import Transaction
from service.store.world import StoredWorld


def table(tx: Transaction, system: AnySystem, fight: Fight[Any] | None = None) -> AnyTable:
    """A table whose events are not logged. Give it `tx.again()` to keep changes out of `tx`."""
    world = StoredWorld(tx, system.ruleset, catching_up=True)
    made = Table(system.ruleset, world, SeededDice(b"", "", "", 0), tx.now, world.rule_changes)
    if fight:
        made.sit(fight)
    return made


def of_fight(tx: Transaction, system: AnySystem, fight_id: str) -> AnyTable:
    """A scratch table at a fight, after whatever has lapsed while nobody looked."""
    scratch = table(tx.again(), system)
    if fight := scratch.world.fight(fight_id):
        _catch_up(scratch, fight)
    return scratch


def of_character(tx: Transaction, system: AnySystem, key: str) -> AnyTable:
    """A scratch table at this character's fight, if they are still in one."""
    scratch = table(tx.again(), system)
    if fight := scratch.fight_of(key):
        _catch_up(scratch, fight)
    # A time-out may have ended the fight, and then the realm's present rules apply.
    world = scratch.world
    fresh = Table(system.ruleset, world, scratch.dice, tx.now, tx.realm.rule_changes(system.name))
    if fight := fresh.fight_of(key):
        fresh.sit(fight)
    return fresh


@contextmanager
def of_member(tx: Transaction, system: AnySystem, key: str, number: int) -> Iterator[AnyTable]:
    """As `of_character`, for any of an avatar's characters. A benched one is in no fight."""
    scratch = of_character(tx, system, key)
    if number != scratch.character(key).number:
        scratch = table(tx.again(), system)
    with cast.visiting(scratch, key, number):
        yield scratch


def _catch_up(scratch: AnyTable, fight: Fight[Any]) -> None:
    scratch.sit(fight)
    pacing.catch_up(scratch)
