"""Slow, idle and unusual clients, against one worker."""

import contextlib
import http.client
import re
import select
import socket
import sys
import time

import pytest

from service.server.connection import Connection
from tests.server.clients import Hud, fetch, player_key, raw_socket
from tests.server.inspection import metric
from tests.support.processes import Server

# A low limit on open files, so that a few hundred connections are more than it can hold.
# A stalled upload is given up sooner too.
CRAMPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (300, 300));"
    "from service.server import worker; worker.STALLED_SECONDS = 3;"
    "from service.cli import main; main()"
)


@pytest.fixture(scope="module")
def server():
    server = Server(embedded=True)
    server.command = [sys.executable, "-c", CRAMPED]
    with server:
        yield server


@pytest.fixture
def hud(server):
    return Hud(player_key(server))


def read_reply(sock):
    response = http.client.HTTPResponse(sock)
    response.begin()
    return response.status, response.read().decode()


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"POST /v1/hud HTTP/1.1\r\nHost: loc",
        b"POST /v1/hud HTTP/1.1\r\nHost: a\r\nContent-Length: 500\r\n\r\nrealm=",
        b"POST /v1/hud HTTP/1.1\r\nHost: a\r\nContent-Length: 500\r\nExpect: 100-continue\r\n\r\n",
        b"POST /v1/hud HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nff\r\n0\r\n\r\n",
        b"GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n",
    ],
    ids=["silent", "half a head", "half a body", "expects", "half a chunk", "never hangs up"],
)
def test_stalled_connections_cannot_starve_a_hud(server, hud, sent):
    with contextlib.ExitStack() as stack:
        for _ in range(150):
            stack.enter_context(raw_socket(server)).sendall(sent)
        reply = hud.send(server, "roll")
    assert reply.line("say")
    assert reply.seconds < 5


def test_a_request_that_takes_the_last_connection_is_answered(server):
    with contextlib.ExitStack() as stack:
        socks = []
        for _ in range(150):
            socks.append(stack.enter_context(raw_socket(server)))
            socks[-1].sendall(b"GET /r/main/rules HTTP/1.1\r\nHost: a\r\n\r\n")
        assert {read_reply(sock)[0] for sock in socks} == {200}


def test_stalled_uploads_cannot_starve_a_hud(server, hud):
    head = (
        "PATCH /v1/realms/main/characters/nobody/rptools HTTP/1.1\r\nHost: a\r\n"
        f"Authorization: Bearer {server.token}\r\nContent-Length: 60000\r\n\r\n"
    )
    with contextlib.ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(raw_socket(server)).sendall(head.encode() + b" " * 40_000)
        assert hud.send(server, "roll").line("say")


FORM = "POST /practice HTTP/1.1\r\nHost: a\r\nContent-Type: application/x-www-form-urlencoded\r\n"
TRICKLES = {
    "a form": f"{FORM}Content-Length: 60000\r\n\r\n" + "a" * 40_000,
    "in chunks": f"{FORM}Transfer-Encoding: chunked\r\n\r\nffff\r\n" + "a" * 40_000,
    "an endless head": FORM + "".join(f"X-{n}: {'a' * 4000}\r\n" for n in range(10)),
    "the rules editor's": FORM.replace("/practice", "/console/main/rules/vos")
    + "Content-Length: 3000000\r\n\r\n"
    + "a" * 400_000,
    "too large to collect": f"{FORM}Content-Length: 90000000\r\n\r\n" + "a" * 40_000,
}


def assert_serves_everyone(server, stalled):
    """A thread gives up on a stalled client by closing it, so those are checked too."""
    assert fetch(server, "GET", "/").status == 200
    headers = {"Authorization": f"Bearer {server.token}"}
    padded = b'{"text": "Hear ye"}'.ljust(100_000)
    assert fetch(server, "POST", "/v1/realms/main/announcements", padded, headers).status < 500
    assert not select.select(stalled, [], [], 0)[0]


