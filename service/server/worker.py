"""gunicorn's threaded worker, changed so that nothing but other HUDs can keep a HUD waiting.

The stock worker gives a connection a thread at once, so a few silent or slow clients take them
all. Here the event loop collects each request first, and HUDs have threads of their own.
"""

import contextlib
import re
import selectors
import signal
import socket
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from gunicorn.http.errors import NoMoreData
from gunicorn.http.parser import RequestParser
from gunicorn.util import write_error
from gunicorn.workers.gthread import ThreadWorker

from service.server import deadline

# Far above any HUD request. The rest of a larger one, such as a backup, is read by its thread.
COLLECT_BYTES = 32 * 1024
OTHER_THREADS = 4
STALLED_SECONDS = 15
# How long shutdown waits for a request that is already on its way.
LINGER_SECONDS = 0.3
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP)

HUD_REQUEST = re.compile(rb"POST /v1/(?:hud|announcer)[ ?]|GET /healthz[ ?]")
CONTENT_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*(\d{1,18})")


class Connection:
    def __init__(self, sock: socket.socket, client: Any) -> None:
        self.sock = sock
        self.client = client
        self.server = sock.getsockname()
        self.received = b""
        self.invited = False
        self.closing = False

    def has_whole_request(self) -> bool:
        """Whether enough has arrived to pass to a thread, where gunicorn parses it properly."""
        head_end = self.received.find(b"\r\n\r\n")
        if head_end < 0:
            # What can never become a request, such as a TLS greeting, is refused at once.
            return self.received.startswith(b"\x16") or b"\n\n" in self.received
        head = self.received[:head_end].lower()
        if b"\r\ntransfer-encoding:" in head:
            whole = self.received.endswith(b"\r\n0\r\n\r\n")
        else:
            length = CONTENT_LENGTH.search(head)
            whole = len(self.received) >= head_end + 4 + (int(length[1]) if length else 0)
        if not whole and not self.invited and b"\r\nexpect: 100-continue" in head:
            self.invited = True
            with contextlib.suppress(OSError):
                self.sock.send(b"HTTP/1.1 100 Continue\r\n\r\n")
        return whole

    def stream(self) -> Iterator[bytes]:
        yield self.received
        yield from iter(partial(self.sock.recv, 65536), b"")


class BufferingWorker(ThreadWorker):  # type: ignore[misc]
    alive: bool

    def init_process(self) -> None:
        # Connections that have not yet sent a whole request, and since when, oldest first.
        self.waiting: dict[Connection, float] = {}
        self.other_pool = ThreadPoolExecutor(OTHER_THREADS)
        super().init_process()

    def init_signals(self) -> None:
        super().init_signals()
        # Treat Ctrl-C as a graceful stop too, so that actions finish and the embedded store saves.
        for number in STOP_SIGNALS:
            signal.signal(number, self.handle_exit)

    def run(self) -> None:
        finished = self.method_queue
        self.poller.register(finished.fileno(), selectors.EVENT_READ, finished.run_callbacks)
        while self.alive and self.is_parent_alive():
            self.set_accept_enabled(bool(self.waiting) or self.nr_conns < self.worker_connections)
            self._turn(1.0, self.cfg.keepalive)
        self.alive = False
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        self.set_accept_enabled(False)
        for listener in self.sockets:
            listener.close()
        give_up = time.monotonic() + self.cfg.graceful_timeout - 2
        while self.nr_conns and time.monotonic() < give_up:
            self._turn(0.05, LINGER_SECONDS)

    def _turn(self, timeout: float, idle_limit: float) -> None:
        self.notify()
        self.wait_for_and_dispatch_events(timeout)
        cutoff = time.monotonic() - idle_limit
        while self.waiting:
            oldest, since = next(iter(self.waiting.items()))
            if since > cutoff and self.nr_conns < self.worker_connections:
                break
            self._close(oldest)

    def accept(self, listener: socket.socket) -> None:
        try:
            sock, client = listener.accept()
            sock.setblocking(False)
            connection = Connection(sock, client)
        except OSError:
            # Another worker was quicker, or the client has gone.
            return
        self.nr_conns += 1
        self._wait_for(connection)

    def _wait_for(self, connection: Connection) -> None:
        self.waiting[connection] = time.monotonic()
        self.poller.register(connection.sock, selectors.EVENT_READ, partial(self._read, connection))

    def _stop_waiting(self, connection: Connection) -> None:
        if self.waiting.pop(connection, None) is not None:
            self.poller.unregister(connection.sock)

    def _close(self, connection: Connection) -> None:
        self._stop_waiting(connection)
        self.nr_conns -= 1
        connection.sock.close()

    def _read(self, connection: Connection, sock: socket.socket) -> None:
        try:
            data = sock.recv(COLLECT_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._close(connection)
        elif not connection.closing:
            connection.received += data
            self._dispatch(connection)

    def _dispatch(self, connection: Connection) -> None:
        whole = connection.has_whole_request()
        if not whole and len(connection.received) < COLLECT_BYTES:
            return
        self._stop_waiting(connection)
        for_hud = whole and HUD_REQUEST.match(connection.received) is not None
        expires = time.monotonic() + (deadline.HUD_SECONDS if for_hud else deadline.OTHER_SECONDS)
        if not for_hud:
            # Other requests may block while they read or write a large body. A HUD's reply
            # fits in the socket's buffer, so its socket can stay non-blocking.
            connection.sock.settimeout(STALLED_SECONDS)
        pool = self.tpool if for_hud else self.other_pool
        pool.submit(self._answer, connection, whole, expires)

    def _answer(self, connection: Connection, whole: bool, expires: float) -> None:
        """Runs on a thread."""
        deadline.expires.set(expires)
        request, reusable = None, False
        try:
            source = [connection.received] if whole else connection.stream()
            parser = RequestParser(self.cfg, source, connection.client)
            request = next(parser)
            if not whole:
                request.force_close()
            if self.handle_request(request, connection) and parser.finish_body():
                connection.received = parser.unreader.take_buffered()
                reusable = True
        except NoMoreData:
            with contextlib.suppress(OSError):
                write_error(connection.sock, 400, "Bad Request", "This port speaks plain HTTP.")
        except (OSError, StopIteration):
            pass  # The client went away or stalled.
        except Exception as error:
            self.handle_error(request, connection.sock, None, error)
        finally:
            self.method_queue.defer(self._finish, connection, reusable)

    def _finish(self, connection: Connection, reusable: bool) -> None:
        if connection.sock.getblocking():
            connection.sock.setblocking(False)
        connection.invited = False
        self._wait_for(connection)
        if reusable:
            self._dispatch(connection)
            return
        # Closing with input unread would reset the connection, and could lose the reply.
        connection.closing = True
        connection.received = b""
        with contextlib.suppress(OSError):
            connection.sock.shutdown(socket.SHUT_WR)
