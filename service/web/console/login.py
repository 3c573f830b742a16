"""Logging in with an admin token, and knowing who is logged in."""

import hmac
import re
import secrets
from contextlib import suppress
from typing import Any, NamedTuple

from flask import Response, abort, request

from engine.refusal import Refusal
from engine.rules import HOUR
from service.admin.auth import HOST, Holder, identify
from service.operations import wrong_tokens
from service.operations.access import token_hash
from service.realm import MAIN_REALM
from service.realm.roles import Role
from service.referee import current_referee
from service.store import sessions
from service.store.realms import UnknownRealm
from service.store.sessions import Session
from service.web.site import base_path, blueprint, go, href, page, set_cookie

SESSION_SECONDS = 12 * HOUR
SESSION_COOKIE = "knucklebone"
# Ties the log-in form to one browser, so that another site cannot log a visitor in.
_FORM_COOKIE = "knucklebone-form"
_STAFF_PATH = re.compile(r"/(setup|console)[A-Za-z0-9/._-]*")


class Staff(NamedTuple):
    name: str
    cookie: str
    session: Session
    role: Role = "full"

    @property
    def is_owner(self) -> bool:
        return self.session.realm is None

    @property
    def home(self) -> str:
        return self.session.realm or MAIN_REALM

    @property
    def csrf(self) -> str:
        return self.secret_for("form")

    def secret_for(self, purpose: str) -> str:
        """Always the same in one session, and unknown to anyone without its cookie."""
        return _signed(self.cookie, purpose)


def _signed(cookie: str, text: str) -> str:
    return hmac.digest(cookie.encode(errors="replace"), text.encode(), "sha256").hex()


def logged_in() -> Staff | None:
    """The token is looked up afresh each time, so revoking or changing it ends its sessions."""
    referee, cookie = current_referee(), request.cookies.get(SESSION_COOKIE)
    session = sessions.read(referee.store, cookie) if cookie else None
    if not cookie or session is None or session.until <= referee.now():
        return None
    holders = {}
    if session.realm is None:
        holders = {token_hash(referee.settings.admin_token): HOST}
    else:
        with suppress(UnknownRealm):
            tokens = referee.store.realm(session.realm).realm.tokens
            holders = {each.sha256: Holder(each.name, each.role) for each in tokens}
    for known, holder in holders.items():
        if hmac.compare_digest(_signed(cookie, known), session.proof):
            return Staff(holder.name, cookie, session, holder.role)
    return None


def _form_carries(expected: str, name: str = "csrf") -> bool:
    given = request.form.get(name, "")
    return bool(expected) and hmac.compare_digest(token_hash(given), token_hash(expected))


def is_own_form(staff: Staff) -> bool:
    """Whether this request's form came from a page that was shown in this session."""
    return _form_carries(staff.csrf)


def to_login() -> Response:
    return go("login", next=request.path)


def login_page(problem: str = "", status: int = 200, **values: Any) -> Response:
    nonce = request.cookies.get(_FORM_COOKIE, "")
    nonce = nonce if re.fullmatch("[0-9a-f]{32}", nonce) else secrets.token_hex(16)
    for_setup = request.args.get("next", "").endswith("/setup")
    form = page(
        "console/login.html", status, csrf=nonce, problem=problem, for_setup=for_setup, **values
    )
    return set_cookie(form, _FORM_COOKIE, nonce, None)


def start_session(nonce_field: str = "csrf") -> Staff:
    """Log in with the token in this request's form. Give the response to `keep_session`."""
    if not _form_carries(request.cookies.get(_FORM_COOKIE, ""), nonce_field):
        raise Refusal("stale_form", "That form was out of date, or cookies are blocked. Try again.")
    referee, token = current_referee(), request.form.get("token", "").strip()
    # A named token starts with its realm.
    realm = token.partition(".")[0]
    holder = identify(referee, token, realm)
    if holder is None:
        wrong_tokens.note(referee)
        problem = "That is not an admin token of this service. Check that you have all of it."
        raise Refusal("unknown_token", problem)
    cookie, until = secrets.token_urlsafe(32), referee.now() + SESSION_SECONDS
    home = None if holder is HOST else realm
    session = Session(home, _signed(cookie, token_hash(token)), until)
    sessions.create(referee.store, cookie, session, SESSION_SECONDS)
    return Staff(holder.name, cookie, session, holder.role)


def keep_session(response: Response, staff: Staff) -> Response:
    return set_cookie(response, SESSION_COOKIE, staff.cookie, SESSION_SECONDS)


@blueprint.get("/login")
def login() -> Response:
    return login_page()


@blueprint.post("/login")
def log_in() -> Response:
    try:
        staff = start_session()
    except Refusal as refusal:
        return login_page(refusal.text, 403)
    wanted = request.args.get("next", "")
    target = base_path() + wanted if _STAFF_PATH.fullmatch(wanted) else href("console")
    return keep_session(Response(status=303, headers={"Location": target}), staff)


@blueprint.post("/logout")
def log_out() -> Response:
    if staff := logged_in():
        if not is_own_form(staff):
            abort(403, "That page was out of date, so you are still logged in. Reload it first.")
        sessions.delete(current_referee().store, staff.cookie)
    # Otherwise the Back button could send an earlier log-in form again.
    response = set_cookie(go("front"), _FORM_COOKIE, "", 0)
    return set_cookie(response, SESSION_COOKIE, "", 0)


@blueprint.get("/console")
def console() -> Response:
    staff = logged_in()
    if staff is None:
        return to_login()
    return go("console_feed" if staff.role == "read" else "console_fights", realm=staff.home)


@blueprint.get("/setup")
def setup() -> Response:
    staff = logged_in()
    return go("console_setup", realm=staff.home) if staff else to_login()
