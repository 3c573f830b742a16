"""gunicorn's threaded worker, changed so that nothing but other HUDs can keep a HUD waiting.

The stock worker gives a connection a thread at once, so a few silent or slow clients take them
all. Here the event loop collects each request first and sends what a slow reader has left. HUDs
have threads of their own, and so do the uploads that are too large to collect.
"""

import contextlib
import re
import selectors
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from gunicorn.http.errors import NoMoreData
from gunicorn.http.parser import RequestParser
from gunicorn.util import write_error
from gunicorn.workers.gthread import ThreadWorker

from service import costly
from service.server import deadline
from service.server.connection import COLLECT_BYTES, STALLED_SECONDS, Connection, Unhurried
from service.server.page_gate import PageGate

# Pages that are made at once, and uploads that are read at once.
OTHER_THREADS = 4
# The memory that large requests and replies may take while they are on their way.
MOST_HELD_BYTES = 32 * 1024 * 1024
# How long shutdown waits for a request that is already on its way.
LINGER_SECONDS = 0.3
# A full worker closes its longest idle connection, but first gives it this long to speak.
GRACE_SECONDS = 0.1
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP)

HUD_REQUEST = re.compile(rb"POST /v1/(?:hud|announcer)[ ?]|GET /healthz[ ?]")
BACKUP_REQUEST = re.compile(rb"[A-Z]+ /(?:v1/realms|console)/[^/ ]+/backup")


class BufferingWorker(ThreadWorker):  # type: ignore[misc]
    alive: bool

    def init_process(self) -> None:
        # Connections that wait for their client, and since when, oldest first.
        self.waiting: dict[Connection, float] = {}
        # The size of each large request or reply that is in memory.
        self.held: dict[Connection, int] = {}
        page_threads = ThreadPoolExecutor(2 * OTHER_THREADS + costly.MOST_WAITING)
        self.pages = page_threads, PageGate(OTHER_THREADS)
        self.uploads = ThreadPoolExecutor(OTHER_THREADS), PageGate(OTHER_THREADS)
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
            has_room = self.nr_conns < self.worker_connections
            self.set_accept_enabled(has_room)
            self._turn(1.0 if has_room else GRACE_SECONDS, self.cfg.keepalive)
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
        had_its_chance = time.monotonic() - GRACE_SECONDS
        self.wait_for_and_dispatch_events(timeout)
        cutoff = time.monotonic() - idle_limit
        while self.waiting:
            oldest, since = next(iter(self.waiting.items()))
            makes_room = self.nr_conns >= self.worker_connections and since <= had_its_chance
            if since > cutoff and not makes_room:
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
        if connection.unsent:
            event, ready = selectors.EVENT_WRITE, self._write
        else:
            event, ready = selectors.EVENT_READ, self._read
        self.poller.register(connection.sock, event, partial(ready, connection))

    def _stop_waiting(self, connection: Connection) -> None:
        if self.waiting.pop(connection, None) is not None:
            self.poller.unregister(connection.sock)

    def _close(self, connection: Connection) -> None:
        self._stop_waiting(connection)
        self.held.pop(connection, None)
        self.nr_conns -= 1
        connection.sock.close()

    def _read(self, connection: Connection, sock: socket.socket) -> None:
        if connection not in self.waiting:
            return  # It was closed to make room, after this event was found.
        try:
            data = sock.recv(2 * COLLECT_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._close(connection)
        elif not connection.closing:
            connection.received += data
            size = len(connection.received)
            if size < COLLECT_BYTES or self._hold(connection, size):
                self._dispatch(connection)

    def _hold(self, connection: Connection, size: int) -> bool:
        """Count a large request or reply, and drop the slowest if there is no room for all.

        Returns whether this one is still open.
        """
        if abs(size - self.held.get(connection, 0)) >= COLLECT_BYTES:
            # It is making headway, so its time starts again.
            self.held[connection] = size
            del self.waiting[connection]
            self.waiting[connection] = time.monotonic()
            while sum(self.held.values()) > MOST_HELD_BYTES and connection in self.waiting:
                self._close(next(each for each in self.waiting if each in self.held))
        return connection in self.waiting

    def _write(self, connection: Connection, sock: socket.socket) -> None:
        if connection not in self.waiting:
            return
        try:
            connection.send_some()
        except OSError:
            self._close(connection)
            return
        if connection.unsent:
            self._hold(connection, len(connection.unsent) + len(connection.received))
        else:
            self._stop_waiting(connection)
            self._finish(connection, not connection.closing)

    def _dispatch(self, connection: Connection) -> None:
        whole = connection.has_whole_request()
        if not whole and not connection.is_too_large_to_collect():
            return
        self._stop_waiting(connection)
        if whole and HUD_REQUEST.match(connection.received):
            expires = time.monotonic() + deadline.HUD_SECONDS
            self.tpool.submit(self._answer, connection, whole, expires)
            return
        pool, gate = self.pages if whole else self.uploads
        for_backup = BACKUP_REQUEST.match(connection.received)
        seconds = deadline.BACKUP_SECONDS if for_backup else deadline.OTHER_SECONDS
        expires = time.monotonic() + seconds
        pool.submit(gate.run, partial(self._answer, connection, whole, expires))

    def _answer(self, connection: Connection, whole: bool, expires: float) -> None:
        """Runs on a thread."""
        deadline.expires.set(expires)
        request, reusable = None, False
        try:
            if not whole:
                connection.sock.settimeout(STALLED_SECONDS)
            source = connection.collected() if whole else connection.stream()
            parser = RequestParser(self.cfg, source, connection.client)
            request = next(parser)
            if not whole:
                request.force_close()
            replying = Unhurried(connection) if whole else connection
            if self.handle_request(request, replying) and parser.finish_body():
                # The next request may have arrived too, in pieces that the parser has yet to take.
                connection.received = bytearray().join([parser.unreader.take_buffered(), *source])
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
        connection.expect_request()
        if not reusable:
            connection.closing = True
            connection.received.clear()
        self.held.pop(connection, None)
        self._wait_for(connection)
        if connection.unsent:
            self._hold(connection, len(connection.unsent) + len(connection.received))
        elif not reusable:
            # Closing with input unread would reset the connection, and could lose the reply.
            with contextlib.suppress(OSError):
                connection.sock.shutdown(socket.SHUT_WR)
        elif connection.received:
            self._dispatch(connection)
