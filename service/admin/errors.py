"""The one shape of an admin error: `{"error": {"code": ..., "message": ...}}`."""

from typing import Any

from flask import Response, jsonify, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from engine.refusal import NotFound, Refusal
from service.referee import TooBusy
from service.store import StoreError, trouble


class ApiError(Exception):
    def __init__(self, status: int, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.details = details

    @classmethod
    def of(cls, refusal: Refusal) -> "ApiError":
        """404 for what does not exist, 400 for a `bad_` code, and otherwise 409."""
        if isinstance(refusal, NotFound):
            return cls(404, refusal.code, refusal.text, choices=refusal.choices)
        return cls(400 if refusal.code.startswith("bad_") else 409, refusal.code, refusal.text)

    @classmethod
    def of_http(cls, error: HTTPException) -> "ApiError":
        message = error.description or error.name
        if isinstance(error, MethodNotAllowed):
            methods = sorted(set(error.valid_methods or ()) - {"HEAD", "OPTIONS"})
            message = (
                f"This address takes {' or '.join(methods)}, not {request.method}. "
                "With curl, name the method after -X."
            )
        elif error.code == 404:
            message = (
                "There is no such address. Most start with /v1/realms/main/, "
                "and /v1/openapi.json lists them."
            )
        return cls(error.code or 500, error.name.lower().replace(" ", "_"), message)

    @classmethod
    def of_outage(cls, error: StoreError | OSError | TooBusy) -> "ApiError":
        if isinstance(error, TooBusy):
            cause = "Others kept changing the same things"
        elif isinstance(error, StoreError):
            cause = f"The database {trouble(error)}"
        else:
            cause = "The server's disk or network failed"
        advice = "Check whether your change was made, then try again."
        return cls(503, "unavailable", f"{cause}. {advice}")

    def response(self) -> Response:
        response = jsonify(error={"code": self.code, "message": self.message, **self.details})
        response.status_code = self.status
        if self.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response
