"""Declaring a console page once: its address, its forms, and that it needs a log-in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, overload
from urllib.parse import quote

from flask import Response, abort, request

from engine.refusal import Refusal
from service import incidents
from service.admin.auth import require_role
from service.admin.errors import ApiError
from service.play.action import Action
from service.realm.roles import Role, covers
from service.referee import Referee, current_referee
from service.store import sessions
from service.store.forms import Outcome
from service.store.transaction import Transaction
from service.web.console import login
from service.web.console.login import Staff
from service.web.once import Click, once
from service.web.site import MAX_FORM_BYTES, base_path, blueprint, href, page

T = TypeVar("T")
View = Callable[..., Response]
# Returns what to tell the staff member on the same page, or a response of its own.
Handler = Callable[..., str | Response]

PAGES: list["StaffPage"] = []
# The headings of the tab bar, each by the `place` at which its tabs begin.
_GROUPS = {0: "Play", 40: "News", 50: "Rules", 60: "Realm"}

# The most that is read of a form from someone who is not logged in: room for the rules editor.
_MAX_KEPT_BYTES = 4 * 1024 * 1024
# The log-in page's own fields, when it carries a form whose session had ended.
_LOGIN_NONCE, _LOGIN_TOKEN = "login", "token"
_NOT_DONE_YET = "Nothing has been done yet. What you typed is below: press the button again."


@dataclass
class Visit:
    """A logged-in request to a realm that its token may manage."""

    referee: Referee
    realm: str
    staff: Staff
    tab: str
    problem: ApiError | None = None
    # Names the click that sent this form. A second copy of the form has the same one.
    click: str = ""

    def open(self) -> Transaction:
        return self.referee.open(self.realm)

    def run(self, work: Callable[[Action], T]) -> T:
        return self.referee.run(self.realm, work, self.staff.name)

    def changes(self, work: Callable[[Action], object]) -> bool:
        """Run `work`, and say whether it had anything to do. A colleague may have been first."""

        def noted(action: Action) -> bool:
            work(action)
            return action.event_count() > 0

        return self.run(noted)

    def notify(self, text: str) -> None:
        self.staff.session.notice = text
        sessions.update(self.referee.store, self.staff.cookie, self.staff.session)

    def may(self, needed: Role) -> bool:
        """For a template, to leave out what this token may not use."""
        return covers(self.staff.role, needed)

    def require(self, needed: Role) -> None:
        """For a form that asks more than its action usually needs."""
        require_role(self.staff.role, needed)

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
            tab_groups=_grouped(tabs_for(self.staff)),
            notice=notice,
            incidents=incidents.notices(self.referee.settings.incident_folder, self.referee.now()),
            now=self.referee.now(),
            **values,
        )


class StaffPage:
    """A page below `/console/<realm>`. Its forms post to it, naming an action in `do`."""

    def __init__(
        self, path: str, view: View, tab: str, place: int, upload_bytes: int, needs: Role = "full"
    ) -> None:
        self.endpoint = f"console_{view.__name__}"
        self.tab = tab
        self.place = place
        self.needs = needs
        self.actions_need: dict[str, Role] = {}
        self._view = view
        self._upload_bytes = upload_bytes
        self._actions: dict[str, Handler] = {}
        self._repeats: dict[str, Handler] = {}
        rule = f"/console/<realm>{path}"
        blueprint.add_url_rule(rule, self.endpoint, self._serve, methods=["GET", "POST"])
        PAGES.append(self)

    @overload
    def action(self, handler: Handler) -> Handler: ...
    @overload
    def action(self, *, needs: Role) -> Callable[[Handler], Handler]: ...
    def action(self, handler: Handler | None = None, *, needs: Role = "full") -> Any:
        """Whatever its page needs, an action needs a full token unless it says otherwise."""

        def register(handler: Handler) -> Handler:
            self._actions[handler.__name__] = handler
            self.actions_need[handler.__name__] = needs
            return handler

        return register(handler) if handler else register

    def when_repeated(self, action: Handler) -> Callable[[Handler], Handler]:
        """Answer a second copy of an action's form, where repeating its notice would not do."""
        return lambda handler: self._repeats.setdefault(action.__name__, handler)

    def _serve(self, realm: str, **parts: str) -> Response:
        staff = login.logged_in()
        if request.method != "POST":
            return self._view(self._visit(staff, realm), **parts) if staff else login.to_login()
        if staff is None:
            return self._after_session(realm, parts)
        visit = self._visit(staff, realm)
        self._allow_bytes(self._upload_bytes)
        handler = self._actions.get(request.form.get("do", ""))
        if handler is None:
            abort(400 if login.is_own_form(staff) else 403, "This page has no such button.")
        if not login.is_own_form(staff):
            problem = f"That page was from an earlier log-in. {_NOT_DONE_YET}"
            return self._refuse(visit, ApiError(403, "stale_form", problem), parts)
        try:
            visit.require(self.actions_need[handler.__name__])
            with once(current_referee(), visit.realm) as click:
                result = self._act(visit, click, handler, parts)
        except Refusal as refusal:
            return self._refuse(visit, ApiError.of(refusal), parts)
        except ApiError as error:
            return self._refuse(visit, error, parts)
        if isinstance(result, Response):
            return result
        visit.notify(result.notice)
        return Response(status=303, headers={"Location": result.location or _here()})

    def _visit(self, staff: Staff, realm: str) -> Visit:
        """A visit that can only look. `_act` gives it the power to change things."""
        if not staff.is_owner and realm.lower() != staff.home:
            abort(403, f"Your token is for the realm {staff.home} only.")
        visit = Visit(current_referee().read_only(), realm.lower(), staff, self.tab)
        try:
            visit.require(self.needs)
        except ApiError as error:
            abort(error.status, error.message)
        if visit.open().realm.expires:
            abort(404, "A practice table has no console.")
        return visit

    def _allow_bytes(self, size: int) -> None:
        request.max_content_length = size or MAX_FORM_BYTES
        # An uploaded file goes to disk, but the other fields are held in memory.
        request.max_form_memory_size = min(size or MAX_FORM_BYTES, _MAX_KEPT_BYTES)

    def _act(
        self, visit: Visit, click: Click, handler: Handler, parts: dict[str, str]
    ) -> Outcome | Response:
        visit.referee, visit.click = click.referee, click.id
        if click.earlier:
            if handler.__name__ not in self._repeats:
                first = f" The first time: {click.earlier.notice}" if click.earlier.notice else ""
                notice = f"That was sent twice, and counted once.{first}"
                return Outcome(notice, click.earlier.location)
            handler = self._repeats[handler.__name__]
        result = handler(visit, **parts)
        if isinstance(result, str):
            click.outcome = Outcome(result)
        elif result.location:
            click.outcome = Outcome(visit.staff.session.notice, result.location)
        else:
            click.repeatable = "Content-Disposition" in result.headers
            return result
        return click.outcome

    def _refuse(self, visit: Visit, problem: ApiError, parts: dict[str, str]) -> Response:
        """The problem is shown on the form's own page, so that nothing typed is lost."""
        visit.referee, visit.problem = current_referee().read_only(), problem
        return self._view(visit, **parts)

    def _after_session(self, realm: str, parts: dict[str, str]) -> Response:
        """Carry a form through the log-in page, and then show it again as it was filled in.

        It is not acted on: with no session, nothing shows that it came from one of our pages.
        """
        if request.mimetype == "multipart/form-data":
            # A page cannot fill in a file for the browser, so there is nothing to carry.
            return login.login_page("", 403, ended=True, action=href("login", next=request.path))
        self._allow_bytes(min(self._upload_bytes, _MAX_KEPT_BYTES))
        if "csrf" not in request.form:
            return login.to_login()
        problem = ""
        if _LOGIN_NONCE in request.form:
            try:
                staff = login.start_session(_LOGIN_NONCE)
            except Refusal as refusal:
                problem = refusal.text
            else:
                visit = self._visit(staff, realm)
                back = ApiError(200, "not_yet", f"You are logged in again. {_NOT_DONE_YET}")
                return login.keep_session(self._refuse(visit, back, parts), staff)
        fields = request.form.items(multi=True)
        kept = [pair for pair in fields if pair[0] not in (_LOGIN_NONCE, _LOGIN_TOKEN)]
        return login.login_page(problem, 403, ended=True, kept=kept)


def _here() -> str:
    query = quote(request.query_string, safe="=&%+")
    return base_path() + quote(request.path) + (f"?{query}" if query else "")


def staff_page(
    path: str, tab: str, place: int = 0, upload_bytes: int = 0, needs: Role = "full"
) -> Callable[[View], StaffPage]:
    """A page with a `place` is a tab of the console; one without belongs under `tab`.

    `needs` is the lowest role of token that may see it.
    """
    return lambda view: StaffPage(path, view, tab, place, upload_bytes, needs)


def tabs_for(staff: Staff) -> list[StaffPage]:
    tabs = [each for each in PAGES if each.place and covers(staff.role, each.needs)]
    return sorted(tabs, key=lambda each: each.place)


def _grouped(tabs: list[StaffPage]) -> dict[str, list[StaffPage]]:
    groups: dict[str, list[StaffPage]] = {}
    for tab in tabs:
        start = max(place for place in _GROUPS if place <= tab.place)
        groups.setdefault(_GROUPS[start], []).append(tab)
    return groups


def field(name: str) -> str:
    return request.form.get(name, "").strip()
