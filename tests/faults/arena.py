"""Many duels at once, by clients that retry as the HUD does, and an audit of what they left."""

import contextlib
import http.client
import random
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from tests.server.clients import Hud, admin, logged, player_key, raw_socket
from tests.support.processes import PATIENCE, wait_until

# Level 100 has four hearts.
LEVEL, HEARTS = 100, 4


class Duel:
    """Two players who fight again and again. Each request goes to any of the servers."""

    def __init__(self, arena, key, realm):
        self.arena = arena
        self.realm = realm
        self.players = [Hud(key, realm), Hud(key, realm)]
        # For each fight, the lines that its attacks were acknowledged with.
        self.fights = []
        self.attacks = 0

    def act(self, player, command):
        action = str(uuid.uuid4())
        give_up = time.monotonic() + PATIENCE
        while time.monotonic() < give_up:
            server = random.choice(self.arena.servers)
            try:
                if random.random() < self.arena.drop_rate:
                    self.lose_the_reply(server, player, command, action)
                    continue
                reply = player.send(server, command, action)
            except (OSError, http.client.HTTPException) as error:
                assert not isinstance(error, TimeoutError), "a request hung"
                self.arena.broken += 1
            else:
                assert reply.status == 200, reply.text
                assert reply.seconds < 5
                if not reply.unavailable:
                    return reply
                self.arena.unavailable += 1
            time.sleep(0.1)
        raise AssertionError(f"{command} was never answered")

    def lose_the_reply(self, server, player, command, action):
        with raw_socket(server) as sock:
            sock.sendall(player.wire(command, action))
            # Half the time the retry races the original; otherwise it comes after the commit.
            if random.random() < 0.5:
                sock.recv(1)
        self.arena.dropped += 1

    def must(self, player, command):
        reply = self.act(player, command)
        assert not reply.line("deny"), f"{command}: {reply.text}"

    def play(self):
        for player in self.players:
            self.must(player, "hello")
            self.must(player, f"level {LEVEL}")
        while self.arena.may_go_on():
            attacker, defender = self.players
            self.must(attacker, f"challenge {defender.avatar}")
            self.must(defender, "accept")
            self.fights.append([])
            # A refusal should mean that the fight is over. The audit checks that it was.
            while self.arena.may_go_on() and (
                said := self.act(attacker, f"attack {defender.avatar}").line("say")
            ):
                self.fights[-1].append(said)
                self.attacks += 1
                attacker, defender = defender, attacker

    def audit(self, server):
        avatars = [player.avatar for player in self.players]
        events = [e for e in logged(server, self.realm, avatars[0]) if e["kind"] == "attack"]
        assert len({event["receipt"] for event in events}) == len(events) == self.attacks
        in_order = iter(events)
        for fight in self.fights:
            hearts = dict.fromkeys(avatars, HEARTS)
            for turn, (said, event) in enumerate(zip(fight, in_order, strict=False)):
                assert event["receipt"] in said
                assert event["actor"] == avatars[turn % 2]
                assert min(hearts.values()) > 0
                hearts[event["target"]] -= event["hit"]
            assert min(hearts.values()) == 0 or fight is self.fights[-1]
        for avatar in avatars:
            sheet = admin(server, f"/v1/realms/{self.realm}/characters/{avatar}/rptools").json()
            assert (sheet["hp"], sheet["max_hp"]) == (hearts[avatar], HEARTS)


class Arena:
    """Duels run inside the `with` block. At its end they must have recovered, and are audited."""

    def __init__(self, *servers, duels=16, realms=("main",)):
        self.servers = servers
        keys = {realm: player_key(servers[0], realm) for realm in realms}
        self.duels = [Duel(self, keys[r], r) for r in realms for _ in range(duels // len(realms))]
        self.drop_rate = 0
        # Tallies that show a fault was felt.
        self.broken = self.unavailable = self.dropped = 0
        self._ending = False
        self._open = threading.Event()
        self._open.set()
        self._resting = set()

    def may_go_on(self):
        # Leaves time on the cores for other tests.
        time.sleep(0.03)
        self._resting.add(threading.get_ident())
        self._open.wait()
        self._resting.remove(threading.get_ident())
        return not self._ending

    @contextlib.contextmanager
    def interval(self):
        """No request is under way inside this block."""
        self._open.clear()
        try:
            self.until(lambda: len(self._resting) == len(self.duels), "the duels to rest")
            yield
        finally:
            self._open.set()

    def until(self, condition, what):
        def check():
            for ended in (future for future in self._futures if future.done()):
                ended.result()
            return condition()

        wait_until(check, what)

    def play_on(self, attacks=4, duels=None):
        goals = [(duel, duel.attacks + attacks) for duel in duels or self.duels]
        self.until(lambda: all(d.attacks >= goal for d, goal in goals), "the duels to go on")

    def __enter__(self):
        self._pool = ThreadPoolExecutor(len(self.duels))
        self._futures = [self._pool.submit(duel.play) for duel in self.duels]
        try:
            self.play_on()
        except BaseException:
            self._ending = True
            raise
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure:
                self.play_on()
        finally:
            self._ending = True
            self._pool.shutdown(wait=not failure)
        if not failure:
            for future, duel in zip(self._futures, self.duels, strict=True):
                future.result()
                duel.audit(self.servers[0])
