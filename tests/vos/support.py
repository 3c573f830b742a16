"""Fights on the engine alone. Between equals, a margin is the face less the difficulty."""

from engine import entering
from engine.vos import scenes
from engine.vos.ruleset import RULESET
from tests.support.arena import Arena

# A check's draw is its face less 1, and a low draw is good.
WIN, LOSE = (1, 70), (70, 1)
RECOVER, NO_RECOVERY = (1, 1), (71, 71)
STEADY, STAGGER = 51, 50


def people(*names, rules=None, dice=None, **sheets):
    """So many hits to a defeat that no test meets one by accident."""
    arena = Arena(RULESET, *names, rules={"vos": {"hits": 50} | (rules or {})}, dice=dice)
    for name, fields in sheets.items():
        for field, value in fields.items():
            setattr(arena.sheet(name), field, value)
    return arena


def duel(*opponents, **options):
    """Bob, who goes first, against Bill or the others named."""
    opponents = opponents or ("bill",)
    arena = people("bob", *opponents, **options)
    arena.play("bob", entering.challenge, opponents)
    for name in opponents:
        arena.play(name, entering.accept)
    return arena


def join(table, key, ally):
    scenes.join(table, key, table.fight_of("ann"), ally)


def scene(*, trusted=True, base=None, begin=True, **options):
    """Ann judges. Bob, Bill and a guard each have a side of their own, in that order."""
    arena = people("ann", "bob", "bill", "eve", **options)
    arena.play("ann", scenes.open_scene, "", trusted)
    arena.play("bob", join, "ann")
    arena.play("bill", join, None)
    arena.play("ann", scenes.add_npc, "Guard", {})
    if base is not None:
        arena.play("ann", scenes.set_base, base)
    if begin:
        arena.play("ann", scenes.begin)
    return arena


def strikes_of(events):
    return [(e.facts["difficulty"], e.facts["margin"]) for e in events if e.kind == "attack"]


def difficulties(events):
    return [difficulty for difficulty, _ in strikes_of(events)]


def kinds(events):
    return [event.kind for event in events]


def turn(arena):
    return arena.fights["fight1"].turn


def in_force(arena):
    return {(e.kind, e.on, e.by) for e in arena.fights["fight1"].state.effects}
