"""Redis clients that keep to the request's deadline, and never send a command twice."""

import math
import time
from typing import Any

import hiredis
import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.maint_notifications import MaintNotificationsConfig
from redis.retry import Retry

from service.server.deadline import time_left

CONNECT_SECONDS = 1.0
COMMAND_SECONDS = 20.0
RECHECK_SECONDS = 0.1


class KeepsDeadline(redis.connection.AbstractConnection):
    _sock: Any
    longest_wait = COMMAND_SECONDS

    def connect_check_health(self, *args: Any, **kwargs: Any) -> None:
        if self._sock:
            return
        # A paused Redis still accepts connections, so the handshake needs the short time-out too.
        self.socket_connect_timeout = time_left(CONNECT_SECONDS)
        self.longest_wait = CONNECT_SECONDS
        try:
            super().connect_check_health(*args, **kwargs)
        finally:
            self.longest_wait = COMMAND_SECONDS

    def send_packed_command(self, command: Any, check_health: bool = True) -> None:
        self.connect_check_health(check_health=False)
        if self._sock:
            # In whole tenths it is usually what is set already, which saves a system call.
            seconds = math.ceil(time_left(self.longest_wait) * 10) / 10
            if seconds != self._sock.gettimeout():
                self._sock.settimeout(seconds)
        super().send_packed_command(command, check_health)  # type: ignore[no-untyped-call]


class _Tcp(KeepsDeadline, redis.Connection):
    pass


class _Tls(KeepsDeadline, redis.SSLConnection):
    pass


class _Unix(KeepsDeadline, redis.UnixDomainSocketConnection):
    pass


def connection_options(url: str) -> dict[str, Any]:
    options: dict[str, Any] = parse_url(url)
    kinds = {redis.SSLConnection: _Tls, redis.UnixDomainSocketConnection: _Unix}
    return options | {
        "connection_class": kinds.get(options.get("connection_class", object), _Tcp),
        "decode_responses": False,
        "socket_timeout": COMMAND_SECONDS,
        # redis-py lengthens its time-outs on a maintenance notice, which would miss our deadline.
        "maint_notifications_config": MaintNotificationsConfig(enabled=False),
    }


class _Client(redis.Redis):
    """Runs Lua scripts on connections that it keeps out of the pool between calls.

    A HUD's request usually sends nothing else. This saves it the cost of the pool's locks, and
    of redis-py's retry and telemetry layers, which we do not use.
    """

    def __init__(self, connection_pool: redis.ConnectionPool) -> None:
        super().__init__(connection_pool=connection_pool)
        # Each with the time of its last use, latest last. Threads can pop and append unlocked.
        self._idle: list[tuple[Any, float]] = []

    def evalsha(self, sha: str, numkeys: int, *keys_and_args: Any) -> Any:
        words: Any = ("EVALSHA", sha, numkeys, *keys_and_args)
        command = hiredis.pack_command(words)
        connection = self._take_connection()
        try:
            connection.send_packed_command([command], check_health=False)
            return connection.read_response()
        finally:
            # One that failed has closed itself, and will connect again when it is next used.
            self._idle.append((connection, time.monotonic()))

    def _take_connection(self) -> Any:
        try:
            connection, used = self._idle.pop()
        except IndexError:
            return self.connection_pool.get_connection()
        if time.monotonic() - used <= RECHECK_SECONDS:
            return connection
        # Redis may have closed an idle connection. The pool checks each one that it hands out.
        self.connection_pool.release(connection)
        return self.connection_pool.get_connection()


def connect(url: str) -> redis.Redis:
    """A client for one server. Nothing is sent until it is used."""
    pool = redis.ConnectionPool(**connection_options(url), retry=Retry(NoBackoff(), 0))
    return _Client(pool)
