"""The service under test: in this process on a given store, or a real one over HTTP."""

import http.client
import json
import time
from urllib.parse import urlsplit

from service.app import create_app
from service.settings import Settings
from tests.support.dice import LoadedDice
from tests.support.hud import Player, Reply

TOKEN = "test-admin-token-0123456789abcdef"


class Clock:
    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


class AdminReply:
    def __init__(self, status, data, headers):
        self.status, self.data, self.headers = status, data, headers

    @property
    def text(self):
        return self.data.decode()

    @property
    def json(self):
        return json.loads(self.data)

    @property
    def error(self):
        return self.json["error"]

    def __repr__(self):
        return f"<{self.status} {self.text[:500]}>"


class _Service:
    """Helpers shared by Service and RemoteService, which each supply `send` and `now`."""

    def __init__(self, token):
        self.token = token
        self.players = []

    def post(self, path, body, headers):
        status, data, _ = self.send("POST", path, body, headers)
        return Reply(status, data)

    def admin(self, method, path, body=None, *, realm="main", token=None):
        """`path` is below the realm unless it starts with /v1. A dict is sent as JSON."""
        path = path if path.startswith("/v1") else f"/v1/realms/{realm}{path}"
        data = json.dumps(body) if isinstance(body, dict) else body
        headers = {
            "Authorization": f"Bearer {token or self.token}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        data = data.encode() if isinstance(data, str) else data
        return AdminReply(*self.send(method, path, data, headers))

    def ok(self, method, path, body=None, **options):
        """The JSON of an admin call that must succeed."""
        reply = self.admin(method, path, body, **options)
        assert reply.status < 300, reply
        return reply.json

    def keys(self, realm="main"):
        return self.ok("GET", "/keys", realm=realm)

    def player(self, legacy_name, system="rptools", **options):
        """Someone who has just attached a HUD."""
        options = {"realm": "main", "scope": "player", "region": "Mauve"} | options
        player = Player(self, legacy_name, system, **options)
        self.players.append(player)
        player.do("hello")
        return player

    def sheet(self, player):
        return self.ok("GET", f"/characters/{player.key}/{player.system}", realm=player.realm)

    def edit(self, player, **changes):
        path = f"/characters/{player.key}/{player.system}"
        return self.ok("PATCH", path, changes, realm=player.realm)

    def events(self, kind=None, realm="main"):
        """The whole log, oldest first."""
        events, page = [], {"next": ""}
        while page["next"] is not None:
            page = self.ok("GET", f"/log?limit=1000&before={page['next']}", realm=realm)
            events += page["events"]
        return [event for event in reversed(events) if kind in (None, event["kind"])]


class Service(_Service):
    def __init__(self, redis, clock=None, **settings):
        super().__init__(TOKEN)
        self.redis = redis
        self.clock = clock or Clock()
        self.dice = LoadedDice()
        self.app = create_app(Settings(admin_token=TOKEN, **settings), redis, self.clock, self.dice)
        self.referee = self.app.extensions["knucklebone"]

    @property
    def now(self):
        return self.clock.now

    def send(self, method, path, body=None, headers=None):
        response = self.app.test_client().open(path, method=method, data=body, headers=headers)
        return response.status_code, response.data, response.headers

    def edit_realm(self, realm="main", **fields):
        """Set a realm's fields directly: `staff=[key]`, `gms=[key]`, `rules={"common": {...}}`."""

        def work(action):
            for name, value in fields.items():
                setattr(action.tx.edit_realm(), name, value)

        self.referee.run(realm, work)


class RemoteService(_Service):
    """A running `knucklebone serve`, with the real clock and dice."""

    def __init__(self, url, token):
        super().__init__(token)
        self.address = urlsplit(url).netloc

    @property
    def now(self):
        return time.time()

    def send(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.address, timeout=30)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read(), response.headers
        finally:
            connection.close()
