"""A bare Flask route under the service's own gunicorn configuration: the yardstick."""

import argparse

from flask import Flask

from service.server.gunicorn_app import Gunicorn, listen


def make_app():
    app = Flask("bare")
    app.add_url_rule("/healthz", "health", lambda: "ok")
    app.add_url_rule("/v1/hud", "hud", lambda: "say ok\nend", methods=["POST"])
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int)
    parser.add_argument("--workers", type=int)
    options, _ = parser.parse_known_args()
    Gunicorn(make_app, listen("127.0.0.1", options.port), workers=options.workers).run()
