"""A HUD and an administrator, written from the protocol alone, over real HTTP."""

import base64
import hmac
import http.client
import json
import socket
import time
import uuid
from dataclasses import dataclass
from urllib.parse import urlencode


@dataclass
class Reply:
    status: int
    text: str
    headers: http.client.HTTPMessage
    seconds: float

    def json(self):
        return json.loads(self.text)

    @property
    def unavailable(self):
        return self.text.startswith("deny unavailable")

    def line(self, verb):
        lines = (line.partition(" ") for line in self.text.split("\n"))
        return next((rest for first, _, rest in lines if first == verb), None)


def fetch(server, method, path, body=None, headers=None):
    """One request on a new connection. `server` has a `port`, or its own `connect()`."""
    if hasattr(server, "connect"):
        connection = server.connect()
    else:
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    started = time.monotonic()
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        text = response.read().decode()
        return Reply(response.status, text, response.headers, time.monotonic() - started)
    finally:
        connection.close()


def raw_socket(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


def admin(server, path, method="GET", body=None):
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
    reply = fetch(server, method, path, body and json.dumps(body), headers)
    assert reply.status in (200, 201), reply.text
    return reply


def player_key(server, realm="main"):
    return admin(server, f"/v1/realms/{realm}/keys").json()["player"]


def logged(server, realm="main", who=None):
    """The events in the log, oldest first."""
    query = urlencode({"limit": 1000} | ({"who": who} if who else {}))
    events = admin(server, f"/v1/realms/{realm}/log?{query}").json()["events"]
    assert len(events) < 1000, "more than one page"
    return events[::-1]


class Hud:
    def __init__(self, key, realm="main"):
        self.key = key
        self.realm = realm
        self.avatar = str(uuid.uuid4())
        self.name = f"P{self.avatar[:8]} Resident"

    def signed(self, command, action=None):
        """The body and headers of one request."""
        fields = {"realm": self.realm, "system": "rptools", "id": action or uuid.uuid4()}
        body = urlencode(fields | {"time": int(time.time()), "cmd": command})
        digest = hmac.digest(self.key.encode(), f"{self.avatar}\n{body}".encode(), "sha256")
        return body, {
            "Content-Type": "application/x-www-form-urlencoded",
            "X-SecondLife-Owner-Key": self.avatar,
            "X-SecondLife-Owner-Name": self.name,
            "X-SecondLife-Region": "Ironhold (256000, 256000)",
            "X-Signature": base64.b64encode(digest).decode(),
        }

    def wire(self, command, action=None, **more_headers):
        """One request as it goes over the wire."""
        body, headers = self.signed(command, action)
        headers |= {"Host": "localhost", "Content-Length": len(body)} | more_headers
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return f"POST /v1/hud HTTP/1.1\r\n{head}\r\n{body}".encode()

    def send(self, server, command, action=None):
        return fetch(server, "POST", "/v1/hud", *self.signed(command, action))


def roll(server):
    """Roll as a new avatar, and return the line said."""
    reply = Hud(player_key(server)).send(server, "roll d20")
    assert reply.line("say"), reply.text
    return reply.line("say")
