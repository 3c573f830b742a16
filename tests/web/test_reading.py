"""No GET changes anything, yet each shows things as they stand now."""

import re

from engine.rules import DAY, HOUR
from tests.own_rules.support import publish
from tests.web.visitor import Visitor


def everything(redis):
    # Keys expire by the real clock, which would look like a change on a slow machine.
    for key in redis.scan_iter():
        redis.persist(key)
    readers = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
        b"set": redis.smembers,
    }
    return {key: readers[redis.type(key)](key) for key in redis.scan_iter()}


def fight_of(service, one, other, system="rptools"):
    first, second = service.player(one, system), service.player(other, system)
    first.do(f"challenge {second.key}")
    second.do("accept")
    return first, second, service.sheet(first)["fight"]


def test_no_get_route_changes_the_store(service):
    susan, bob, paused = fight_of(service, "Susan Smith", "Bob Jones")
    susan.do("pause")
    receipt = bob.do("pause").receipt
    _, _, idle = fight_of(service, "Vera Vos", "Walt Vos", "vos")
    ann, _ = service.player("Ann Lee", "rpcss"), service.player("Ben Lee", "rpcss")
    service.edit(ann, role="head-warlord", faction="Ravens")
    ann.do("attack ben.lee")
    service.edit_realm(public_roster=True)
    publish(service, "simple-duel", "simple-duel")
    service.clock.advance(30 * DAY)
    owner = Visitor(service).log_in(service.token)
    table = owner.post("/practice", {"system": "rptools"}).path
    owner.post(f"{table}/seats/0", {"typed": "challenge bob"})
    owner.post(f"{table}/seats/0", {"cmd": "menu"})
    service.clock.advance(HOUR // 2)
    cases = [
        ("susan.smith", "rptools", paused),
        ("vera.vos", "vos", idle),
        ("ann.lee", "rpcss", idle),
    ]
    fixed = {"realm": "main", "code": receipt, "day": "2027-01-15", "filename": "site.css"}
    fixed |= {"faction": "Ravens", "track": "warlord", "file": "announcer.lsl"}
    fixed |= {"table_id": table.rpartition("/")[2], "name": "simple-duel"}
    fixed |= {"topic": "staff", "picture": "panels.png"}
    rules = [rule for rule in service.app.url_map.iter_rules() if "GET" in rule.methods]
    paths = set()
    for who, system, fight in cases:
        parts = fixed | {"who": who, "system": system, "section": system}
        parts |= {"fight": fight, "fight_id": fight}
        paths |= {rule.build({name: parts[name] for name in rule.arguments})[1] for rule in rules}
    assert len(rules) > 50
    # Each table of odds takes long to work out, and reads no fight.
    paths = {path for path in paths if not re.search("/odds/(vos|rpcss)", path)}

    # The first to show a day's seed records that it is public. See test_clock.py.
    owner.get("/r/main/seeds.json")
    before, failed = everything(service.redis), []
    for path in sorted(paths):
        reply = owner.client.get(path, headers={"Authorization": f"Bearer {service.token}"})
        failed += [path] if reply.status_code >= 400 else []
        assert everything(service.redis) == before, path
    assert [path for path in failed if not path.endswith("/receipts")] == []

    assert service.sheet(susan)["fight"] is None
    assert service.sheet(ann)["fight"] is None
    assert "Nobody is fighting" in owner.get("/console/main").text
    assert "Over" in owner.get(f"/r/main/fights/{idle}").text
    assert service.redis.hlen("kb:{main}:fights") == 3


def test_a_spectator_does_not_start_a_players_turn_clock(stored):
    susan, bob, fight = fight_of(stored, "Susan Smith", "Bob Jones")
    susan.do("pause")
    bob.do("pause")
    rules = stored.ok("GET", "/rules/common")["rules"]
    stored.clock.advance(rules["pause_seconds"] + 1)
    page = Visitor(stored).get(f"/r/main/fights/{fight}")
    assert "Under way" in page.text
    assert "Susan susan.smith their turn" in page.text
    stored.clock.advance(rules["skip_seconds"] + 1)
    assert bob("skip").denied == "too_soon"
