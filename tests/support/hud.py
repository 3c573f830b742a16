"""A stand-in for a player's HUD: it sends signed requests and parses the replies."""

import base64
import hashlib
import hmac
import uuid
from urllib.parse import urlencode


def key_of(legacy_name):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, legacy_name))


def signed(key, owner, fields, *, name="Sim Owner", region="Mauve", object_key=None, secret=None):
    """The body and headers that a script would send. With a `secret`, it is one that can pair."""
    body = urlencode({k: v for k, v in fields.items() if v is not None}).encode()
    digest = hmac.digest(key.encode(), owner.encode() + b"\n" + body, "sha256")
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "X-Signature": base64.b64encode(digest).decode(),
        "X-SecondLife-Owner-Key": owner,
        "X-SecondLife-Owner-Name": name,
        "X-SecondLife-Region": f"{region} (255744, 257792)",
        "X-SecondLife-Object-Key": object_key or key_of(f"HUD of {owner}"),
    }
    if secret is not None:
        proof = hashlib.sha256((headers["X-Signature"] + secret).encode()).hexdigest()
        headers["X-Proof"] = secret[:24] + proof
    return body, headers


class Reply:
    """A reply, checked against the protocol's limits as it is read."""

    def __init__(self, status, data):
        self.status = status
        self.body = data.decode()
        self.lines = [line.partition(" ")[::2] for line in self.body.split("\n")]
        assert status < 500
        assert len(data) <= 2048
        assert self.lines[-1] == ("end", "")
        assert len(self.body.splitlines()) == len(self.lines)
        assert len(self.all("say")) <= 1
        assert len(self.all("button")) == len(self.buttons) <= 12
        limits = {"say": 1000, "tell": 1000, "hover": 254, "menu": 511, "announce": 500}
        for verb, rest in self.lines:
            assert len(rest.encode()) <= limits.get(verb, 1100), (verb, rest)
        assert all(1 <= len(label.encode()) <= 23 for label in self.buttons)

    def all(self, verb):
        return [rest for each, rest in self.lines if each == verb]

    def one(self, verb):
        return next(iter(self.all(verb)), None)

    @property
    def said(self):
        return self.one("say")

    @property
    def told(self):
        return "\n".join(self.all("tell"))

    @property
    def denied(self):
        """The refusal's code, or None."""
        return (self.one("deny") or "").partition(" ")[0] or None

    @property
    def buttons(self):
        return dict(button.split("|", 1) for button in self.all("button"))

    @property
    def first_button(self):
        """The command of the top left button. A dialog lists its rows from the bottom."""
        commands = list(self.buttons.values())
        return commands[(len(commands) - 1) // 3 * 3]

    @property
    def receipt(self):
        return (self.said or self.told).rpartition("#")[2][:10]

    def __repr__(self):
        return f"<{self.status} {self.body}>"


class Player:
    """`bob("attack susan")` sends a command and returns the Reply."""

    def __init__(self, service, legacy_name, system, *, realm, scope, region, name=None):
        self.service = service
        self.legacy_name = legacy_name
        self.key = key_of(legacy_name)
        self.name = name or legacy_name.split()[0]
        self.system, self.realm, self.region = system, realm, region
        self.hud_key = service.keys(realm)[scope]
        self.object_key = None
        self.seen = None
        # None means everyone else in the region, as if they all stood together.
        self.near = None
        self.last = None

    def request(self, command, **fields):
        near = self.near
        if near is None:
            others = [p for p in self.service.players if p.region == self.region]
            near = list({p.key: p for p in others if p.key != self.key}.values())[:20]
        form = {
            "realm": self.realm,
            "system": self.system,
            "id": str(uuid.uuid4()),
            "time": int(self.service.now),
            "cmd": command,
            "name": self.name,
            "near": ",".join(player.key for player in near),
            "seen": self.seen,
        }
        return signed(
            self.hud_key,
            self.key,
            form | fields,
            name=self.legacy_name,
            region=self.region,
            object_key=self.object_key,
        )

    def __call__(self, command, **fields):
        self.last = reply = self.service.post("/v1/hud", *self.request(command, **fields))
        self.seen = reply.one("seen") or self.seen
        return reply

    def do(self, command, **fields):
        """Send a command that must not be refused."""
        reply = self(command, **fields)
        assert reply.denied is None, reply
        return reply

    def press(self, label):
        """Press a button of the last reply's menu."""
        assert label in self.last.buttons, self.last
        return self.do(self.last.buttons[label])
