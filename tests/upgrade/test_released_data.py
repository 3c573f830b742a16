"""What the first release stored and served goes on working."""

import json

import pytest

from engine.state import FORMAT_VERSION
from service.realm.entry import receipt_for
from service.store.log import parse_entry
from tests.staff.helpers import HIT, backup_of, restore, strike
from tests.support.hud import key_of
from tests.upgrade.released import (
    RELEASED,
    SYSTEM_NAMES,
    documents,
    load_embedded_file,
    load_redis_keys,
    play_on,
    worn,
)

LAST_BLOW = "Bob attacks Susan: 12 (6+6) vs 2 (1+1). Hit! Susan ♥♡. Next: Susan."
OF_PLAY = ["fights", "ledgers:rpcss", *(f"characters:{name}" for name in SYSTEM_NAMES)]


@pytest.fixture(params=[load_redis_keys, load_embedded_file])
def upgraded(request, stored):
    request.param(stored.redis)
    return stored


def versions(service, collection):
    return [json.loads(raw)["v"] for raw in documents(service, collection).values()]


def test_every_fight_goes_on_and_is_stored_in_the_new_format(upgraded):
    assert versions(upgraded, "fights") == [1] * 4
    assert upgraded.ok("GET", "/rules/rptools")["changes"] == {"rest_seconds": 60}
    assert upgraded.ok("GET", "/rpcss/lines/Ravens/warlord")["head"]["username"] == "carl.jones"
    for system in SYSTEM_NAMES:
        play_on(upgraded, system)
    assert FORMAT_VERSION > 1
    assert set(versions(upgraded, "fights") + versions(upgraded, "archive")) == {FORMAT_VERSION}
    saved = backup_of(upgraded)
    assert saved["version"] == FORMAT_VERSION
    assert restore(upgraded, saved).status == 200


def test_mail_arrives_and_every_receipt_verifies(upgraded):
    susan = worn(upgraded, "Susan Resident")
    susan.seen = f"{upgraded.referee.open('main').realm.epoch}.12"
    assert "Bob challenges you" in susan("sync").told
    receipt = upgraded.events("attack")[-1]["receipt"]
    assert "is genuine" in susan(f"verify {receipt}").told
    assert restore(upgraded, backup_of(upgraded)).status == 200
    seed = upgraded.referee.open("main").realm.seed_at(int(upgraded.now))
    for raw in documents(upgraded, "entries").values():
        entry = parse_entry(raw)
        assert receipt_for(seed, entry.sealed()) == entry.receipt


def test_looking_rewrites_nothing_and_spoils_no_undo(upgraded):
    before = [documents(upgraded, name) for name in OF_PLAY]
    for system in SYSTEM_NAMES:
        worn(upgraded, "Bob Smith", system).do("status")
    for path in ("/fights", "/characters", "/characters/susan/rptools", "/backup"):
        upgraded.ok("GET", path)
    assert [documents(upgraded, name) for name in OF_PLAY] == before
    assert LAST_BLOW.startswith(upgraded.ok("POST", "/undo")["text"][:30])
    assert upgraded.ok("GET", "/characters/susan/rptools")["hp"] == 2


def test_undo_walks_back_across_the_upgrade(upgraded):
    strike(upgraded, worn(upgraded, "Susan Resident"))
    # Susan's new blow, Bob's old one, and Susan's accepting.
    for _ in range(3):
        upgraded.ok("POST", "/undo")
    assert upgraded.ok("GET", "/fights?system=rptools")["fights"][0]["phase"] == "challenge"
    for who in ("bob.smith", "susan"):
        assert upgraded.ok("GET", f"/characters/{who}/rptools")["hp"] == 2


def source(name):
    return (RELEASED / name).read_text()


@pytest.mark.parametrize(
    ("script", "system", "channel", "name", "command"),
    [
        ("rp_tools_dice.lsl", "rptools", 7, "Susan Resident", "attack bob"),
        ("rpcss_dice.lsl", "rpcss", 8, "Susan Resident", "attack bob"),
        ("vos_ccs_roller.lsl", "vos", 9, "Bob Smith", "attack npc-thug"),
        ("long_march.lsl", "march", 10, "Bob Smith", "attack infantry"),
    ],
)
def test_a_released_hud_plays_on(region, service, script, system, channel, name, command):
    load_redis_keys(service.redis)
    avatar, bystander = region.avatar(name, key=key_of(name)), region.avatar("By Stander")
    avatar.wear(source(script))
    region.wait(3)
    avatar.click()
    region.wait(2)
    assert avatar.buttons
    avatar.type(channel, command)
    region.wait(4)
    attack = service.events("attack")[-1]
    assert (attack["system"], attack["actor"]) == (system, avatar.key)
    assert bystander.read().count(attack["receipt"][:10]) == 1


def test_released_scripts_fight_by_clicks_and_announce_the_defeat(region, service):
    load_redis_keys(service.redis)
    far = region.avatar("Far Away", at=(5, 5, 3000))
    region.rez(source("announcer.lsl"))
    bob, susan = (region.avatar(n, key=key_of(n)) for n in ("Bob Smith", "Susan Resident"))
    for avatar in (bob, susan):
        avatar.wear(source("rp_tools_dice.lsl"))
    region.wait(20)
    far.read()
    for attacker in (susan, bob):
        service.dice.load(*HIT)
        attacker.click()
        attacker.press("Attack")
        region.wait(4)
    region.wait(20)
    assert (bob.hud.hover.count("♥"), susan.hud.hover.count("♥")) == (1, 0)
    assert "Susan" in far.read()
