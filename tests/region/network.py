"""llHTTPRequest: the simulator's headers, limits and throttles, and faults on demand.

Whatever public host a script names, the request goes to the service on loopback, as if through
a proxy that ends HTTPS.
"""

import base64
import contextlib
import http.client
import ipaddress
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from lummao import Key

from tests.region.grid import NULL_KEY, LimitBroken, Window

HTTP_METHOD, HTTP_MIMETYPE, HTTP_VERBOSE_THROTTLE, HTTP_CUSTOM_HEADER = 0, 1, 4, 5
PUBLIC_HOST = "referee.example.org"
MAX_REPLY = 2048
ONE_WAY = 0.1

FAULTS = {
    "lost": "the service acts, and no reply comes",
    "twice": "the request is delivered twice, and the second reply comes",
    "cut": "the service acts, and its reply is cut in half",
    "slow": "the service acts, and its reply takes 14 s",
    "timeout": "the service acts, and a 499 comes when the simulator stops waiting",
    "bad gateway": "the service acts, and a proxy answers 502",
    "throttled": "the call returns NULL_KEY; on Second Life, so do all until 20 s of silence",
    "refused": "the call returns NULL_KEY, or an empty key on OpenSimulator",
    # A number is a status from a proxy, and a (status, body) pair is that whole answer.
    # The service hears nothing of either.
}


@dataclass
class Request:
    time: float
    fields: dict
    fault: object = None
    status: int | None = None
    reply: str | None = None


class Bucket:
    """OpenSimulator's throttle."""

    def __init__(self, rate, burst):
        self.rate, self.burst = rate, burst
        self.tokens, self.then = burst, 0

    def count(self, now):
        self.tokens = min(self.burst, self.tokens + (now - self.then) * self.rate) - 1
        self.then = now
        if self.tokens < -1e-6:
            raise LimitBroken(f"More than {self.rate} requests a second, burst {self.burst}")


