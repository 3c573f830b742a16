"""Whatever is sent, in every system: the state stays sound and the reply within limits.

`Reply` checks the platform's limits on everything that it reads.
"""

import json
import os
import random

import fakeredis
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service import catalogue
from service.hud.commands import EVERY_SYSTEM
from service.play.command import Commands
from service.systems import SYSTEMS
from tests.own_rules.support import publish
from tests.staff.helpers import opening
from tests.support.dice import EndlessDice
from tests.support.service import Service

NAMES = ["Greta Resident", "Bob Resident", "Susan Resident", "Carl Resident"]
WORDS = [
    "",
    "",
    "",
    "greta",
    "bob",
    "susan",
    "carl",
    "bob carl",
    "0",
    "1",
    "60",
    "-1",
    "off",
    "?",
    "me",
]
USUAL = ["attack", "attack bob", "attack susan", "attack carl", "accept", "skip"]
ANSWER = "answer default"
# In place of the usual openings of these systems, which set the players against NPCs.
PLAYER_AGAINST_PLAYER = {
    "vos": ["bob challenge susan, carl", "susan accept", "carl accept"],
    "march": [
        *("greta mission open The Bridge", "bob join greta allies", "susan join greta axis"),
        *("carl join greta axis", "greta begin"),
    ],
}
SEEDS = range(int(os.environ.get("FUZZ", "100")) // 100 or 1)
MOVES_PER_FIGHT, FEWEST_MOVES, MOST_MOVES = 30, 120, 600
FEW = settings(max_examples=settings().max_examples // 12)


# Rulebooks, between them with several targets, sheets to build and each kind of question.
RULEBOOKS = ["classes-and-mana", "one-roll"]
EVERY = [*SYSTEMS, *RULEBOOKS]


def load(service, system):
    if system in RULEBOOKS:
        publish(service, system, system)
    return catalogue.systems(service.referee.open("main"))[system]


def verbs(system):
    own = load(fresh_service(), system).commands
    return sorted(command.name for command in Commands(own, EVERY_SYSTEM))


def fresh_service():
    return Service(fakeredis.FakeRedis(server=fakeredis.FakeServer()))


def stored_documents(service, collection):
    stored = service.redis.hgetall(f"kb:{{main}}:{collection}")
    return {field.decode(): json.loads(value) for field, value in stored.items()}


def check_state(service, system):
    fights = stored_documents(service, "fights")
    characters = stored_documents(service, f"characters:{system}")
    for character in characters.values():
        assert 0 <= character["sheet"]["hp"] <= character["sheet"]["max_hp"]
        assert character["fight"] in (None, *fights)
    for fight in fights.values():
        standing = [fighter for fighter in fight["fighters"] if fighter["state"] == "standing"]
        assert all(characters[f["id"]]["fight"] == fight["id"] for f in standing if not f["npc"])
        takes_turns = system in RULEBOOKS or SYSTEMS[system].ruleset.takes_turns
        if fight["phase"] in ("active", "paused") and takes_turns:
            assert [fighter["id"] for fighter in standing].count(fight["turn"]) == 1


def start_fight(service, system, players):
    """Everyone starts one hit from defeat, so that a short run of moves can end the fight."""
    service.ok("POST", "/reset", "region=Mauve&confirm=true")
    for line in PLAYER_AGAINST_PLAYER.get(system) or opening(system):
        name, _, command = line.partition(" ")
        players[name](command)
    for player in players.values():
        service.edit(player, hp=1)


def play_until_fights_end(redis, system, seed, move):
    """Repeat `move` until a blow has defeated someone and a fight has ended. Fails if never."""
    service, chance = Service(redis), random.Random(seed)
    load(service, system)
    service.dice.scripted = EndlessDice(seed)
    players = {name.split()[0].lower(): service.player(name, system) for name in NAMES}
    service.edit_realm(staff=["00000000-0000-0000-0000-000000000001"], gms=[players["greta"].key])
    for step in range(1, MOST_MOVES + 1):
        if step % MOVES_PER_FIGHT == 1:
            start_fight(service, system, players)
        move(service, chance, chance.choice(list(players.values())))
        check_state(service, system)
        if step % MOVES_PER_FIGHT == 0 and step >= FEWEST_MOVES and reached_the_end(service):
            return
    pytest.fail(f"{MOST_MOVES} random moves reached no killing blow, or no end of a fight")


def reached_the_end(service):
    events = service.events()
    attacks = {event["receipt"][:10] for event in events if event["kind"] == "attack"}
    # Under a rulebook, the fall may come with the answer to a question that the attack led to.
    attacks |= {event["receipt"][:10] for event in events if event["kind"] == "answer"}
    killed = any(e["kind"] in ("defeat", "death") and e["receipt"][:10] in attacks for e in events)
    # The staff reset between fights also ends them, with the reason "no_contest".
    return killed and any(e["kind"] == "end" and e["reason"] != "no_contest" for e in events)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("system", EVERY)
def test_any_commands_keep_the_state_sound(real_redis, system, seed):
    every_verb = verbs(system)

    def move(service, chance, player):
        if chance.random() < 0.03:
            service.clock.advance(chance.choice([60, 300, 1200, 7200]))
        command = f"{chance.choice(every_verb)} {chance.choice(WORDS)}"
        assert player(command).denied != "unavailable", command
        # Commands picked evenly would seldom be an attack by the player on turn.
        for other in chance.sample(service.players, 2):
            command = chance.choice(USUAL)
            assert other(command).denied != "unavailable", command
            if system in RULEBOOKS:
                assert other(ANSWER).denied != "unavailable"

    play_until_fights_end(real_redis, system, seed, move)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("system", EVERY)
def test_every_button_offered_is_a_legal_move(real_redis, system, seed):
    def move(service, chance, player):
        service.clock.advance(1200 if chance.random() < 0.03 else 61)
        reply = player("menu")
        for _ in range(8):
            if not reply.buttons:
                break
            # The first buttons are the moves, so favouring them gets deep into fights.
            commands = list(reply.buttons.values())
            command = chance.choice([chance.choice(commands), reply.first_button])
            reply = player(command)
            assert reply.denied is None, command

    play_until_fights_end(real_redis, system, seed, move)


@pytest.mark.parametrize("system", [*SYSTEMS, RULEBOOKS[0]])
@FEW
@given(name=st.text(max_size=200), text=st.text(max_size=240))
def test_any_name_or_text_gives_a_reply_within_limits(system, name, text):
    service = fresh_service()
    load(service, system)
    greta, bob = (service.player(legacy, system, name=name) for legacy in NAMES[:2])
    for command in ("challenge bob", "attack bob"):
        greta(command)
        bob("accept")
    for verb in ["", *verbs(system)]:
        reply = greta(f"{verb} {text}", typed=1)
        assert (reply.status, reply.denied == "unavailable") == (200, False), verb
        assert "://" not in (reply.said or "")
