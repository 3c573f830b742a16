"""One client's connection: what it has sent so far, and what it has yet to be sent."""

import contextlib
import re
import socket
from collections.abc import Iterator
from functools import partial
from typing import Any

from service import costly

# Far above any HUD request, or the head of any other.
COLLECT_BYTES = 32 * 1024
# Above all that the site reads from a visitor who has not signed in.
LARGEST_COLLECTED = 5 * 1024 * 1024
# Above any public page.
LARGEST_UNSENT = 1024 * 1024
STALLED_SECONDS = 15
# Clicks wait while chunks are counted, so with more in one read a body is known by its ending.
MOST_CHUNKS = 1000
ENDING_BYTES = 512

CONTENT_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*(\d{1,18})")
CHUNKED = re.compile(rb"\r\ntransfer-encoding:[^\r]*chunked")
LAST_CHUNK = re.compile(rb"\r\n0+(?:;.*)?\r\n(?:.+\r\n)*+\r\n\Z")
CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]++)[ \t]*+(?:;.*)?\r")


class Connection:
    def __init__(self, sock: socket.socket, client: Any) -> None:
        self.sock = sock
        self.client = client
        self.server = sock.getsockname()
        self.received = bytearray()
        self.unsent = b""
        self.closing = False
        self.expect_request()

    def expect_request(self) -> None:
        self.invited = False
        # Where the chunks of the body that have been counted end.
        self._chunks_end = 0

    def has_whole_request(self) -> bool:
        """Whether enough has arrived to pass to a thread, where gunicorn parses it properly."""
        head_end = self.received.find(b"\r\n\r\n", 0, COLLECT_BYTES)
        if head_end < 0:
            # What can never become a request, such as a TLS greeting, is refused at once.
            endless = len(self.received) >= COLLECT_BYTES
            return endless or self.received.startswith(b"\x16") or b"\n\n" in self.received
        head = self.received[:head_end].lower()
        if CHUNKED.search(head):
            # gunicorn refuses a request that has a length as well.
            whole = bool(CONTENT_LENGTH.search(head)) or self._has_last_chunk(head_end + 4)
        else:
            whole = len(self.received) >= head_end + 4 + _declared_length(head)
        if not whole and not self.invited and b"\r\nexpect: 100-continue" in head:
            self.invited = True
            with contextlib.suppress(OSError):
                self.sock.send(b"HTTP/1.1 100 Continue\r\n\r\n")
        return whole

    def _has_last_chunk(self, body_start: int) -> bool:
        """Goes by the chunks' sizes, as data may look like the end, and more may follow it."""
        received = self.received
        for _ in range(MOST_CHUNKS):
            start = self._chunks_end or body_start
            line_end = received.find(b"\n", start, start + COLLECT_BYTES)
            if line_end < 0:
                return len(received) >= start + COLLECT_BYTES
            size_line = CHUNK_SIZE.fullmatch(received, start, line_end)
            if not size_line:
                return True  # gunicorn will refuse it.
            size = int(size_line[1], 16)
            if size == 0:
                # Trailers may come before the empty line.
                most = start + COLLECT_BYTES
                return received.find(b"\n\r\n", line_end, most) >= 0 or len(received) >= most
            end = line_end + 1 + size + 2
            if len(received) < end:
                return False
            self._chunks_end = end
        return bool(LAST_CHUNK.search(received[-ENDING_BYTES:]))

    def is_too_large_to_collect(self) -> bool:
        """Whether this is an upload, such as a backup, whose thread must read it as it comes."""
        head = self.received[: self.received.find(b"\r\n\r\n", 0, COLLECT_BYTES) + 1].lower()
        return max(_declared_length(head), len(self.received)) > LARGEST_COLLECTED

    def collected(self) -> Iterator[bytes]:
        """In pieces, because gunicorn copies the rest of a piece at each chunk of a body."""
        received = bytes(self.received)
        for at in range(0, len(received), COLLECT_BYTES):
            yield received[at : at + COLLECT_BYTES]

    def stream(self) -> Iterator[bytes]:
        yield from self.collected()
        yield from iter(partial(self.sock.recv, 65536), b"")

    def send_some(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self.unsent = self.unsent[self.sock.send(self.unsent) :]


def _declared_length(head: bytearray) -> int:
    length = CONTENT_LENGTH.search(head)
    return int(length[1]) if length else 0


class Unhurried:
    """Stands in for a connection and its socket while gunicorn writes a reply.

    What a slow reader has not yet taken is left for the event loop to send, so no thread waits.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.sock = self
        self.client, self.server = connection.client, connection.server

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection.sock, name)

    def send(self, data: bytes) -> int:
        self.sendall(data)
        return len(data)

    def sendall(self, data: bytes) -> None:
        connection = self._connection
        connection.unsent += data
        connection.send_some()
        if len(connection.unsent) > LARGEST_UNSENT:
            # A download, such as a backup, is made no faster than it is taken.
            rest, connection.unsent = memoryview(connection.unsent), b""
            connection.sock.settimeout(STALLED_SECONDS)
            with costly.while_waiting.get()():
                while rest:
                    rest = rest[connection.sock.send(rest) :]
            connection.sock.setblocking(False)
