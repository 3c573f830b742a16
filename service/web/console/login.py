"""Logging in with an admin token, and knowing who is logged in."""

import hmac
import re
import secrets
from contextlib import suppress
from typing import NamedTuple

from flask import Response, abort, request

from engine.rules import HOUR
from service.admin.auth import holder_of
from service.operations.access import OWNER, token_hash
from service.realm import MAIN_REALM
from service.referee import current_referee
from service.store import sessions
from service.store.realms import UnknownRealm
from service.store.sessions import Session
from service.web.site import base_path, blueprint, by_public_url, go, href, page

SESSION_SECONDS = 12 * HOUR
SESSION_COOKIE = "knucklebone"
# Ties the log-in form to one browser, so that another site cannot log a visitor in.
_FORM_COOKIE = "knucklebone-form"
_STAFF_PATH = re.compile(r"/(setup|console)[A-Za-z0-9/._-]*")


class Staff(NamedTuple):
    name: str
    cookie: str
    session: Session

    @property
    def is_owner(self) -> bool:
        return self.session.realm is None

    @property
    def home(self) -> str:
        return self.session.realm or MAIN_REALM

    @property
    def csrf(self) -> str:
        return _signed(self.cookie, "form")


def _signed(cookie: str, text: str) -> str:
    return hmac.digest(cookie.encode(errors="replace"), text.encode(), "sha256").hex()


def logged_in() -> Staff | None:
    """The token is looked up afresh each time, so revoking or changing it ends its sessions."""
    referee, cookie = current_referee(), request.cookies.get(SESSION_COOKIE)
    session = sessions.read(referee.store.client, cookie) if cookie else None
    if not cookie or session is None or session.until <= referee.now():
        return None
    holders = {}
    if session.realm is None:
        holders = {token_hash(referee.settings.admin_token): OWNER}
    else:
        with suppress(UnknownRealm):
            holders = {t.sha256: t.name for t in referee.store.realm(session.realm).realm.tokens}
    for known, name in holders.items():
        if hmac.compare_digest(_signed(cookie, known), session.proof):
            return Staff(name, cookie, session)
    return None


def _form_carries(expected: str) -> bool:
    given = request.form.get("csrf", "")
    return bool(expected) and hmac.compare_digest(token_hash(given), token_hash(expected))


def require_own_form(staff: Staff) -> None:
    if not _form_carries(staff.csrf):
        abort(403, "That form is out of date, so nothing was done. Reload its page and try again.")


def to_login() -> Response:
    return go("login", next=request.path)


def _set_cookie(response: Response, name: str, value: str, seconds: int | None) -> Response:
    secure = request.is_secure or (by_public_url() or "").startswith("https:")
    path = base_path() or "/"
    response.set_cookie(
        name, value, seconds, path=path, secure=secure, httponly=True, samesite="Lax"
    )
    return response


@blueprint.get("/login")
def login(problem: str = "", status: int = 200) -> Response:
    nonce = request.cookies.get(_FORM_COOKIE, "")
    nonce = nonce if re.fullmatch("[0-9a-f]{32}", nonce) else secrets.token_hex(16)
    for_setup = request.args.get("next", "").endswith("/setup")
    form = page("console/login.html", status, csrf=nonce, problem=problem, for_setup=for_setup)
    return _set_cookie(form, _FORM_COOKIE, nonce, None)


@blueprint.post("/login")
def log_in() -> Response:
    if not _form_carries(request.cookies.get(_FORM_COOKIE, "")):
        return login("That form was out of date, or cookies are blocked. Try again.", 403)
    referee, token = current_referee(), request.form.get("token", "").strip()
    # A named token starts with its realm.
    realm = token.partition(".")[0]
    is_owner = holder_of(referee, token, None) is not None
    if not is_owner and holder_of(referee, token, realm) is None:
        return login(
            "That is not an admin token of this service. Check that you have all of it.", 403
        )
    cookie, until = secrets.token_urlsafe(32), referee.now() + SESSION_SECONDS
    session = Session(None if is_owner else realm, _signed(cookie, token_hash(token)), until)
    sessions.create(referee.store.client, cookie, session, SESSION_SECONDS)
    wanted = request.args.get("next", "")
    target = base_path() + wanted if _STAFF_PATH.fullmatch(wanted) else href("console")
    response = Response(status=303, headers={"Location": target})
    return _set_cookie(response, SESSION_COOKIE, cookie, SESSION_SECONDS)


@blueprint.post("/logout")
def log_out() -> Response:
    if staff := logged_in():
        require_own_form(staff)
        sessions.delete(current_referee().store.client, staff.cookie)
    return _set_cookie(go("front"), SESSION_COOKIE, "", 0)


@blueprint.get("/console")
def console() -> Response:
    staff = logged_in()
    return go("console_fights", realm=staff.home) if staff else to_login()


@blueprint.get("/setup")
def setup() -> Response:
    staff = logged_in()
    return go("console_setup", realm=staff.home) if staff else to_login()
