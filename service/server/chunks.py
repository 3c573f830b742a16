"""Refusing a body that is malformed, stalls or is cut short, in words that name the cause."""

import io
from collections.abc import Iterable
from typing import IO, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from gunicorn.http.errors import NoMoreData, ParseException
from werkzeug.exceptions import BadRequest, RequestTimeout

from service.server.connection import LARGEST_COLLECTED, STALLED_SECONDS

_CUT_SHORT = "The upload ended before all of it had arrived, so nothing was done. Send it again."


class _CheckedBody(io.RawIOBase):
    def __init__(self, body: IO[bytes], length: int) -> None:
        self._body = body
        self._missing = length

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._body.read(len(buffer))
        except TimeoutError:
            raise RequestTimeout(
                f"The upload stalled for {STALLED_SECONDS} s, so nothing was done. Send it again."
            ) from None
        except NoMoreData:
            raise BadRequest(_CUT_SHORT) from None
        except ParseException:
            raise BadRequest("The request's body is not in proper chunks.") from None
        self._missing -= len(data)
        if len(data) < len(buffer) and self._missing > 0:
            raise BadRequest(_CUT_SHORT)
        buffer[: len(data)] = data
        return len(data)


def checked(app: WSGIApplication) -> WSGIApplication:
    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        length = int(environ.get("CONTENT_LENGTH") or 0)
        # The worker has collected any other body whole.
        if length > LARGEST_COLLECTED or "HTTP_TRANSFER_ENCODING" in environ:
            environ["wsgi.input"] = _CheckedBody(environ["wsgi.input"], length)
        return app(environ, start_response)

    return answer
