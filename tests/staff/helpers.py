"""Scenes that the staff tests start from."""

import json
import re
import uuid

from tests.support.hud import signed

HIT, MISS = (6, 6, 1, 1), (1, 1, 6, 6)
DULL = ("Help", "Roll…", "Status", "Look up…", "Call a GM", "Odds", "AFK on/off")


def duel(service, **options):
    """Bob and Susan in an RP Tools fight, with Bob to strike."""
    bob = service.player("Bob Smith", **options)
    susan = service.player("Susan Resident", **options)
    bob.do("challenge susan")
    susan.do("accept")
    return bob, susan


def strike(service, player, faces=HIT, command="attack"):
    service.dice.load(*faces)
    return player.do(command)


def staff_member(service, system="rptools", name="Greta Master"):
    member = service.player(name, system, scope="staff")
    service.ok("PUT", f"/staff/{member.key}")
    member.do("sync")
    return member


def ambush_to_defeat(service):
    """RPCSS: Bob has beaten Susan, a head warlord with Carl and Dana in line, and may wound her."""
    names = ["Bob Smith", "Susan Resident", "Carl Jones", "Dana Reed"]
    bob, susan, carl, dana = (service.player(name, "rpcss") for name in names)
    service.edit(susan, role="head-warlord", faction="Ravens", hp=1)
    for agent in (carl, dana):
        service.edit(agent, role="agent-warlord", faction="Ravens")
    strike(service, bob, (6, 6, 6, 1, 1, 1), "attack susan")
    return bob, susan, carl, dana


def forfeited(service):
    """RPCSS: Susan, a head warlord, has forfeited to Bob by staying away."""
    bob, susan, *_ = ambush_to_defeat(service)
    service.ok("POST", "/characters/susan/reset")
    susan.do("status")
    service.ok("PATCH", "/rules/common", {"skips_to_forfeit": 1})
    strike(service, bob, (1, 1, 1, 6, 6, 6), "attack susan")
    service.clock.advance(20 * 60)
    bob.do("skip")
    return bob, susan


# By system, what Greta (a GM), Bob, Susan and Carl say to get a fight going, where a
# plain challenge will not do.
OPENINGS = {
    "rpcss": ["bob attack susan", "carl attack bob"],
    "vos": [
        *("greta scene open The Docks", "bob join greta", "susan join greta", "carl join greta"),
        *("greta npc 2 thug", "greta begin"),
    ],
    "march": [
        *("greta mission open The Bridge", "bob join greta", "susan join greta", "carl join greta"),
        *("greta spawn 20 infantry", "greta grant susan light tank", "greta begin"),
    ],
}


def opening(system):
    return OPENINGS.get(system, ["bob challenge susan, carl", "susan accept", "carl accept"])


def open_scene(service, system):
    """Four players by first name, in a fight of this system."""
    names = ["Greta Master", "Bob Smith", "Susan Resident", "Carl Jones"]
    players = {name.split()[0].lower(): service.player(name, system) for name in names}
    service.ok("PUT", "/gms/greta.master")
    for number, line in enumerate(opening(system)):
        name, _, command = line.partition(" ")
        players[name].do(command, id=f"{system}-{number}")
    return players


def click_through(players, chance):
    """Someone opens their menu, and presses buttons until it closes."""
    player = chance.choice(list(players.values()))
    command = chance.choice(["menu", "attack"])
    for _ in range(5):
        reply = player(command, id=f"{chance.getrandbits(64)}")
        assert reply.denied != "unavailable", command
        buttons = [button for label, button in reply.buttons.items() if label not in DULL]
        if reply.said or not buttons:
            return reply
        command = chance.choice(buttons)
    return reply


def refusal(reply):
    return reply.status, reply.error["code"]


def backup_of(service, realm="main"):
    reply = service.admin("GET", "/backup", realm=realm)
    assert reply.status == 200, reply
    return reply.json


def restore(service, document, query="?replace=true", **options):
    return service.admin("PUT", f"/backup{query}", json.dumps(document), **options)


class Announcer:
    """Calling it gives the news since the last call."""

    def __init__(self, service, region="Mauve"):
        self.service, self.region, self.seen = service, region, None
        self.key = service.keys()["announcer"]
        self()

    def __call__(self):
        form = {"realm": "main", "id": uuid.uuid4(), "time": int(self.service.now)}
        owner = str(uuid.uuid5(uuid.NAMESPACE_OID, self.region))
        request = signed(self.key, owner, form | {"seen": self.seen}, region=self.region)
        reply = self.service.post("/v1/announcer", *request)
        self.seen = reply.one("seen")
        return reply.all("announce")


def everything_stored(redis):
    """Every key and value in the store, as text."""
    readers = {
        b"string": lambda key: [redis.get(key) or b""],
        b"hash": lambda key: [part for pair in redis.hgetall(key).items() for part in pair],
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"zset": lambda key: redis.zrange(key, 0, -1),
        b"set": redis.smembers,
        # It has expired since the scan found it.
        b"none": lambda key: [],
    }
    return {
        key.decode(): b"\n".join(readers[redis.type(key)](key)).decode()
        for key in redis.scan_iter()
    }


def traces(service, pattern):
    """Where the store still matches, apart from what expires within ten minutes."""
    return [
        name
        for name, content in everything_stored(service.redis).items()
        if re.search(pattern, f"{name} {content}", re.IGNORECASE)
        and not 0 < service.redis.ttl(name) <= 600
    ]