class Network:
    def __init__(self, grid, port, admin_token):
        self.grid, self.port, self.admin_token = grid, port, admin_token
        self.down = False
        # In the address of the scripts that are fetched from now on.
        self.scheme = "https"
        self._shut_until = {}
        if grid.opensim:
            self._by_object = defaultdict(lambda: Bucket(1, 3))
            self._by_owner = defaultdict(lambda: Bucket(25, 5))
        else:
            self._by_object = defaultdict(lambda: Window("requests from one object", 25, 20))
            self._by_owner = defaultdict(lambda: Window("requests from one owner", 1000, 20))

    def fetch_script(self, name, realm, scope, panel=False):
        query = {"scope": scope, "panel": panel, "grid": not self.grid.has_hmac and "opensim"}
        query = urlencode({name: value for name, value in query.items() if value})
        path = f"/v1/realms/{realm}/scripts/{name}?{query}"
        headers = {"Authorization": f"Bearer {self.admin_token}", "Host": PUBLIC_HOST}
        headers["X-Forwarded-Proto"] = self.scheme
        status, _, source = self._exchange("GET", path, headers, None)
        assert status == 200, f"GET {path}: {status} {source.decode()}"
        return source.decode()

    def request(self, thing, url, options, body):
        now = self.grid.now
        self._by_object[thing.key].count(now)
        self._by_owner[thing.owner.key].count(now)
        shut = now < self._shut_until.get(thing.key, 0)
        fault = "throttled" if shut else thing.faults.popleft() if thing.faults else None
        if not _is_public(url):
            fault = "refused"
        record = Request(now, dict(parse_qsl(body, keep_blank_values=True)), fault)
        if "cmd64" in record.fields:
            sent = record.fields["cmd64"].replace(" ", "+")
            record.fields["cmd"] = base64.b64decode(sent).decode()
        thing.requests.append(record)
        if fault == "throttled" and not self.grid.opensim:
            self._shut_until[thing.key] = now + 20
        if fault in ("throttled", "refused"):
            return "" if fault == "refused" and self.grid.opensim else NULL_KEY

        key = self.grid.new_key()
        method, headers = self._headers(thing, options)
        headers["Host"] = urlsplit(url).netloc
        headers["X-Forwarded-Proto"] = urlsplit(url).scheme
        if self.grid.opensim and not "".join(headers.values()).isascii():
            record.fault = (499, "Request headers must contain only ASCII characters.")
        headers = {name: value.encode() for name, value in headers.items()}
        call = (method, urlsplit(url).path, headers, body.encode())
        thing.in_flight.add(key)
        self.grid.later(ONE_WAY, lambda: self._arrive(thing, key, record, call))
        return key

    def _arrive(self, thing, key, record, call):
        fault = 502 if self.down else record.fault
        delay, metadata = ONE_WAY, []
        if isinstance(fault, int):
            status, text = fault, "<html>The proxy has no answer.</html>"
        elif isinstance(fault, tuple):
            status, text = fault
        else:
            status, text = self._ask_service(call)
        if fault == "twice":
            status, text = self._ask_service(call)
        elif fault == "cut":
            text = text[: len(text) // 2]
            metadata = [] if self.grid.opensim else [0, len(text.encode())]
        elif fault == "slow":
            delay = 14
        elif fault == "timeout":
            status, text, delay = 499, "", 30 if self.grid.opensim else 60
        elif fault == "bad gateway":
            status, text = 502, "<html>Bad gateway</html>"
        elif fault == "lost":
            thing.in_flight.discard(key)
        record.status, record.reply = status, text
        self.grid.later(delay, lambda: self._respond(thing, key, status, metadata, text))

    def _respond(self, thing, key, status, metadata, text):
        if key not in thing.in_flight:
            return
        thing.in_flight.remove(key)
        # Whether a 499 counts is unknown, so it does.
        if status >= 499 and not self.grid.opensim:
            thing.script.server_errors.count(self.grid.now)
        thing.script.post("http_response", Key(key), status, metadata, text)

    def _ask_service(self, call):
        status, content_type, body = self._exchange(*call)
        if status >= 500:
            raise LimitBroken(f"The service answered a script with {status}: {body!r}")
        if content_type.lower() != "text/plain; charset=utf-8":
            raise LimitBroken(f"A {status} came as {content_type}, which a script may misread")
        if len(body) > MAX_REPLY:
            raise LimitBroken(f"A reply of {len(body)} bytes would be cut: {body!r}")
        return status, body.decode()

    def _exchange(self, method, path, headers, body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        with contextlib.closing(connection):
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.getheader("Content-Type", ""), response.read()

    def _headers(self, thing, options):
        method = "GET"
        unsure_of_owner = thing.group == thing.owner.key and not self.grid.opensim
        headers = {
            "Content-Type": "text/plain;charset=utf-8",
            "X-SecondLife-Shard": self.grid.shard,
            "X-SecondLife-Region": f"{thing.region.name} (255744, 257792)",
            "X-SecondLife-Local-Position": "({:f}, {:f}, {:f})".format(*thing.position),
            "X-SecondLife-Local-Velocity": "(0.000000, 0.000000, 0.000000)",
            "X-SecondLife-Local-Rotation": "(0.000000, 0.000000, 0.000000, 1.000000)",
            # What Second Life sends for a group is unknown, so this is the case that fails.
            "X-SecondLife-Owner-Key": NULL_KEY if unsure_of_owner else thing.owner.key,
            "X-SecondLife-Owner-Name": thing.owner.name,
            "X-SecondLife-Object-Key": thing.key,
            "X-SecondLife-Object-Name": thing.name,
        }
        if not self.grid.opensim:
            headers["User-Agent"] = "Second-Life-LSL/2026-01-06.1 (https://secondlife.com)"
            headers["Accept"] = "text/*, application/xhtml+xml, application/json"
            headers["Accept-Charset"] = "utf-8;q=1.0, *;q=0.5"
            headers["Pragma"] = "no-cache"
        values = iter(options)
        for option in values:
            if option == HTTP_METHOD:
                method = next(values)
            elif option == HTTP_MIMETYPE:
                headers["Content-Type"] = next(values)
            elif option == HTTP_VERBOSE_THROTTLE:
                next(values)
            elif option == HTTP_CUSTOM_HEADER:
                name, value = next(values), next(values)
                if name.lower() in map(str.lower, ["Host", *headers]) or len(name + value) > 253:
                    raise LimitBroken(f"The header {name} is refused")
                headers[name] = value
            else:
                raise LimitBroken(f"HTTP option {option} is not simulated")
        return method, headers


def _is_public(url):
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or " " in url:
        return False
    try:
        return ipaddress.ip_address(parts.hostname).is_global
    except ValueError:
        return "." in parts.hostname
