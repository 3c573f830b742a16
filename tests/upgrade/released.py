"""Filling a store with what the first release wrote."""

import json

import msgspec

from service.server import snapshot
from tests.support.hud import Player
from tests.support.processes import ROOT

RELEASED = ROOT / "tests/data/release-1"
SYSTEM_NAMES = ["march", "rpcss", "rptools", "vos"]
# What Bob can do next in each system's fight.
MOVES = {"march": "attack infantry", "vos": "attack npc-thug"}


def load_redis_keys(client):
    client.flushall()
    for key, (command, *arguments) in json.loads((RELEASED / "redis.json").read_text()).items():
        client.execute_command(command, key, *arguments)


def load_embedded_file(client):
    client.flushall()
    entries = snapshot.read(RELEASED / "embedded.msgpack")
    # The mail would have expired by now.
    snapshot.fill(client, [msgspec.structs.replace(each, expires_ms=None) for each in entries])


def worn(service, name, system="rptools"):
    """A HUD that was attached before the upgrade, and so says no hello."""
    player = Player(service, name, system, realm="main", scope="player", region="Mauve")
    service.players.append(player)
    return player


def play_on(service, system):
    """Whoever is next in this system's stored fight attacks."""
    name = "Bob Smith" if system in MOVES else "Susan Resident"
    reply = worn(service, name, system).do(MOVES.get(system, "attack bob"))
    assert service.events("attack")[-1]["system"] == system
    return reply


def documents(service, collection):
    return service.redis.hgetall(f"kb:{{main}}:{collection}")
