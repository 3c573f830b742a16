"""The Flask application, and the one place where its parts are wired together."""

import logging
import time
from collections.abc import Callable

from flask import Flask, Response, jsonify, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from engine.dice import SeededDice
from engine.expression.grammar import parse_expression
from engine.rulebook import formula_parser
from service import admin, catalogue, costly, extensions, web
from service.admin.errors import ApiError
from service.hud.routes import ScriptRoutes
from service.play.action import DiceMaker
from service.referee import Referee, TooBusy, current_referee
from service.settings import Settings
from service.store import StoreError, trouble
from service.store.codec import NewerFormat
from service.store.realms import Store
from service.store.scripts import Client

# Flask takes no new route on a blueprint that an app has registered, so this comes first.
extensions.load()

logger = logging.getLogger("knucklebone")


class _ReadableJson(DefaultJSONProvider):
    """Staff read these replies in a terminal."""

    compact = False
    ensure_ascii = False
    sort_keys = False


def create_app(
    settings: Settings,
    client: Client,
    clock: Callable[[], float] = time.time,
    dice: DiceMaker = SeededDice,
) -> Flask:
    catalogue.check_built_in()
    app = Flask("service", static_folder=None)
    app.json = _ReadableJson(app)
    # A redirect would lose a script's POST.
    app.url_map.merge_slashes = False
    app.url_map.strict_slashes = False
    referee = app.extensions["knucklebone"] = Referee(settings, Store(client, clock), clock, dice)
    app.wsgi_app = ScriptRoutes(app.wsgi_app, referee)  # type: ignore[method-assign]
    app.register_blueprint(admin.blueprint)
    app.register_blueprint(web.blueprint)
    app.add_url_rule("/healthz", view_func=_health)
    app.register_error_handler(Exception, _error)
    return app


def warm_up(app: Flask) -> None:
    """Build what each of a crowd's first requests would otherwise build at the same time."""
    parse_expression("d6")
    formula_parser.build_grammar()
    for name in app.jinja_env.list_templates(filter_func=lambda name: "console/" not in name):
        app.jinja_env.get_template(name)


def _health() -> Response:
    try:
        current_referee().store.ping()
    except StoreError as error:
        logger.warning("actions cannot be stored: %r", error)
        problem = f"Actions cannot be stored, because the store {trouble(error)}."
        return ApiError(503, "unavailable", problem).response()
    return jsonify(status="ok")


def _error(error: Exception) -> Response:
    from_browser = "text/html" in request.headers.get("Accept", "")
    if from_browser and not request.path.startswith("/v1/"):
        if isinstance(error, NotFound):
            return web.not_found()
        if isinstance(error, MethodNotAllowed):
            response = web.not_a_page()
            response.allow.update(error.valid_methods or ())
            return response
    if isinstance(error, HTTPException):
        response = ApiError.of_http(error).response()
        response.headers.extend((name, v) for name, v in error.get_headers() if name == "Allow")
        return response
    if isinstance(error, costly.NotReady):
        problem = "That is still being worked out. Ask again in a few seconds."
        response = ApiError(503, "not_ready", problem).response()
        response.headers["Retry-After"] = "5"
        return response
    if isinstance(error, StoreError | OSError | TooBusy):
        logger.warning("a request could not be finished: %r", error)
        return ApiError.of_outage(error).response()
    if isinstance(error, NewerFormat):
        logger.error("%s", error)
        return ApiError(503, "newer_data", str(error)).response()
    logger.error("unexpected error", exc_info=error)
    return ApiError(500, "internal", "Something went wrong. The server's log says what.").response()
