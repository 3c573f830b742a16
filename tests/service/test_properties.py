"""Whatever is sent, in every system: the state stays sound and the reply within limits.

`Reply` checks the platform's limits on everything that it reads.
"""

import json

import fakeredis
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.hud.command import Commands
from service.hud.commands import EVERY_SYSTEM
from service.systems import SYSTEMS
from tests.support.service import Service

NAMES = ["Ann Resident", "Bob Resident", "Cat Resident", "Dan Resident"]
WORDS = ["", "", "", "ann", "bob", "cat", "dan", "bob cat", "0", "1", "60", "-1", "off", "?", "me"]
FEW = settings(max_examples=settings().max_examples // 12)


def verbs(system):
    return sorted(command.name for command in Commands(SYSTEMS[system].commands, EVERY_SYSTEM))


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
        if fight["phase"] in ("active", "paused") and SYSTEMS[system].ruleset.takes_turns:
            assert [fighter["id"] for fighter in standing].count(fight["turn"]) == 1


@pytest.mark.parametrize("system", SYSTEMS)
@FEW
@given(random=st.randoms(use_true_random=True))
def test_any_commands_keep_the_state_sound(system, random):
    service = fresh_service()
    players = [service.player(name, system) for name in NAMES]
    usual = ["challenge", "accept", "accept", "attack", "attack", "attack", "join", "skip"]
    for _ in range(60):
        if random.random() < 0.05:
            service.clock.advance(random.choice([60, 300, 1200, 7200]))
        verb = random.choice(random.choice([usual, verbs(system)]))
        reply = random.choice(players)(f"{verb} {random.choice(WORDS)}")
        assert reply.denied != "unavailable", verb
        check_state(service, system)


@pytest.mark.parametrize("system", SYSTEMS)
@FEW
@given(random=st.randoms(use_true_random=True))
def test_every_button_offered_is_a_legal_move(system, random):
    service = fresh_service()
    players = [service.player(name, system) for name in NAMES]
    service.edit_realm(staff=["00000000-0000-0000-0000-000000000001"], gms=[players[0].key])
    for _ in range(30):
        service.clock.advance(random.choice([61, 61, 61, 61, 61, 1200]))
        player = random.choice(players)
        reply = player("menu")
        for _ in range(8):
            if not reply.buttons:
                break
            # The first buttons are the moves, so favouring them gets deep into fights.
            commands = list(reply.buttons.values())
            command = random.choice([random.choice(commands), reply.first_button])
            reply = player(command)
            assert reply.denied is None, command
        check_state(service, system)


@pytest.mark.parametrize("system", SYSTEMS)
@FEW
@given(name=st.text(max_size=200), text=st.text(max_size=240))
def test_any_name_or_text_gives_a_reply_within_limits(system, name, text):
    service = fresh_service()
    ann, bob = (service.player(legacy, system, name=name) for legacy in NAMES[:2])
    for command in ("challenge bob", "attack bob"):
        ann(command)
        bob("accept")
    for verb in ["", *verbs(system)]:
        reply = ann(f"{verb} {text}", typed=1)
        assert (reply.status, reply.denied == "unavailable") == (200, False), verb
        assert "://" not in (reply.said or "")
