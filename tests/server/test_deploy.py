"""The files in deploy/, run for real as far as that needs no container engine and no systemd."""

import http.client
import http.server
import json
import re
import shlex
import socket
import ssl
import subprocess
import sys
import threading
import tomllib
from types import SimpleNamespace

import pytest
import yaml
from packaging.requirements import Requirement

from service.settings import VARIABLES, read_settings
from tests.server.clients import Hud, admin, fetch, player_key
from tests.support.processes import (
    ROOT,
    Process,
    RedisServer,
    Server,
    free_port,
    host_environment,
    require,
)

DEPLOY = ROOT / "deploy"


class Caddy(Process):
    """deploy/Caddyfile, moved to free loopback ports and given a certificate of Caddy's own."""

    def __init__(self, upstream_port, token=None):
        self.program = require("caddy")
        super().__init__()
        self.token = token
        self.port = free_port()
        self.plain = SimpleNamespace(port=free_port())
        self.plain.connect = lambda: http.client.HTTPConnection("localhost", self.plain.port)
        homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(self.folder))
        self.env = host_environment(
            DOMAIN="localhost", UPSTREAM=f"127.0.0.1:{upstream_port}", **homes
        )

    def start(self):
        local = (
            f"https_port {self.port}\nhttp_port {self.plain.port}\ndefault_bind 127.0.0.1\ndebug\n"
            f"admin off\nlocal_certs\nskip_install_trust\nstorage file_system {self.folder}\n"
        )
        config = self.folder / "Caddyfile"
        config.write_text((DEPLOY / "Caddyfile").read_text().replace("{\n", "{\n" + local, 1))
        command = [self.program, "run", "--config", config]
        self.launch(command, lambda: fetch(self, "GET", "/healthz"), env=self.env)

    def connect(self):
        trust = ssl.create_default_context(cafile=self.folder / "pki/authorities/local/root.crt")
        return http.client.HTTPSConnection("localhost", self.port, context=trust, timeout=30)


def deployed_redis():
    return RedisServer("--include", DEPLOY / "redis.conf")


@pytest.fixture(scope="module")
def stack():
    env = {"KNUCKLEBONE_TRUSTED_PROXIES": "127.0.0.1"}
    with (
        deployed_redis() as redis,
        Server(redis.url, env=env) as server,
        Caddy(server.port, server.token) as caddy,
    ):
        yield SimpleNamespace(redis=redis, server=server, caddy=caddy)


def test_redis_syncs_each_write_and_evicts_nothing(stack):
    config = stack.redis.client().config_get("*")
    assert (config["appendonly"], config["appendfsync"]) == ("yes", "always")
    assert config["maxmemory-policy"] == "noeviction"


def test_a_signed_request_passes_through_caddy_over_tls_and_plain_http(stack):
    hud = Hud(player_key(stack.caddy))
    assert hud.send(stack.caddy, "roll d20 für Ægir").line("say").count("für Ægir") == 1
    assert hud.send(stack.caddy.plain, "roll").line("say")
    assert Hud("wrong key").send(stack.caddy, "roll").status == 403


@pytest.mark.parametrize(
    "path", ["/v1/hud", "/v1/hud/", "//v1/hud", "/v1//hud", "/v1/announcer", "/v1/realms", "/"]
)
def test_a_post_is_never_redirected(stack, path):
    for entrance in (stack.caddy, stack.caddy.plain):
        assert 400 <= fetch(entrance, "POST", path, "a=1").status < 500


def test_trickling_uploads_through_caddy_hold_up_nobody(stack):
    uploads = [stack.caddy.connect() for _ in range(16)]
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Content-Length": "60000"}
    for upload in uploads:
        upload.request("POST", "/practice", b"a" * 40_000, headers)
    assert fetch(stack.caddy, "GET", "/").status == 200
    assert player_key(stack.caddy)
    for upload in uploads:
        upload.send(b"a" * 20_000)
    assert {upload.getresponse().status for upload in uploads} == {303}
    for upload in uploads:
        upload.close()


def test_a_browser_is_sent_to_https(stack):
    reply = fetch(stack.caddy.plain, "GET", "/setup?a=1")
    assert (reply.status, reply.headers["Location"]) == (301, "https://localhost/setup?a=1")


def test_forwarded_headers_count_only_from_a_named_proxy(stack):
    def script_from(server):
        headers = {
            "Authorization": f"Bearer {server.token}",
            "X-Forwarded-Proto": "https",
            "X-Forwarded-Host": "forwarded.example",
        }
        return fetch(server, "GET", "/v1/realms/main/scripts/rp_tools_dice.lsl", None, headers).text

    assert "https://forwarded.example" in script_from(stack.server)
    through_caddy = admin(stack.caddy, "/v1/realms/main/scripts/rp_tools_dice.lsl").text
    assert f"https://localhost:{stack.caddy.port}" in through_caddy
    for proxies in ("", "192.0.2.1"):
        with Server(stack.redis.url, env={"KNUCKLEBONE_TRUSTED_PROXIES": proxies}) as server:
            script = script_from(server)
            assert server.url in script
            assert "forwarded.example" not in script


