"""The `region` fixture: a simulated region whose scripts call the `service` fixture over HTTP."""

import contextlib
import threading

import pytest
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.region import Grid, Region
from tests.region.network import Network


class QuietHandler(WSGIRequestHandler):
    def log_request(self, *arguments):
        pass


@contextlib.contextmanager
def open_region(service, **kind_of_grid):
    def app(environ, start_response):
        environ["wsgi.url_scheme"] = environ["HTTP_X_FORWARDED_PROTO"]
        # Looked up on each request, so that a test can restart the service.
        return service.app(environ, start_response)

    server = make_server("127.0.0.1", 0, app, request_handler=QuietHandler)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
    thread.start()
    try:
        grid = Grid(service.clock, **kind_of_grid)
        yield Region(grid, Network(grid, server.server_port, service.token))
    finally:
        server.shutdown()
        thread.join()


@pytest.fixture
def region(service):
    with open_region(service) as opened:
        yield opened


@pytest.fixture
def opensim(service):
    with open_region(service, opensim=True) as opened:
        yield opened


@pytest.fixture(params=["Second Life", "OpenSimulator"])
def any_region(request, service):
    with open_region(service, opensim=request.param == "OpenSimulator") as opened:
        yield opened
