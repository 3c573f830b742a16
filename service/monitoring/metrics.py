"""Prometheus metrics, summed over all workers, at `GET /metrics` behind the admin token."""

import hmac
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, values
from prometheus_client.multiprocess import MultiProcessCollector
from werkzeug.wrappers import Request, Response

from service.settings import Settings

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 5)
# Labels come from this fixed set, or a visitor could create a new metric with each new path.
ROUTES = {"/v1/hud": "hud", "/v1/announcer": "announcer", "/healthz": "health"}
SCRIPT_ROUTES = ("hud", "announcer")

log = logging.getLogger("knucklebone.requests")


def share_through(directory: Path) -> None:
    """Call before the workers start. Each keeps its counts in a file here, to be summed."""
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(mode=0o700)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(directory)
    # prometheus_client reads that variable on import, which was too early, so make it look again.
    values.ValueClass = values.get_value_class()


class Measured:
    """Counts and times an app's requests. It wraps WSGI, which costs less than Flask's hooks."""

    def __init__(
        self,
        app: WSGIApplication,
        settings: Settings,
        on_wrong_token: Callable[[], None] = lambda: None,
    ) -> None:
        if directory := os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
            # Some systems clear a user's files from memory when they log out.
            Path(directory).mkdir(mode=0o700, parents=True, exist_ok=True)
        self._app = app
        self._on_wrong_token = on_wrong_token
        self._token = settings.admin_token.encode()
        requests = Counter("knucklebone_requests", "Requests answered", ["route", "status"])
        seconds = Histogram(
            "knucklebone_request_seconds", "Time spent answering", ["route"], buckets=BUCKETS
        )
        self._requests = cache(requests.labels)
        self._seconds = cache(seconds.labels)
        self._unavailable = Counter("knucklebone_unavailable", "Replies of deny unavailable")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path == "/metrics":
            return self._scrape(Request(environ))(environ, start_response)
        route = ROUTES.get(path) or ("api" if path.startswith("/v1/") else "web")
        status = "500"

        def note_status(line: str, *rest: Any) -> Any:
            nonlocal status
            status = line[:3]
            return start_response(line, *rest)

        started = time.perf_counter()
        body = self._app(environ, note_status)
        if route in SCRIPT_ROUTES:
            body = self._watch_for_unavailable(body)
        seconds = time.perf_counter() - started
        self._requests(route, status).inc()
        self._seconds(route).observe(seconds)
        if log.isEnabledFor(logging.DEBUG):
            fields = {"method": environ["REQUEST_METHOD"], "path": path, "status": int(status)}
            log.debug("request", extra=fields | {"ms": round(seconds * 1000, 1)})
        return body

    def _watch_for_unavailable(self, body: Iterable[bytes]) -> list[bytes]:
        reply = b"".join(body)
        if hasattr(body, "close"):
            body.close()
        if reply.startswith(b"deny unavailable"):
            self._unavailable.inc()
        return [reply]

    def _scrape(self, request: Request) -> Response:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(
            token.strip().encode(), self._token
        ):
            if token.strip():
                self._on_wrong_token()
            return Response(
                '{"error": {"code": "unauthorized", "message": "Send the admin token."}}\n',
                401,
                {"WWW-Authenticate": "Bearer"},
                content_type="application/json",
            )
        registry = CollectorRegistry()
        MultiProcessCollector(registry)
        return Response(
            generate_latest(registry), content_type="text/plain; version=0.0.4; charset=utf-8"
        )
