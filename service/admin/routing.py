"""Declaring an admin route once: its address, its schemas, and that it needs a token."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import Blueprint, Response, jsonify, request
from marshmallow import Schema

from engine.refusal import Refusal
from service.admin.auth import OWNER, Holder, identify, require_role
from service.admin.bodies import load, named_once, read_body
from service.admin.errors import ApiError
from service.operations import wrong_tokens
from service.operations.lookup import find_system
from service.play.action import Action
from service.play.system import AnySystem
from service.realm.roles import Role
from service.referee import Referee, current_referee
from service.store.realms import UnknownRealm
from service.text import clean, clip

T = TypeVar("T")
View = Callable[..., Any]
# A schema of either kind, for a body that the view reads itself.
Described = type[Schema] | dict[str, Any]

blueprint = Blueprint("admin", __name__)


@dataclass(frozen=True)
class Route:
    method: str
    rule: str
    view: View
    query: type[Schema] | None
    body: type[Schema] | None
    reply: Described | None
    owner_only: bool
    status: int = 200
    media: str = "application/json"
    takes: Described | None = None
    needs: Role = "full"
    other_media: str | None = None


ROUTES: list[Route] = []


@dataclass(frozen=True)
class Call:
    """An authenticated request, with its query and body validated."""

    referee: Referee
    realm: str
    staff: str
    query: dict[str, Any]
    body: dict[str, Any]
    role: Role = "full"

    def require(self, needed: Role) -> None:
        """For a request that asks more than its route usually needs."""
        require_role(self.role, needed)

    def run(self, work: Callable[[Action], T]) -> T:
        """For a GET, the work sees things as they stand now, and nothing is stored."""
        looking = request.method in ("GET", "HEAD")
        referee = self.referee.read_only() if looking else self.referee
        return referee.run(self.realm, work, self.staff)

    def system(self, name: str) -> AnySystem:
        """The realm's system of this name."""
        return find_system(name, self.referee.open(self.realm))


def route(
    method: str,
    path: str,
    *,
    query: type[Schema] | None = None,
    body: type[Schema] | None = None,
    reply: Described | None = None,
    owner_only: bool = False,
    status: int = 200,
    media: str = "application/json",
    takes: Described | None = None,
    needs: Role = "full",
    other_media: str | None = None,
) -> Callable[[View], View]:
    """Add a route below `/v1/realms/<realm>`, or at `path` itself if that starts with `/v1`.

    The view takes a `Call` and the path's other parts, and returns JSON or a Response.
    `takes` describes a body that the view reads itself, and `media` is the reply's type.
    `other_media` is the type of a file that some queries get instead.
    `needs` is the lowest role of token that may call it.
    """
    rule = path if path.startswith("/v1") else f"/v1/realms/<realm>{path}"

    def register(view: View) -> View:
        declared = Route(
            method,
            rule,
            view,
            query,
            body,
            reply,
            owner_only,
            status,
            media,
            takes,
            needs,
            other_media,
        )
        ROUTES.append(declared)
        endpoint = f"{view.__module__}.{view.__name__}".replace(".", "_")
        blueprint.add_url_rule(
            rule, endpoint, lambda **parts: _serve(declared, parts), methods=[method]
        )
        return view

    return register


def _serve(declared: Route, parts: dict[str, str]) -> Response:
    referee = current_referee()
    realm = parts.pop("realm", "").lower()
    try:
        holder = _authenticate(referee, realm, declared)
        if realm and referee.store.realm(realm).realm.expires:
            raise UnknownRealm(realm)
        query = load((declared.query or Schema)(), named_once(request.args.items(multi=True)))
        body = load(declared.body(), read_body()) if declared.body else {}
        result = declared.view(Call(referee, realm, holder.name, query, body, holder.role), **parts)
        response = result if isinstance(result, Response) else jsonify(result)
        if declared.status != 200:
            response.status_code = declared.status
    except ApiError as error:
        response = error.response()
    except Refusal as refusal:
        response = ApiError.of(refusal).response()
    except UnknownRealm:
        known = referee.store.realm_names()
        problem = f"There is no realm '{clip(clean(realm), 40)}'. Realms: {', '.join(known)}."
        response = ApiError(404, "unknown_realm", problem, choices=known).response()
    response.headers["Cache-Control"] = "no-store"
    return response


def _authenticate(referee: Referee, realm: str, declared: Route) -> Holder:
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    token = token.strip() if scheme.lower() == "bearer" else ""
    holder = identify(referee, token, realm) if token else None
    if holder is None:
        # A named token starts with its realm. Sent to another, it is a slip and not a guess.
        if token and not identify(referee, token, token.partition(".")[0]):
            wrong_tokens.note(referee)
        problem = "Send a valid admin token in the header 'Authorization: Bearer TOKEN'."
        raise ApiError(401, "unauthorized", problem)
    if declared.owner_only and holder.name != OWNER:
        raise ApiError(403, "owner_only", "Only the host's own admin token can do that.")
    require_role(holder.role, declared.needs)
    return holder
