"""An attack in a fight costs two round trips to Redis: one to read and one to commit."""

import json

import pytest
from redis.connection import AbstractConnection

from service.systems import SYSTEMS
from tests.staff.helpers import open_scene
from tests.support.dice import EndlessDice

ORDERS = {"as written": list, "reversed": reversed, "sorted": sorted}


def reorder_fields(service, system, order):
    for collection in ("avatars", "fights", f"characters:{system}"):
        key = f"kb:{{main}}:{collection}"
        for field, raw in service.redis.hgetall(key).items():
            document = json.loads(raw, object_hook=lambda o: {name: o[name] for name in order(o)})
            service.redis.hset(key, field, json.dumps(document, separators=(",", ":")))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("system", SYSTEMS)
def test_an_attack_takes_two_round_trips(stored, monkeypatch, system, order):
    stored.dice.scripted = EndlessDice(0)
    players = open_scene(stored, system)
    fighters = [players[name] for name in ("bob", "susan", "carl")]
    attacker = next(player for player in fighters if "Attack" in player.do("menu").buttons)
    target = {"march": "infantry", "vos": "npc-thug"}.get(system)
    target = target or ("susan" if attacker.name == "Bob" else "bob")
    reorder_fields(stored, system, ORDERS[order])
    sent, send = [], AbstractConnection.send_packed_command

    def counted(connection, command, *args, **options):
        sent.append(b"".join(command).split()[2:11:2])
        send(connection, command, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(AbstractConnection, "send_packed_command", counted)
        reply = attacker.do(f"attack {target}")
    assert stored.events("attack")[-1]["receipt"].startswith(reply.receipt)
    assert len(sent) == 2, sent
