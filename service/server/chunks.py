"""Refusing a body whose chunks are malformed, which would otherwise pass for our own failure."""

import io
from collections.abc import Iterable
from typing import IO, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from gunicorn.http.errors import ParseException
from werkzeug.exceptions import BadRequest


class _CheckedBody(io.RawIOBase):
    def __init__(self, body: IO[bytes]) -> None:
        self._body = body

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._body.read(len(buffer))
        except ParseException:
            raise BadRequest("The request's body is not in proper chunks.") from None
        buffer[: len(data)] = data
        return len(data)


def checked(app: WSGIApplication) -> WSGIApplication:
    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if "HTTP_TRANSFER_ENCODING" in environ:
            environ["wsgi.input"] = _CheckedBody(environ["wsgi.input"])
        return app(environ, start_response)

    return answer