@pytest.mark.parametrize("kind", TRICKLES)
def test_trickling_uploads_hold_up_neither_the_site_nor_the_api(server, kind):
    with contextlib.ExitStack() as stack:
        socks = [stack.enter_context(raw_socket(server)) for _ in range(32)]
        for sock in socks:
            sock.sendall(TRICKLES[kind].encode())
        if refusal := {"an endless head": 400, "too large to collect": 413}.get(kind):
            assert {read_reply(sock)[0] for sock in socks} == {refusal}
        assert_serves_everyone(server, [] if refusal else socks)


def test_the_slowest_uploads_are_dropped_when_they_would_fill_the_memory(server):
    with contextlib.ExitStack() as stack:
        socks = [stack.enter_context(raw_socket(server)) for _ in range(10)]
        for sock in socks:
            sock.sendall(f"{FORM}Content-Length: 4000001\r\n\r\n".encode() + b"a" * 4_000_000)
        assert select.select(socks[:-1], [], [], 30)[0]
        socks[-1].sendall(b"a")
        assert read_reply(socks[-1])[0] == 413


def test_clients_that_do_not_read_hold_up_nobody_and_lose_nothing(server):
    path = "/v1/openapi.json"
    whole = fetch(server, "GET", path).text
    # More than the socket's buffers hold.
    copies = 5_000_000 // len(whole)
    with contextlib.ExitStack() as stack:
        socks = [stack.enter_context(raw_socket(server)) for _ in range(4)]
        for sock in socks:
            request = f"GET {path} HTTP/1.1\r\nHost: a\r\n"
            sock.sendall(f"{request}\r\n".encode() * copies)
            sock.sendall(f"{request}Connection: close\r\n\r\n".encode())
        answered = [-1]
        while len(set(answered[-3:])) > 1 or len(answered) < 3:
            time.sleep(0.05)
            answered.append(metric(server, "knucklebone_requests_total", route="api"))
        assert_serves_everyone(server, [])
        for sock in reversed(socks):
            assert sock.makefile("rb").read().decode().count(whole) == copies + 1


def test_a_request_may_arrive_a_byte_at_a_time(server, hud):
    with raw_socket(server) as sock:
        for byte in hud.wire("roll"):
            sock.sendall(bytes([byte]))
        assert "say " in read_reply(sock)[1]


def test_one_connection_serves_requests_in_turn_and_sent_together(server, hud):
    with raw_socket(server) as sock:
        sock.sendall(hud.wire("roll d20 first"))
        assert "first" in read_reply(sock)[1]
        sock.sendall(hud.wire("roll d20 second") + hud.wire("roll d20 third", Connection="close"))
        rest = sock.makefile("rb").read()
    assert rest.count(b" 200 OK") == 2
    assert rest.index(b"second") < rest.index(b"third")


def test_requests_sent_together_are_all_answered_however_they_fall_into_pieces(server, hud):
    padding = {f"X-Padding-{at}": "x" * 7000 for at in range(3)}
    wires = [hud.wire(f"roll d20 number{at}", **padding) for at in range(4)]
    with raw_socket(server) as sock:
        sock.sendall(b"".join(wires) + hud.wire("roll d20 number4", Connection="close"))
        replies = sock.makefile("rb").read()
    assert re.findall(rb"say .*number(\d)", replies) == [b"0", b"1", b"2", b"3", b"4"]


def test_a_chunked_body_is_read(server, hud):
    body, headers = hud.signed("roll")
    reply = fetch(server, "POST", "/v1/hud", iter([body[:9].encode(), body[9:].encode()]), headers)
    assert reply.line("say")


def chunked(wire, size=40, ending=b"0\r\n\r\n"):
    head, _, body = wire.partition(b"\r\n\r\n")
    head = re.sub(rb"Content-Length: \d+", b"Transfer-Encoding: chunked", head)
    pieces = [body[at : at + size] for at in range(0, len(body), size)]
    return b"".join([head, b"\r\n\r\n", *(b"%x\r\n%b\r\n" % (len(p), p) for p in pieces), ending])


