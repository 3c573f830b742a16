"""Undo, backup and erasure hold in each rule system, wherever random play has got to."""

import os
import random

import pytest

from service.systems import SYSTEMS
from tests.staff.helpers import backup_of, click_through, open_scene, restore, traces
from tests.support.service import Service

SEEDS = range(int(os.environ.get("FUZZ", "100")) // 100 or 1)
CLOCKS = {"opened", "last_active", "turn_started", "paused_at", "asked", "away_since"}


@pytest.fixture(params=[(system, seed) for system in SYSTEMS for seed in SEEDS], ids=str)
def scene(request, real_redis):
    system, seed = request.param
    service = Service(real_redis)
    service.edit_realm(dice_secret=f"{seed:064}")
    return service, open_scene(service, system), random.Random(seed)


def without_clocks(value):
    if isinstance(value, dict):
        return {name: without_clocks(inner) for name, inner in value.items() if name not in CLOCKS}
    return [without_clocks(inner) for inner in value] if isinstance(value, list) else value


def state(service):
    document = backup_of(service)
    parts = ("characters", "ledgers", "fights", "finished_fights")
    return without_clocks({part: document[part] for part in parts})


def test_undo_puts_back_exactly_what_was_there(scene):
    service, players, chance = scene
    undone = 0
    for _ in range(20):
        for player in players.values():
            player("status")
        before = state(service)
        reply = click_through(players, chance)
        if reply.said and state(service) != before:
            service.ok("POST", "/undo", {"receipt": reply.receipt})
            assert state(service) == before, reply
            undone += 1
            click_through(players, chance)
    assert undone


def test_play_goes_on_through_restores_and_erasures(scene):
    service, players, chance = scene
    for name in chance.sample(list(players), 3):
        for _ in range(10):
            click_through(players, chance)
        before = state(service)
        assert (reply := restore(service, backup_of(service))).status == 200, reply
        assert state(service) == before
        key = players.pop(name).key
        service.ok("DELETE", f"/characters/{key}")
        assert traces(service, rf"{key}|\b{name}\b") == []
    service.ok("POST", "/reset", "region=Mauve&confirm=true")
    assert service.ok("GET", "/fights")["fights"] == []
