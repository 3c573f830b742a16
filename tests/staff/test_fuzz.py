"""Whatever backup or rules the service accepts, it can play. FUZZ=2000 searches harder."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.systems import SYSTEMS
from tests.staff.helpers import (
    backup_of,
    click_through,
    everything_stored,
    opening,
    refusal,
    restore,
)
from tests.support.hud import Player, key_of
from tests.support.processes import ROOT
from tests.support.service import Service

SAVED = (ROOT / "tests/data/release-1/backup.json").read_text()
NAMES = ["Greta Master", "Bob Smith", "Susan Resident", "Carl Jones"]
STRIKES = {"rpcss": "carl", "vos": "npc-thug", "march": "infantry"}
REMOVE = "(remove it)"
ODD_VALUES = {
    bool: [True, False],
    int: [0, -1, 1, 1000, 2**31, 2**63, -(2**63), 10**30],
    str: ["", "nobody", "x" * 5000, "a\nsay b", key_of("Nobody"), key_of("Greta Master")],
    list: [[], ["nobody"], [{}]],
    dict: [{}, {"nobody": {}}, {"nobody": 1}],
    type(None): [0, 10**30, "nobody", key_of("Nobody"), key_of("Susan Resident")],
}
briefly = settings(max_examples=settings().max_examples // 6)


def places(value, path=()):
    """The path to everything in a document, with what is there."""
    inside = enumerate(value) if isinstance(value, list) else ()
    for step, inner in value.items() if isinstance(value, dict) else inside:
        yield (*path, step), inner
        yield from places(inner, (*path, step))


def mutations(document, wanted=lambda path: True):
    def at(place):
        values = [*ODD_VALUES[type(place[1])], None, REMOVE]
        return st.tuples(st.just(place[0]), st.sampled_from(values))

    return st.sampled_from([place for place in places(document) if wanted(place[0])]).flatmap(at)


def mutated(path, value):
    inner = document = json.loads(SAVED)
    for step in path[:-1]:
        inner = inner[step]
    if value == REMOVE:
        del inner[path[-1]]
    else:
        inner[path[-1]] = value
    return document


def cast(service, system):
    options = {"realm": "main", "scope": "player", "region": "Mauve"}
    service.players = [Player(service, name, system, **options) for name in NAMES]
    return {player.name.lower(): player for player in service.players}


def play_on(service, system, clicks):
    players, chance = cast(service, system), random.Random(0)
    for command in ("status", f"attack {STRIKES.get(system, 'susan')}"):
        assert players["bob"](command).denied != "unavailable", command
    for _ in range(clicks):
        click_through(players, chance)


def check_backup(service, path, value):
    service.redis.flushall()
    service.keys()
    before, document = everything_stored(service.redis), mutated(path, value)
    reply = restore(service, document)
    if reply.status != 200:
        assert refusal(reply) == (400, "bad_backup")
        assert everything_stored(service.redis) == before
        return
    fight = json.loads(SAVED)["fights"][path[1]] if path[0] == "fights" and path[1:] else {}
    play_on(service, fight.get("system") or next((s for s in SYSTEMS if s in path), "rpcss"), 3)
    for page in ("/fights", "/characters.csv", "/log.csv", "/settings", "/regions"):
        assert service.admin("GET", page).status == 200, page
    assert (again := restore(service, backup_of(service))).status == 200, again


def check_rules(service, section, changes):
    service.redis.flushall()
    service.edit_realm(dice_secret="0" * 64, gms=[key_of("Greta Master")])
    reply = service.admin("PATCH", f"/rules/{section}", changes)
    if reply.status != 200:
        assert reply.status == 400, reply
        assert service.ok("GET", f"/rules/{section}")["changes"] == {}
        return
    system = section if section in SYSTEMS else "rptools"
    players = cast(service, system)
    for line in [*(f"{name} hello" for name in players), *opening(system)]:
        name, _, command = line.partition(" ")
        assert players[name](command, id=line.encode().hex()[:64]).denied != "unavailable", line
    play_on(service, system, 4)
    assert (again := restore(service, backup_of(service))).status == 200, again


def rule_changes(service, section):
    """Settings at their limits, and tables with something odd in them."""
    limits = [
        (setting["name"], setting[end])
        for setting in service.ok("GET", f"/rules/{section}/settings")["settings"]
        for end in ("minimum", "maximum")
    ]
    odd = mutations(service.ok("GET", f"/rules/{section}")["rules"]).map(
        lambda change: (".".join(map(str, change[0])), change[1])
    )
    return st.lists(st.sampled_from(limits), min_size=1, max_size=3).map(dict) | odd.map(
        lambda change: dict([change])
    )


def test_a_mutated_backup_is_refused_whole_or_can_be_played_and_backed_up(real_redis):
    service = Service(real_redis)

    @settings(briefly, max_examples=briefly.max_examples * 2)
    @given(mutations(json.loads(SAVED), lambda path: path[0] != "log" or path[1:2] == (9,)))
    def check(mutation):
        check_backup(service, *mutation)

    check()


def test_changed_rules_are_refused_or_can_be_played(real_redis):
    service = Service(real_redis)
    sections = ["common", *SYSTEMS]

    @briefly
    @given(st.one_of([st.tuples(st.just(s), rule_changes(service, s)) for s in sections]))
    def check(change):
        check_rules(service, *change)

    check()


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (("fights", 0, "state", "order", 0), "nobody", "fight 0b3e77fdaee2d9bc9c68"),
        (("fights", 0, "state", "acting"), "nobody", "fight 0b3e77fdaee2d9bc9c68"),
        (("fights", 0, "fighters", 0, "side"), "nobody", "not in it"),
        (("fights", 2, "state", "round", "target"), "", "not in it"),
        (("characters", "rpcss", 0, "sheet", "role"), "nobody", "the rules cannot read it"),
        (("characters", "march", 0, "sheet", "weapon"), "a\nsay b", "control character"),
    ],
)
def test_damage_that_would_show_only_in_play_is_refused(service, path, value, words):
    reply = restore(service, mutated(path, value))
    assert refusal(reply) == (400, "bad_backup")
    assert words in reply.error["message"]
