"""The one gunicorn configuration, used wherever the service runs."""

import errno
import resource
import socket
from collections.abc import Callable
from typing import Any
from wsgiref.types import WSGIApplication

from gunicorn.app.base import BaseApplication

from service.monitoring.logs import GunicornLogger
from service.server.worker import BufferingWorker
from service.settings import StartupError

MOST_CONNECTIONS = 2000
# File descriptors kept back from HTTP clients, for Redis connections, logs and the like.
SPARE_DESCRIPTORS = 200

CONFIGURATION = {
    "worker_class": BufferingWorker,
    # Most only wait: a crowd in one fight queues, and must leave threads for everyone else.
    "threads": 56,
    # Longer than a proxy keeps an idle connection, or it might reuse one that we are closing.
    "keepalive": 100,
    "graceful_timeout": 10,
    "timeout": 30,
    # It would write past the part of a reply that the worker has yet to send.
    "sendfile": False,
    "logger_class": GunicornLogger,
    # Forwarded headers are dealt with in `proxy`.
    "forwarded_allow_ips": "",
    "control_socket_disable": True,
    "proc_name": "knucklebone",
}


def listen(host: str, port: int) -> socket.socket:
    """Bind the port before gunicorn starts, so that a failure gives a clear message at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        advice = {
            errno.EADDRINUSE: "another program is using that port. Choose another with --port",
            errno.EACCES: "that port needs special rights. Choose one above 1023 with --port",
        }.get(getattr(error, "errno", 0), "that is not an address of this machine. Check --host")
        raise StartupError(f"Cannot listen on {host} port {port}: {advice}.") from None


def _connection_limit() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MOST_CONNECTIONS + SPARE_DESCRIPTORS
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return max(allowed - SPARE_DESCRIPTORS, 20)


class Gunicorn(BaseApplication):  # type: ignore[misc]
    """`Gunicorn(make_app, listen(host, port), workers=2).run()`. Each worker calls `make_app`."""

    def __init__(
        self, make_app: Callable[[], WSGIApplication], listener: socket.socket, **options: Any
    ) -> None:
        self.load = make_app
        self._options = {
            **CONFIGURATION,
            "bind": f"fd://{listener.detach()}",
            "worker_connections": _connection_limit(),
            **options,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)
