"""The load: pairs of players who duel, each request signed as a HUD would sign it."""

import copy
import uuid
from typing import NamedTuple

from service.inworld.panel import AREAS, DIE, HEIGHT, WIDTH
from tests.bench.load import cpu_seconds, drive
from tests.support.hud import Player, Reply
from tests.support.service import RemoteService

FIGHTS = 100
# At nine hearts each, the 17th blow is the first that can end a duel.
BLOWS = 16
# A post is several requests, so fewer of them measure as well.
POSTS = 8

# RP Tools at nine hearts, so that both play the same fights.
RULEBOOK = """format = 1
title = "Hearts"
[pools.hp]
max = 9
[actions.attack]
roll = "2d6"
against = "2d6"
outcomes = [
  { when = "roll = against", do = "roll again" },
  { when = "roll > against", do = "target loses 1 hp" },
]
"""


class Cost(NamedTuple):
    """Of one attack or post. CPU is in seconds, and includes Redis's."""

    cpu: float
    redis_cpu: float
    trips: float
    requests: float
    latencies: list[float]


class Bench:
    def __init__(self, redis, server, bare):
        self.redis, self.server, self.bare = redis, server, bare
        self.client = redis.client()
        self.service = RemoteService(server.url, server.token)
        self.keys = self.service.keys()
        self.service.keys = lambda realm: self.keys
        self.characters = 0
        self.pairs = [(self.newcomer(), self.newcomer()) for _ in range(FIGHTS)]
        bystanders = [player for pair in self.pairs[:2] for player in pair]
        for left, right in self.pairs:
            left.near, right.near = [right, *bystanders], [left, *bystanders]
        self.run(say([(player, "level 350")]) for pair in self.pairs for player in pair)

    def newcomer(self):
        self.characters += 1
        # A display name unlike the username, which costs an entry in a second index.
        player = Player(
            self.service,
            f"Fighter Number{self.characters}",
            "rptools",
            realm="main",
            scope="player",
            region=f"Region {(self.characters - 1) // 2 % 20}",
            name=f"Sir {uuid.uuid4().hex[:12]}",
        )
        player.near = []
        return player

    def under_rulebook(self):
        """The same players, wearing the HUD of an uploaded system."""
        self.service.ok("PUT", "/rulebooks/hearts", RULEBOOK)
        own = copy.copy(self)
        own.pairs = [tuple(map(copy.copy, pair)) for pair in self.pairs]
        players = [player for pair in own.pairs for player in pair]
        for player in players:
            player.system, player.seen = "hearts", None
        own.run(say([(player, "hello")]) for player in players)
        return own

    def run(self, scripts, rate=None):
        return drive(self.server.port, list(scripts), rate)

    def grow_to(self, characters):
        """Each newcomer rolls once, which also fills the log."""
        while self.characters < characters:
            batch = range(min(characters - self.characters, 5000))
            self.run(say([(self.newcomer(), "roll")]) for _ in batch)

    def attacks(self, rate=None):
        return self._duels(blows, BLOWS, rate=rate)

    def posts_by_menu(self):
        return self._duels(posts_by_menu, POSTS, script=3)

    def posts_by_panel(self):
        return self._duels(posts_by_panel, POSTS, script=3, panel=1)

    def bare_requests(self, rate=None):
        """The CPU of one, and each one's latency."""
        before = cpu_seconds(self.bare.process.pid)
        latencies = drive(self.bare.port, [blows(pair) for pair in self.pairs * 2], rate)
        return (cpu_seconds(self.bare.process.pid) - before) / len(latencies), latencies

    def _duels(self, play, moves, rate=None, **fields):
        """One duel for each pair, measuring only what `play` sends."""
        self.run(
            say([(a, f"challenge {b.key}"), (b, "accept"), (a, "sync")], **fields)
            for a, b in self.pairs
        )
        before = self._used()
        latencies = self.run((play(pair, **fields) for pair in self.pairs), rate)
        after = self._used()
        self.run(say([(a, "stop"), (b, "stop")]) for a, b in self.pairs)
        moves *= len(self.pairs)
        service, redis, trips = ((b - a) / moves for a, b in zip(before, after, strict=True))
        return Cost(service + redis, redis, trips, len(latencies) / moves, latencies)

    def _used(self):
        reads = self.client.info("stats")["total_reads_processed"]
        return cpu_seconds(self.server.process.pid), cpu_seconds(self.redis.process.pid), reads


# The rest are scripts for `drive`.


def send(player, command, **fields):
    text = yield player.request(command, **fields)
    player.last = text
    if "\nseen " in text:
        player.seen = text.split("\nseen ")[1].split("\n")[0]


def press(player, command, **fields):
    """As a dialog's button sends it."""
    yield from send(player, command, heard=int(player.service.now), **fields)


def say(turns, **fields):
    for player, command in turns:
        yield from press(player, command, **fields)


def blows(pair):
    return say([(pair[turn % 2], "attack") for turn in range(BLOWS)])


def posts_by_menu(pair, **fields):
    for turn in range(POSTS):
        attacker, opponent = pair[turn % 2], pair[1 - turn % 2]
        yield from send(attacker, "menu", **fields)
        yield from press(attacker, last_reply(attacker).buttons["Attack"], **fields)
        yield from update(attacker, opponent, **fields)


def posts_by_panel(pair, **fields):
    die = AREAS[DIE]
    touch = f"<{(die.left + die.right) / 2 / WIDTH}, {1 - (die.top + die.bottom) / 2 / HEIGHT}, 0>"
    for turn in range(POSTS):
        attacker, opponent = pair[turn % 2], pair[1 - turn % 2]
        state = last_reply(attacker).one("state")
        yield from send(attacker, "click", touch=touch, state=state, **fields)
        yield from update(attacker, opponent, **fields)


def update(attacker, opponent, **fields):
    """What the opponent's HUD does on being poked."""
    reply = last_reply(attacker)
    assert " attacks " in (reply.said or "") and reply.all("poke") == [opponent.key], reply
    yield from send(opponent, "sync", **fields)


def last_reply(player):
    return Reply(200, player.last.encode())
