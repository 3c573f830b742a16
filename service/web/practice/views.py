"""The practice table's pages."""

import hashlib
import secrets
from collections.abc import Callable

from flask import Response, abort, request

from engine.refusal import Refusal
from service.admin.errors import ApiError
from service.referee import Referee, current_referee
from service.web.practice import sample, table
from service.web.practice.guides import guides
from service.web.practice.table import Sitting
from service.web.sheets import sheet_changes, sheet_fields
from service.web.site import blueprint, go, open_realm, page, system_named


def _referee() -> Referee:
    referee = current_referee()
    if not referee.settings.practice:
        abort(404, "The host has turned the practice table off.")
    return referee


@blueprint.get("/practice")
def practice() -> Response:
    _referee()
    return page("practice/choose.html", guides=guides())


@blueprint.post("/practice")
def practice_open() -> Response:
    referee, system = _referee(), system_named(request.form.get("system"))
    # A realm's rules are public. They are all that a table takes from one.
    rules = open_realm(realm).realm.rules if (realm := request.form.get("rules_of")) else {}
    sitting = table.open_table(referee, system, rules)
    if request.form.get("sample"):
        sample.play(sitting, guides()[system.name])
    return go("practice_table", table_id=sitting.id)


@blueprint.get("/practice/<table_id>")
def practice_table(table_id: str) -> Response:
    return _show(Sitting(_referee(), table_id))


def _show(sitting: Sitting, problem: ApiError | None = None) -> Response:
    system, seats = sitting.system, sitting.state.seats
    guide = guides()[system.name]
    return page(
        "practice/table.html",
        problem.status if problem else 200,
        problem=problem.message if problem else "",
        sitting=sitting,
        system=system,
        guide=guide,
        hint=guide.hint.format(*(seat.name for seat in seats)),
        sheets=[sheet_fields(system, sheet) for sheet in sitting.sheets()],
        room_for_more=len(seats) < table.MAX_SEATS,
        nonce=secrets.token_hex(8),
    )


def _act(table_id: str, work: Callable[[Sitting, str], int]) -> Response:
    """`work` is given the click's id, and returns the seat that it was about."""
    sitting = Sitting(_referee(), table_id)
    # The same form of the same page is the same click, so a double click rolls once.
    sent = repr(
        [request.path, request.form.get("nonce") or secrets.token_hex(), *request.form.items()]
    )
    click = hashlib.sha256(sent.encode(errors="replace")).hexdigest()[:32]
    if click in sitting.state.clicks:
        return go("practice_table", table_id=table_id)
    try:
        sitting.spend()
        seat = work(sitting, click)
    except Refusal as refusal:
        return _show(Sitting(sitting.referee, table_id), ApiError.of(refusal))
    except ApiError as error:
        return _show(sitting, error)
    sitting.save(click)
    return go("practice_table", table_id=table_id, _anchor=f"seat-{seat}")


def _require_seat(sitting: Sitting, seat: int) -> None:
    if seat >= len(sitting.state.seats):
        abort(404, "Nobody sits there.")


@blueprint.post("/practice/<table_id>/seats/<int:seat>")
def practice_send(table_id: str, seat: int) -> Response:
    def work(sitting: Sitting, click: str) -> int:
        _require_seat(sitting, seat)
        form = request.form
        if "typed" in form:
            command = form["typed"].strip().removeprefix(f"/{sitting.system.channel}")
        else:
            command = f"{form.get('cmd', '')} {form.get('answer', '')}"
        sitting.send(seat, command, click, typed="typed" in form)
        return seat

    return _act(table_id, work)


@blueprint.post("/practice/<table_id>/seats/<int:seat>/sheet")
def practice_sheet(table_id: str, seat: int) -> Response:
    def work(sitting: Sitting, click: str) -> int:
        _require_seat(sitting, seat)
        if changes := sheet_changes(sitting.system, request.form):
            sitting.edit_sheet(seat, changes)
        return seat

    return _act(table_id, work)


@blueprint.post("/practice/<table_id>/seats")
def practice_add_seat(table_id: str) -> Response:
    name, staff = request.form.get("name", ""), "staff" in request.form
    return _act(table_id, lambda sitting, click: sitting.add_seat(name, staff))
