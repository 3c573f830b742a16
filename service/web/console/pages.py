"""Declaring a console page once: its address, its forms, and that it needs a log-in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

from flask import Response, abort, request

from engine.refusal import Refusal
from service.action import Action
from service.admin.errors import ApiError
from service.referee import Referee, current_referee
from service.store import sessions
from service.store.transaction import Transaction
from service.web.console.login import Staff, logged_in, require_own_form, to_login
from service.web.site import base_path, blueprint, page

T = TypeVar("T")
View = Callable[..., Response]
# Returns what to tell the staff member on the same page, or a response of its own.
Handler = Callable[..., str | Response]

PAGES: list["StaffPage"] = []


@dataclass
class Visit:
    """A logged-in request to a realm that its token may manage."""

    referee: Referee
    realm: str
    staff: Staff
    tab: str
    problem: ApiError | None = None

    def open(self) -> Transaction:
        return self.referee.open(self.realm)

    def run(self, work: Callable[[Action], T]) -> T:
        return self.referee.run(self.realm, work, self.staff.name)

    def notify(self, text: str) -> None:
        self.staff.session.notice = text
        sessions.update(self.referee.store.client, self.staff.cookie, self.staff.session)

    def require_owner(self) -> None:
        if not self.staff.is_owner:
            raise ApiError(403, "owner_only", "Only the host's own admin token can do that.")

    def page(self, template: str, **values: Any) -> Response:
        if notice := self.staff.session.notice:
            self.notify("")
        return page(
            template,
            self.problem.status if self.problem else 200,
            section="console",
            realm=self.realm,
            visit=self,
            tabs=sorted((each for each in PAGES if each.place), key=lambda each: each.place),
            notice=notice,
            now=self.referee.now(),
            **values,
        )


class StaffPage:
    """A page below `/console/<realm>`. Its forms post to it, naming an action in `do`."""

    def __init__(self, path: str, view: View, tab: str, place: int, upload_bytes: int) -> None:
        self.endpoint = f"console_{view.__name__}"
        self.tab = tab
        self.place = place
        self._view = view
        self._upload_bytes = upload_bytes
        self._actions: dict[str, Handler] = {}
        rule = f"/console/<realm>{path}"
        blueprint.add_url_rule(rule, self.endpoint, self._serve, methods=["GET", "POST"])
        PAGES.append(self)

    def action(self, handler: Handler) -> Handler:
        self._actions[handler.__name__] = handler
        return handler

    def _serve(self, realm: str, **parts: str) -> Response:
        staff = logged_in()
        if staff is None:
            return to_login()
        if not staff.is_owner and realm.lower() != staff.home:
            abort(403, f"Your token is for the realm {staff.home} only.")
        visit = Visit(current_referee(), realm.lower(), staff, self.tab)
        if visit.open().realm.expires:
            abort(404, "A practice table has no console.")
        if request.method != "POST":
            return self._view(visit, **parts)
        if self._upload_bytes:
            request.max_content_length = request.max_form_memory_size = self._upload_bytes
        require_own_form(staff)
        handler = self._actions.get(request.form.get("do", "")) or abort(400, "No such action.")
        try:
            result = handler(visit, **parts)
        except (Refusal, ApiError) as error:
            # Shown with the page, so that nothing typed is lost.
            visit.problem = error if isinstance(error, ApiError) else ApiError.of(error)
            return self._view(visit, **parts)
        if isinstance(result, Response):
            return result
        visit.notify(result)
        query = quote(request.query_string, safe="=&%+")
        here = base_path() + quote(request.path) + (f"?{query}" if query else "")
        return Response(status=303, headers={"Location": here})


def staff_page(
    path: str, tab: str, place: int = 0, upload_bytes: int = 0
) -> Callable[[View], StaffPage]:
    """A page with a `place` is a tab of the console; one without belongs under `tab`."""
    return lambda view: StaffPage(path, view, tab, place, upload_bytes)


def field(name: str) -> str:
    return request.form.get(name, "").strip()
