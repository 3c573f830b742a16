"""`/v1/hud` and `/v1/announcer`. Neither ever answers 5xx: five of those silence a script."""

import logging
from collections.abc import Callable

from flask import Blueprint, Response, request
from marshmallow import Schema
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from service.hud import announcer, dispatch
from service.hud.request import (
    MAX_BODY_BYTES,
    HudForm,
    Rejected,
    Signed,
    SignedForm,
    bad_signature,
)
from service.hud.wire import denial
from service.referee import current_referee
from service.store.realms import UnknownRealm

blueprint = Blueprint("hud", __name__)
logger = logging.getLogger("knucklebone.hud")

_HUD_FORM = HudForm()
_ANNOUNCER_FORM = SignedForm()


@blueprint.post("/v1/hud")
def hud() -> Response:
    return _answer(_HUD_FORM, _play)


@blueprint.post("/v1/announcer")
def news() -> Response:
    return _answer(_ANNOUNCER_FORM, _announce)


def _play(call: Signed) -> str:
    return dispatch.answer(
        current_referee(),
        call.hud_request(),
        lambda realm, now: call.credential(realm, now, ("player", "staff")),
    )


def _announce(call: Signed) -> str:
    return announcer.answer(
        current_referee(),
        call.realm,
        lambda realm, now: call.credential(realm, now, ("announcer",)),
        region_name=call.region,
        announcer=call.object or call.owner,
        seen=call.form["seen"],
    )


def _answer(schema: Schema, respond: Callable[[Signed], str]) -> Response:
    try:
        return _text(respond(Signed(request.environ, _body(), schema)))
    except Rejected as rejected:
        return _rejection(rejected)
    except UnknownRealm:
        return _rejection(bad_signature())
    except Exception:
        logger.exception("answered deny unavailable")
        text = "The referee is not answering. Try again in a moment."
        return _rejection(Rejected(200, "unavailable", text))


def _body() -> bytes:
    # One byte over, because a chunked body is cut at the limit rather than refused.
    request.max_content_length = MAX_BODY_BYTES + 1
    try:
        body = request.get_data()
    except RequestEntityTooLarge:
        raise _too_large() from None
    except (HTTPException, OSError):
        raise Rejected(400, "bad_request", "The request's body was cut short.") from None
    if len(body) > MAX_BODY_BYTES:
        raise _too_large()
    return body


def _too_large() -> Rejected:
    return Rejected(413, "too_large", f"A request is at most {MAX_BODY_BYTES} bytes.")


def _rejection(rejected: Rejected) -> Response:
    return _text(f"{denial(rejected.code, rejected.text)}\nend", rejected.status)


def _text(body: str, status: int = 200) -> Response:
    return Response(body.encode(), status, content_type="text/plain; charset=utf-8")
