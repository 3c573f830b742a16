"""How a character stands, in the few words that others may see over their head."""

from typing import Literal, NamedTuple

from engine.table import AnyTable
from service.play.system import AnySystem


class Standing(NamedTuple):
    name: str
    health: str
    state: Literal["", "fighting", "afk", "dead"]


def standing_of(system: AnySystem, table: AnyTable, key: str) -> Standing:
    character, fight = table.character(key), table.fight
    name, health = table.avatar(key).shown, system.health(table, key)
    if system.ruleset.is_dead(character):
        return Standing(name, health, "dead")
    if fight and character.fight == fight.id and fight.phase != "challenge" and fight.fighter(key):
        return Standing(name, health, "fighting")
    return Standing(name, health, "afk" if character.afk_until > table.now else "")
