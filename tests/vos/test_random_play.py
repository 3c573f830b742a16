"""Whatever is tried, a fight can go on or end, and no effect outlives it."""

import random
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from msgspec.json import encode

from engine import entering, order, pacing
from engine.refusal import Refusal
from engine.vos import headshots, rounds, scenes, sheets, specials, strikes
from engine.vos.rules import STANCES, STATS
from tests.support.dice import RandomDice
from tests.vos.support import join, scene

PLAYERS = ("bob", "bill", "eve")


def any_move(pick, fight):
    """Mostly moves of the fighter on turn, with interruptions from everyone else."""
    on_turn = fight.fighter(fight.turn)
    me, anyone = fight.player_of(on_turn), pick.choice((*PLAYERS, "ann"))
    target = pick.choice(fight.fighters).id
    in_turn = [
        (me, strikes.attack, target),
        (me, strikes.attack, fight.state.round.target or target),
        (me, specials.grapple),
        (me, specials.sweep),
        (me, specials.stun, target),
        (me, headshots.ask, target, [pick.choice(headshots.DISTANCES)], True),
        ("ann", headshots.approve, True),
        (anyone, headshots.consent),
    ]
    interruptions = [
        (me, strikes.chain, target),
        (me, rounds.done),
        (me, sheets.set_stance, on_turn.id, pick.choice(STANCES)),
        (anyone, specials.release),
        (anyone, headshots.refuse),
        (anyone, pacing.skip),
        (anyone, pacing.vote, pick.choice(["pause", "resume"])),
        (anyone, entering.accept),
        ("eve", join, pick.choice(["ann", None])),
        ("ann", scenes.add_npc, "Thug", {"agility": pick.randrange(60)}),
        ("ann", scenes.edit_npc, target, {"agility": pick.randrange(60)}),
        ("ann", scenes.set_base, pick.randrange(70)),
        ("ann", lambda table, key: pacing.pass_over(table)),
    ]
    exits = [
        (anyone, pacing.give_up),
        ("ann", lambda table, key: pacing.remove(table, target)),
        ("ann", scenes.declare_defeat, target),
    ]
    return pick.choice(pick.choices([in_turn, interruptions, exits], [70, 28, 2])[0])


def attempt(arena, key, move, *arguments):
    """A refusal has to come before anything is rolled, said or changed."""
    table = arena.table(key)
    pacing.click(table, key)

    def snapshot():
        return arena.dice.thrown, len(table.events), encode([arena.fights, arena.characters])

    before = snapshot()
    try:
        move(table, key, *arguments)
    except Refusal:
        assert snapshot() == before
    arena.events += table.events


def check_sound(arena, fight):
    standing = {fighter.id for fighter in fight.standing()}
    state = fight.state
    assert fight.turn in standing
    assert len(order.sides(fight)) >= 2
    assert len(set(state.effects)) == len(state.effects)
    for effect in state.effects:
        assert effect.on in standing
        assert effect.by in standing or effect.kind in ("stunned", "swept")
        assert effect.kind != "grappled" or effect.by == fight.turn
    if state.round.head_shot:
        assert state.round.head_shot.target in standing
    if state.round.strikes:
        table = arena.table("ann")
        can_strike = rounds.strikes_left(table, fight.turn) and rounds.targets(
            table, fight.fighter(fight.turn)
        )
        assert can_strike or rounds.follow_ups(table), "a spent round did not pass by itself"


def test_a_fight_can_always_go_on_or_end():
    endings = set()

    @given(st.integers(0, 10**9), st.sampled_from([0, 2, 5, 20]), st.booleans())
    def check(seed, hits, from_base):
        kinds = [event.kind for event in play_at_random(seed, hits, from_base).events]
        endings.update(pairwise(kinds))

    check()
    # Some fights must get as far as a defeat by a strike, one by a head shot, and a winner.
    assert {("attack", "defeat"), ("death", "defeat"), ("defeat", "end")} <= endings


def play_at_random(seed, hits, from_base):
    pick = random.Random(seed)
    stats = {
        name: {stat: pick.randrange(61) for stat in STATS} | {"stance": pick.choice(STANCES)}
        for name in PLAYERS
    }
    rules = {"hits": hits, "chain_from_base": from_base}
    arena = scene(base=20, rules=rules, dice=RandomDice(seed), **stats)
    for _ in range(150):
        attempt(arena, *any_move(pick, arena.fights["fight1"]))
        arena.wait(pick.choice([1] * 15 + [20 * 60]))
        if (fight := arena.fights["fight1"]).phase == "over":
            break
        check_sound(arena, fight)

    if fight.phase == "active":
        before = fight.turn
        arena.play(fight.player_of(fight.fighter(before)), rounds.done)
        assert fight.turn != before
    arena.wait(30 * 86400)
    assert fight.phase == "over"
    assert (fight.state.effects, fight.state.round.head_shot) == ([], None)
    assert [character.fight for character in arena.characters.values()] == [None] * 4
    consented = {event.actor for event in arena.events if event.kind == "consent"}
    assert {name for name in PLAYERS if arena.sheet(name).dead} <= consented
    return arena


def test_menus_offer_only_legal_moves(service):
    """Walks the menus at random. A button may open a text box, but is never refused."""
    pick = random.Random(4)
    ann, bob, bill = (service.player(name, "vos") for name in ("Ann A", "Bob B", "Bill C"))
    service.edit(bob, agility=60, firearms=60)
    dull = ("Call a GM", "Look up…", "Help", "Roll…", "End it", "Yield", "Remove…", "Defeat…")
    for number in range(20):
        if service.sheet(ann)["fight"] is None:
            for player, command in [
                (ann, "scene open"),
                (bob, "join ann"),
                (bill, "join"),
                (ann, "npc Guard"),
                (ann, "begin"),
            ]:
                player.do(command)
        if number == 10:
            bob("stance dual")
        for player in (bob, ann, bill):
            reply = player.do("menu")
            for _ in range(4):
                if labels := [label for label in reply.buttons if label not in dull]:
                    label = pick.choice(labels)
                    if label in ("Pause", "Stop", "Challenge", "Judge a scene"):
                        break
                    reply = player.press(label)
    assert {"attack", "stun", "check", "stance"} <= {event["kind"] for event in service.events()}
