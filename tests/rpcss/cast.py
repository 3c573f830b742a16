"""People and loaded dice for the RPCSS tests."""

import uuid

from tests.support.hud import signed

HIT = (6, 6, 6, 1, 1, 1)
MISS = (1, 1, 1, 6, 6, 6)


def cast(service, faction="Ravens", **roles):
    """A player for each name, at full health. A role of None leaves them a newcomer."""
    players = []
    for name, role in roles.items():
        player = service.player(f"{name} Resident", "rpcss")
        if role:
            sheet = service.edit(player, role=role, faction=faction)
            service.edit(player, hp=sheet["max_hp"])
        players.append(player)
    return players


def beat(service, winner, loser, wound=()):
    service.edit(loser, hp=1)
    service.dice.load(*HIT, *wound)
    winner.do(f"attack {loser.key}")
    return winner.do(f"wound {loser.key}") if wound else None


def words(reply):
    """What was said, less the receipt."""
    return reply.said.rpartition(" #")[0]


def line_of(service, track, faction="ravens"):
    """The head's username and the agents'."""
    line = service.ok("GET", f"/rpcss/lines/{faction}/{track}")
    head = line["head"] and line["head"]["username"]
    return head, [agent["username"] for agent in line["agents"]]


def news(service):
    """Start listening as the region's announcer. Gives a function for the news since."""

    def call(seen=None):
        form = {"realm": "main", "id": str(uuid.uuid4()), "time": int(service.now), "seen": seen}
        owner = str(uuid.UUID(int=1))
        return service.post("/v1/announcer", *signed(service.keys()["announcer"], owner, form))

    seen = call().one("seen")
    return lambda: call(seen).all("announce")
