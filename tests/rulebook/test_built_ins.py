"""RP Tools' and RPCSS's combat, written as rulebooks, agree with the built-in engines."""

import random

from engine import entering, order, pacing, questions
from engine.rpcss import combat as rpcss
from engine.rpcss import wounds
from engine.rpcss.ruleset import RULESET as RPCSS
from engine.rptools import combat as rptools
from engine.rulebook import moves
from engine.rulebook.loader import load
from engine.rules import DAY
from tests.rulebook.game import Game, click, system
from tests.support.arena import Arena
from tests.support.dice import RandomDice

FIGHTS = 1000
NAMES = ["ann", "bob", "cat", "dan"]
SHARED_KINDS = ("challenge", "start", "join", "attack", "defeat", "yield", "end")


def results(events):
    return [
        (e.kind, e.actor, e.target, e.rolls, *map(e.facts.get, ("hit", "hp", "max_hp", "winners")))
        for e in events
        if e.kind in SHARED_KINDS
    ]


def test_rp_tools():
    book, rng, strikes = load(system("hearts")), random.Random(1), 0
    for seed in range(FIGHTS):
        levels = {
            name: rng.randint(1, rng.choice([60, 420])) for name in NAMES[: rng.choice([2, 2, 3])]
        }
        built_in = Arena(rptools.RULESET, *levels, dice=RandomDice(seed))
        game = Game(book, dice=RandomDice(seed), **{k: {"level": n} for k, n in levels.items()})
        for key, level in levels.items():
            click(built_in, key, rptools.set_level, level)
        first, *others = levels
        for arena in (built_in, game):
            click(arena, first, entering.challenge, others)
            for key in others:
                click(arena, key, entering.accept)
        while key := (fight := game.latest).turn:
            target = rng.choice(order.targets(fight, fight.fighter(key))).id
            ours = click(game, key, moves.use, "attack", [target])
            assert results(ours) == results(click(built_in, key, rptools.attack, target))
            strikes += 1
        assert built_in.fights["fight1"].winners == game.latest.winners
    assert strikes > 5 * FIGHTS


def test_rpcss():
    book, rng, paces = load(system("posts")), random.Random(2), set()
    for seed in range(FIGHTS):
        roles = {name: rng.choice(list(book.choices["role"].options)) for name in NAMES}
        built_in = Arena(RPCSS, *roles, dice=RandomDice(seed))
        built_in.ledger_names = list
        game = Game(book, dice=RandomDice(seed), **{k: {"role": r} for k, r in roles.items()})
        for key, role in roles.items():
            built_in.characters[key].sheet.role = role.replace("_", "-")
        key, target, outsiders = "ann", "bob", NAMES[2:]
        while key:
            theirs = click(built_in, key, rpcss.attack, target, NAMES)
            ours = click(game, key, moves.use, "attack", [target], NAMES)
            if (fight := game.latest).question:
                # The built-in system offers the wound after the fight, and a rulebook before.
                (wound, *_) = click(built_in, key, wounds.wound, target)
                ours += click(game, key, questions.choose, "wound")
                assert [
                    roll for e in ours if e.kind == "trigger" for roll in e.rolls
                ] == wound.rolls
                injury = game.sheet(target).borne("injury")
                paces.add(days := injury.potency if injury else 2)
                assert days * DAY == wound.facts["seconds_per_hp"]
            assert results(ours) == results(theirs)
            if not (key := fight.turn):
                break
            assert key == built_in.fights["fight1"].turn
            for arena in (built_in, game):
                pacing.click(arena.table(key), key)
            target = key
            if outsiders and rng.random() < 0.05:
                key = outsiders.pop()
            else:
                target = rng.choice(order.targets(fight, fight.fighter(key))).id
        assert built_in.fights["fight1"].winners == game.latest.winners
    assert paces == {2, 3, 4}
