"""Whatever players press and staff change, menus stay legal and the lines stay sound."""

import random

from engine.rpcss.roles import ROLES
from engine.rules import DAY, MINUTE
from tests.rpcss.cast import cast
from tests.support.dice import EndlessDice

# Buttons that only show something, or would keep the others waiting.
DULL = {"Help", "Roll…", "Look up…", "Call a GM", "Status", "AFK on/off", "Pause"}
HARSH = [
    {"from_total": 3, "seconds_per_hp": 600, "needs_treatment": True, "loses_post": True},
    {"from_total": 18, "seconds_per_hp": 60},
]


def assert_sound(service, players):
    sheets = {player.key: service.sheet(player) for player in players}
    held = {key: (s["faction"], s["role"]) for key, s in sheets.items() if "-" in s["role"]}
    listed = [
        (holder["key"], (line["faction"], f"{rank}-{line['track']}"))
        for line in service.ok("GET", "/rpcss/lines")["lines"]
        for rank, holders in (("head", filter(None, [line["head"]])), ("agent", line["agents"]))
        for holder in holders
    ]
    assert sorted(listed) == sorted(held.items())
    gms = [fight["judge"] for fight in service.ok("GET", "/fights")["fights"]]
    for sheet in sheets.values():
        assert 0 <= sheet["hp"] <= sheet["max_hp"]
        assert sheet["hp"] or not sheet["fight"] or sheet["key"] in gms
        hurt = sheet["hp"] < sheet["max_hp"]
        assert hurt == bool(sheet["next_hp_at"] or sheet["at_mercy_of"])


def test_random_buttons_and_staff(service):
    chance = random.Random(0)
    service.dice.scripted = EndlessDice(0)
    service.edit_realm(rules={"rpcss": {"wound_bands": HARSH, "hp_per_hit": 2}})
    agents = dict.fromkeys(["Ann", "Tom", "Eve", "Bob"], "agent-warlord")
    players = cast(service, Sue="head-warlord", **agents)
    for step in range(220):
        player, roll = chance.choice(players), chance.random()
        if roll < 0.08:
            role = chance.choice([*ROLES, *["agent-warlord", "head-warlord"] * 6])
            faction = chance.choice(["Ravens", "Ravens", "Wolves"])
            service.edit(player, role=role, faction=faction, replace=True, healer=True)
        elif roll < 0.13:
            service.ok("POST", f"/characters/{player.key}/reset")
        elif roll < 0.18:
            service.clock.advance(chance.choice([5 * MINUTE, 21 * MINUTE, DAY]))
        else:
            reply = player.do("menu")
            for _ in range(3):
                if labels := [label for label in reply.buttons if label not in DULL]:
                    eager = [label for label in labels if label in ("Attack", "Wound")]
                    reply = player.press(chance.choice(labels + eager * 6))
        if step % 10 == 0:
            assert_sound(service, players)
    assert {"defeat", "end", "wound"} <= {event["kind"] for event in service.events()}