@pytest.mark.parametrize("ending", [b"0\r\n\r\n", b"000;a=b\r\n\r\n", b"0\r\nX-Sum: 1\r\n\r\n"])
def test_chunked_requests_sent_together_are_answered_however_they_end(server, hud, ending):
    wires = [chunked(hud.wire(f"roll d20 number{at}"), 40 + at, ending) for at in range(2)]
    with raw_socket(server) as sock:
        sock.sendall(b"".join(wires) + hud.wire("roll d20 number2", Connection="close"))
        replies = sock.makefile("rb").read()
    assert re.findall(rb"say .*number(\d)", replies) == [b"0", b"1", b"2"]


@pytest.mark.parametrize(("size", "repeats"), [(4, 3), (100, 3), (1, 300), (6, 700)])
def test_a_chunked_request_is_whole_at_its_last_byte_and_no_sooner(size, repeats):
    body = b"a\r\n0\r\n\r\nb\r\n0\r\n" * repeats
    wire = chunked(b"POST / HTTP/1.1\r\nContent-Length: 0\r\n\r\n" + body, size)
    with socket.socket() as sock:
        connection, whole_at = Connection(sock, None), []
        for byte in wire:
            connection.received.append(byte)
            if connection.has_whole_request():
                whole_at.append(len(connection.received))
    assert whole_at == [len(wire)]


@pytest.mark.parametrize("ending", [b"0\r\n\r\n", b"000;a=b\r\n\r\n", b"0\r\nX-Sum: 1\r\n\r\n"])
def test_thousands_of_chunks_that_arrive_at_once_are_whole_however_they_end(ending):
    wire = chunked(b"POST / HTTP/1.1\r\nContent-Length: 0\r\n\r\n" + b"0" * 5000, 1, ending)
    with socket.socket() as sock:
        for missing in range(len(ending) + 8):
            connection = Connection(sock, None)
            connection.received += wire[: len(wire) - missing]
            assert connection.has_whole_request() == (missing == 0)


@pytest.mark.parametrize("coding", ["identity", "gzip", "chunked"])
def test_a_transfer_encoding_beside_a_length_is_refused_at_once(server, hud, coding):
    with raw_socket(server) as sock:
        sock.sendall(hud.wire("roll", **{"Transfer-Encoding": coding}))
        assert read_reply(sock)[0] == 400


@pytest.mark.parametrize(
    "framing", ["Content-Length: 9000000\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\nffffff\r\n"]
)
@pytest.mark.parametrize(("fault", "status"), [("stalled", 408), ("ended before", 400)])
def test_a_large_upload_that_fails_on_the_way_is_told_why(server, framing, fault, status):
    head = f"PUT /v1/realms/main/backup HTTP/1.1\r\nAuthorization: Bearer {server.token}\r\n"
    with raw_socket(server) as sock:
        sock.sendall(f"{head}Host: a\r\n{framing}".encode() + b" " * 6_000_000)
        if fault != "stalled":
            sock.shutdown(socket.SHUT_WR)
        answer, text = read_reply(sock)
    assert (answer, fault in text) == (status, True)


def test_a_client_that_waits_to_be_asked_for_its_body_is_asked(server, hud):
    head, _, body = hud.wire("roll", Expect="100-continue").partition(b"\r\n\r\n")
    with raw_socket(server) as sock:
        sock.sendall(head + b"\r\n\r\n")
        assert sock.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        sock.sendall(body)
        assert "say " in read_reply(sock)[1]


@pytest.mark.parametrize("size", [9_000, 3_000_000])
def test_an_oversized_request_gets_its_refusal(server, hud, size):
    reply = fetch(server, "POST", "/v1/hud", b"x" * size, hud.signed("roll")[1])
    assert reply.status == 413


@pytest.mark.parametrize(
    "sent",
    [
        b"nonsense\r\n\r\n",
        b"GET / HTTP/1.1\nHost: a\n\n",
        b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
        b"POST /v1/hud HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
        b"POST /v1/hud HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nwords\r\n",
    ],
    ids=["words", "bare line feeds", "https", "bad length", "bad chunk"],
)
def test_what_is_not_http_gets_400(server, sent):
    with raw_socket(server) as sock:
        sock.sendall(sent)
        assert read_reply(sock)[0] == 400
