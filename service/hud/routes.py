"""`/v1/hud` and `/v1/announcer`. Neither ever answers 5xx: five of those silence a script."""

import logging
from collections.abc import Callable, Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from marshmallow import Schema
from werkzeug.exceptions import HTTPException
from werkzeug.wsgi import get_content_length, get_input_stream

from service.hud import announcer, dispatch, witness
from service.hud.request import (
    MAX_BODY_BYTES,
    AnnouncerForm,
    HudForm,
    Rejected,
    Signed,
    bad_signature,
)
from service.hud.wire import denial
from service.play import links
from service.referee import Referee
from service.store.realms import UnknownRealm

Respond = Callable[[Referee, Signed], str]

_STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}

logger = logging.getLogger("knucklebone.hud")


def _play(referee: Referee, call: Signed) -> str:
    return dispatch.answer(
        referee,
        call.hud_request(),
        lambda realm, now: call.credential(realm, now, ("player", "staff")),
    )


def _announce(referee: Referee, call: Signed) -> str:
    return announcer.answer(
        referee,
        call.realm,
        lambda realm, now: call.credential(realm, now, ("announcer",)),
        region_name=call.region,
        announcer=call.object or call.owner,
        seen=call.form["seen"],
        script=call.form["script"],
        busy=call.form["busy"],
        testimony=witness.Testimony.of(call),
    )


_ROUTES: dict[str, tuple[Schema, Respond]] = {
    "v1/hud": (HudForm(), _play),
    "v1/announcer": (AnnouncerForm(), _announce),
}


class ScriptRoutes:
    """Answers scripts ahead of Flask's dispatch, and passes all else on.

    They need no context, session or error page, which would add an eighth to a click's cost.
    """

    def __init__(self, others: WSGIApplication, referee: Referee) -> None:
        self._others = others
        self._referee = referee

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        links.answering.set(environ)
        route = _ROUTES.get(environ.get("PATH_INFO", "").strip("/"))
        if route is None:
            return self._others(environ, start_response)
        status, text = self._answer(environ, *route)
        body = text.encode()
        headers = [
            ("Content-Type", "text/plain; charset=utf-8"),
            ("Content-Length", str(len(body))),
        ]
        if status == 405:
            headers.append(("Allow", "POST"))
        start_response(_STATUS_LINES[status], headers)
        return [body]

    def _answer(self, environ: WSGIEnvironment, form: Schema, respond: Respond) -> tuple[int, str]:
        try:
            return 200, respond(self._referee, Signed(environ, _body(environ), form))
        except Rejected as error:
            rejected = error
        except UnknownRealm:
            rejected = bad_signature()
        except Exception:
            logger.exception("answered deny unavailable")
            text = "The referee is not answering. Try again in a moment."
            rejected = Rejected(200, "unavailable", text)
        return rejected.status, f"{denial(rejected.code, rejected.text)}\nend"


def _body(environ: WSGIEnvironment) -> bytes:
    if environ["REQUEST_METHOD"] != "POST":
        raise Rejected(405, "bad_request", "This address is for scripts, which POST to it.")
    if (get_content_length(environ) or 0) > MAX_BODY_BYTES:
        raise _too_large()
    try:
        # One byte over, because a chunked body declares no length.
        body = get_input_stream(environ).read(MAX_BODY_BYTES + 1)
    except (HTTPException, OSError, ValueError):
        raise Rejected(400, "bad_request", "The request's body was cut short.") from None
    if len(body) > MAX_BODY_BYTES:
        raise _too_large()
    return body


def _too_large() -> Rejected:
    return Rejected(413, "too_large", f"A request is at most {MAX_BODY_BYTES} bytes.")