def assert_huds_are_told_unavailable(*entrances):
    for entrance in entrances:
        reply = Hud("any key").send(entrance, "roll")
        assert (reply.status, reply.unavailable) == (200, True)
        assert reply.text.endswith("\nend")
        assert reply.headers["Content-Type"] == "text/plain; charset=utf-8"
        assert reply.seconds < 5


def test_a_service_that_is_down_broken_or_hung_reaches_huds_as_unavailable():
    port = free_port()
    with Caddy(port) as caddy:
        assert_huds_are_told_unavailable(caddy, caddy.plain)
        assert fetch(caddy, "POST", "/v1/announcer", "a=1").unavailable
        assert fetch(caddy, "GET", "/healthz").status == 503

        # With no methods of its own, this handler answers 501.
        with http.server.HTTPServer(("127.0.0.1", port), http.server.BaseHTTPRequestHandler) as bad:
            threading.Thread(target=bad.handle_request, daemon=True).start()
            assert_huds_are_told_unavailable(caddy)
        with socket.create_server(("127.0.0.1", port)):
            assert_huds_are_told_unavailable(caddy)
        assert "connection refused" in caddy.output
        assert "X-Signature" not in caddy.output


def test_the_images_health_check_tells_up_from_down(stack):
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    _, *check = json.loads(re.search(r"HEALTHCHECK[^[]*(\[.*\])", dockerfile)[1])

    def status(port):
        words = [word.replace("8000", str(port)) for word in check]
        return subprocess.run([sys.executable, *words], capture_output=True).returncode

    assert (status(stack.server.port), status(free_port())) == (0, 1)


def test_compose_needs_only_a_domain_and_publishes_only_the_proxy():
    text = (DEPLOY / "compose.yaml").read_text()
    services = yaml.safe_load(text)["services"]
    assert set(re.findall(r"\$\{(\w+)(?::\?|\})", text)) == {"DOMAIN"}
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    environment = {
        name: re.sub(r"\$\{.*\}", "dice.example.org" if "DOMAIN" in value else "", value)
        for name, value in services["knucklebone"]["environment"].items()
    }
    assert f"scratch:{environment.pop('TMPDIR')}" in services["knucklebone"]["volumes"]
    assert environment.keys() <= VARIABLES.keys()
    assert read_settings(environment).public_url == "https://dice.example.org"


def test_systemd_accepts_the_units(tmp_path):
    (tmp_path / "caddy.service.d").mkdir()
    (tmp_path / "caddy.service").write_text("[Service]\nExecStart=/bin/true\n")
    drop_in = (DEPLOY / "systemd/caddy-knucklebone.conf").read_text()
    (tmp_path / "caddy.service.d/knucklebone.conf").write_text(drop_in)
    units = [DEPLOY / "systemd/knucklebone.service", tmp_path / "caddy.service"]
    verified = subprocess.run(
        [require("systemd-analyze"), "verify", *units], capture_output=True, text=True
    )
    assert verified.returncode == 0, verified.stderr
    assert "knucklebone" not in verified.stderr


def test_the_units_command_starts_and_tells_systemd_so():
    unit = (DEPLOY / "systemd/knucklebone.service").read_text()
    line = re.search(r"^ExecStart=(.*) /opt/\S+ serve ", unit, re.MULTILINE)[1]
    server = Server()
    server.command[:0] = shlex.split(line.replace("${DOMAIN}", "dice.example.org"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        server.env["NOTIFY_SOCKET"] = str(server.folder / "notify")
        systemd.bind(server.env["NOTIFY_SOCKET"])
        systemd.settimeout(30)
        with server:
            assert systemd.recv(100).startswith(b"READY=1")
            assert "https://dice.example.org" in server.output


def test_the_pins_cover_what_the_project_asks_for():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())

    def pins(name):
        return dict(re.findall(r"^([\w.-]+)==(\S+)", (DEPLOY / name).read_text(), re.MULTILINE))

    run, dev = pins("requirements.txt"), pins("requirements-dev.txt")
    assert run.items() <= dev.items()
    for wanted, pinned in [
        (project["project"]["dependencies"], run),
        (project["dependency-groups"]["dev"], dev),
    ]:
        for requirement in map(Requirement, wanted):
            assert pinned[requirement.name] in requirement.specifier
