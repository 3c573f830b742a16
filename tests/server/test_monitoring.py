import json
import logging
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from service.monitoring.logs import FoldRepeats, Formatter
from tests.server.clients import Hud, fetch, player_key, raw_socket
from tests.server.inspection import metric, workers
from tests.support.processes import RedisServer, Server, wait_until


def record(message, **fields):
    return logging.makeLogRecord({"msg": message, "levelno": 40, "levelname": "ERROR"} | fields)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("token p@ss here", "token [secret] here"),
        ("redis://:p%40ss@host", "redis://:[secret]@host"),
        ("connecting to 192.0.2.7:6379.", "connecting to [address]:6379."),
        ("from 2001:db8::7 and ::1", "from [address] and [address]"),
        ("at 12:30:45 with 3.11.7, kb:{main}:rev", "at 12:30:45 with 3.11.7, kb:{main}:rev"),
    ],
)
def test_secrets_and_addresses_are_hidden(message, shown):
    line = json.loads(Formatter(["p@ss"], as_json=True).format(record(message, detail=message)))
    assert line["message"] == line["detail"] == shown


@pytest.mark.parametrize("as_json", [True, False])
def test_text_cannot_forge_a_log_line(as_json):
    line = Formatter([], as_json=as_json).format(record("a\nerror: b\x1b[2J\u2028"))
    assert line.isprintable()


def test_a_repeated_error_is_logged_once_in_a_while_with_a_count():
    folder = FoldRepeats()
    records = [record("down", created=1000.0 + second) for second in range(11)]
    assert [r.created for r in records if folder.filter(r)] == [1000, 1010]
    assert records[-1].repeats == 9
    assert folder.filter(record("something else", created=1010.0, lineno=7))


def test_metrics_and_logs_of_a_running_service():
    with (
        RedisServer("--user", "kb", "on", ">hunter2", "~*", "+@all") as redis,
        Server(
            redis.url.replace("//", "//kb:hunter2@"),
            workers=2,
            env={"KNUCKLEBONE_LOG_LEVEL": "debug"},
        ) as server,
    ):
        for header in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}):
            assert fetch(server, "GET", "/metrics", headers=header).status == 401

        # Each worker in turn is the only one awake, so that both are sure to count.
        hud = Hud(player_key(server))
        wait_until(lambda: len(workers(server)) == 2, "both workers")
        for asleep in workers(server):
            os.kill(asleep, signal.SIGSTOP)
            with ThreadPoolExecutor(8) as pool:
                assert all(r.line("say") for r in pool.map(hud.send, [server] * 40, ["roll"] * 40))
            os.kill(asleep, signal.SIGCONT)
        os.kill(asleep, signal.SIGKILL)
        wait_until(lambda: asleep not in workers(server), "the worker to end")
        assert Hud("wrong key").send(server, "roll").status == 403
        with raw_socket(server) as sock:
            sock.sendall(f"GET / HTTP/1.1\r\nX-Key {hud.key}\r\n\r\n".encode())
            assert b" 400 " in sock.recv(1000)
        redis.kill()
        assert all(hud.send(server, "roll").unavailable for _ in range(3))

        assert metric(server, "knucklebone_requests_total", route="hud", status="200") == 83
        assert metric(server, "knucklebone_requests_total", route="hud", status="403") == 1
        assert metric(server, "knucklebone_request_seconds_count", route="hud") == 84
        assert metric(server, "knucklebone_unavailable_total") == 3

        banner, _, rest = server.output.partition("Ctrl-C stops it.\n")
        lines = [json.loads(line) for line in rest.splitlines()]
        assert sum(line.get("path") == "/v1/hud" for line in lines) == 84
        assert any("Connection" in str(line) for line in lines if line["level"] != "debug")
        assert [line["this_hour"] for line in lines if "this_hour" in line] == [1]
        for secret in (server.token, hud.key, "hunter2"):
            assert secret not in banner + rest
        assert "127.0.0.1" not in rest
