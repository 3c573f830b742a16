"""The site's blueprint: its headers, its error pages, and what every template may use.

Its hooks belong to the blueprint, so a HUD's request never passes through them.
"""

import logging
import re
import secrets
import zlib
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, Response, abort, make_response, render_template, request, url_for
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.local import LocalProxy

from engine.phrases import count, duration
from engine.refusal import Refusal
from service import catalogue, costly
from service.admin.errors import ApiError
from service.play.system import AnySystem
from service.realm import MAIN_REALM
from service.referee import TooBusy, current_referee
from service.store import StoreError
from service.store.codec import NewerFormat
from service.store.realms import UnknownRealm
from service.store.transaction import Transaction

MAX_FORM_BYTES = 256 * 1024
# Holds a practice table's id, in the browsers that have been at the table.
TABLE_COOKIE = "knucklebone-table"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Only its secret address guards a fight or a practice table, so other sites must not see it.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}

blueprint = Blueprint("web", __name__, template_folder="templates", static_folder="static")
logger = logging.getLogger("knucklebone.web")


def by_public_url() -> str | None:
    """The host's public URL, if this request came by it."""
    url = current_referee().settings.public_url
    return url if url and urlsplit(url).netloc.lower() == request.host.lower() else None


def base_path() -> str:
    """The folder under which a proxy shows the site, if the public URL has one."""
    return urlsplit(by_public_url() or "").path


def href(endpoint: str, **values: Any) -> str:
    return base_path() + url_for(f"web.{endpoint}", **values)


def asset(filename: str) -> str:
    """A static file's address, which changes with the file, so browsers may keep it."""
    return href("static", filename=filename, v=_version(filename))


@cache
def _version(filename: str) -> str:
    return f"{zlib.crc32((Path(__file__).parent / 'static' / filename).read_bytes()):x}"


def go(endpoint: str, **values: Any) -> Response:
    return Response(status=303, headers={"Location": href(endpoint, **values)})


def set_cookie(
    response: Response, name: str, value: str, seconds: int | None, path: str = ""
) -> Response:
    """With a `path`, the browser sends the cookie only to the pages below it."""
    secure = request.is_secure or (by_public_url() or "").startswith("https:")
    path = base_path() + path or "/"
    response.set_cookie(
        name, value, seconds, path=path, secure=secure, httponly=True, samesite="Lax"
    )
    return response


def page(template: str, status: int = 200, **values: Any) -> Response:
    """Render a template. Its name must end in `.html`, which is what turns escaping on."""
    shared = {
        "href": href,
        "asset": asset,
        # Read only if the template asks, so that an error page needs no store.
        "systems": LocalProxy(cache(lambda: systems_in(values.get("realm", MAIN_REALM)))),
        "realm": MAIN_REALM,
        "practice_on": current_referee().settings.practice,
        "section": template.partition("/")[0],
        "count": count,
        "duration": duration,
        "utc": utc,
        "way_back": _way_back(),
        "nonce": secrets.token_hex(8),
    }
    return make_response(render_template(template, **shared | values), status)


def _way_back() -> str:
    """The address of the practice table that this page is about, if the visitor has been there."""
    table_id = request.cookies.get(TABLE_COOKIE, "")
    return href("practice_table", table_id=table_id) if re.fullmatch("[0-9a-f]+", table_id) else ""


def utc(time: int, shape: str = "%Y-%m-%d %H:%M UTC") -> str:
    return datetime.fromtimestamp(time, UTC).strftime(shape)


def open_realm(name: str) -> Transaction:
    tx = current_referee().open(name.lower())
    if tx.realm.expires and tx.realm.expires <= tx.now:
        raise UnknownRealm(name)
    return tx


def systems_in(realm: str) -> catalogue.Systems:
    return catalogue.systems(open_realm(realm))


def playable_in(realm: str) -> catalogue.Systems:
    return catalogue.playable(open_realm(realm))


def system_named(systems: catalogue.Systems, name: str | None) -> AnySystem:
    """With no name, the first."""
    if name is None:
        return next(iter(systems.values()))
    return systems.get(name.lower()) or abort(404)


@blueprint.before_request
def _guard() -> None:
    request.max_content_length = MAX_FORM_BYTES
    elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if elsewhere and request.method == "POST":
        abort(403, "That form was sent from another site, so nothing was done.")


@blueprint.after_request
def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    lasting = request.endpoint == "web.static" and response.status_code < 400
    response.headers["Cache-Control"] = "max-age=2592000" if lasting else "no-store"
    if request.endpoint != "web.front":
        response.headers["X-Robots-Tag"] = "noindex"
    return response


def not_found() -> Response:
    """For an address with no route. The blueprint's hooks do not run for one."""
    return _add_headers(_problem(404, "Not found", "There is no page at this address."))


def not_a_page() -> Response:
    """For a form's address that was opened as a page, as from a browser's history."""
    text = "This address belongs to a button, not to a page. Go back, and press the button."
    return _add_headers(_problem(405, "Not a page", text))


@blueprint.errorhandler(Exception)
def _error_page(error: Exception) -> Response:
    if isinstance(error, UnknownRealm):
        text = "There is no such realm. If this was a practice table, it has been cleared away."
        return _problem(404, "Not found", text)
    if isinstance(error, costly.NotReady):
        return _still_working()
    if isinstance(error, Refusal):
        error = ApiError.of(error)
    if isinstance(error, ApiError):
        title = "Not found" if error.status == 404 else "That cannot be done"
        return _problem(error.status, title, error.message)
    if isinstance(error, RequestEntityTooLarge):
        return _problem(413, "Too large", "That is more than this page takes, so nothing was done.")
    if isinstance(error, HTTPException):
        title = "Not found" if error.code == 404 else "That cannot be done"
        return _problem(error.code or 500, title, error.description or "")
    if isinstance(error, StoreError | OSError | TooBusy):
        logger.warning("a request could not be finished: %r", error)
        return _problem(503, "Not answering", ApiError.of_outage(error).message)
    if isinstance(error, NewerFormat):
        logger.error("%s", error)
        return _problem(503, "This service needs upgrading", str(error))
    logger.error("unexpected error", exc_info=error)
    return _problem(
        500, "Something went wrong", "Tell whoever runs this service: its log says what."
    )


def _still_working() -> Response:
    reloads = request.method == "GET"
    advice = "This page will reload by itself." if reloads else "Reload this page in a moment."
    response = _problem(503, "Still working it out", f"The figures take a while. {advice}")
    response.headers["Retry-After"] = "5"
    if reloads:
        response.headers["Refresh"] = "5"
    return response


def _problem(status: int, title: str, text: str) -> Response:
    if request.path.endswith(".json"):
        return ApiError(status, title.lower().replace(" ", "_"), text).response()
    return page("error.html", status, title=title, text=text)
