"""The practice table's pages."""

from collections.abc import Callable
from contextlib import suppress

from flask import Response, abort, request

from engine.refusal import NotFound, Refusal
from service import catalogue
from service.admin.errors import ApiError
from service.operations.authoring import rulebooks
from service.realm import MAIN_REALM
from service.referee import Referee, current_referee
from service.store.forms import Outcome
from service.store.realms import UnknownRealm
from service.store.transaction import Transaction
from service.web.once import once
from service.web.practice import sample, table
from service.web.practice.guides import guide_to, guides
from service.web.practice.table import Sitting
from service.web.sheets import sheet_changes, sheet_fields
from service.web.site import (
    TABLE_COOKIE,
    blueprint,
    go,
    open_realm,
    page,
    playable_in,
    set_cookie,
    system_named,
)

# Opening one more clears away that browser's oldest, so that one visitor does not take them all.
TABLES_A_BROWSER = 4
_MAX_REALM_NAME = 40
_OPENED_COOKIE = "knucklebone-tables"


def _referee() -> Referee:
    referee = current_referee()
    if not referee.settings.practice:
        abort(404, "The host has turned the practice table off.")
    return referee


@blueprint.get("/practice")
def practice() -> Response:
    _referee()
    return page("practice/choose.html", guides=guides(playable_in(MAIN_REALM)))


@blueprint.post("/practice")
def practice_open() -> Response:
    referee = _referee()
    opened = request.cookies.get(_OPENED_COOKIE, "").split(".")[-TABLES_A_BROWSER:]
    kept = [each for each in opened if each and each != request.form.get("replaces")]
    with once(referee, MAIN_REALM) as click:
        if click.earlier is None:
            oldest = kept[0] if len(kept) == TABLES_A_BROWSER else ""
            click.outcome = Outcome(location=_open(referee, oldest).id)
    table_id = (click.earlier or click.outcome or Outcome()).location
    remembered = ".".join(list(dict.fromkeys([*kept, table_id]))[-TABLES_A_BROWSER:])
    response = go("practice_table", table_id=table_id)
    return set_cookie(response, _OPENED_COOKIE, remembered, table.LIFETIME, "/practice")


def _open(referee: Referee, oldest: str) -> Sitting:
    rules_of = request.form.get("rules_of", "")
    replaced = _sitting_if_any(referee, request.form.get("replaces", ""))
    # A realm's rules and rulebooks are public, and a table takes nothing else from one.
    source = _source(replaced.realm if replaced else rules_of)
    tx = source or open_realm(MAIN_REALM)
    system = system_named(catalogue.playable(tx), request.form.get("system"))
    rules = source.realm.rules if source else {}
    upload = None
    if system.name in tx.realm.rulebooks:
        book = catalogue.rulebook(tx, system.name)
        upload = rulebooks.Upload(system.name, rulebooks.text(tx, system.name), book)
    for old in (replaced, _sitting_if_any(referee, oldest)):
        if old:
            old.clear_away()
    if upload:
        sitting = table.open_rulebook_table(referee, upload, system.channel, rules)
    else:
        sitting = table.open_table(referee, system, rules, rules_of[:_MAX_REALM_NAME])
    if request.form.get("sample"):
        sample.play(sitting, guide_to(system))
    return sitting


def _sitting_if_any(referee: Referee, table_id: str) -> Sitting | None:
    with suppress(NotFound):
        return Sitting(referee, table_id)
    return None


def _source(realm: str) -> Transaction | None:
    """None if no realm is named, or only a table that has been cleared away."""
    try:
        return open_realm(realm) if realm else None
    except UnknownRealm:
        if realm.startswith(table.PREFIX):
            return None
        raise


@blueprint.get("/practice/<table_id>")
def practice_table(table_id: str) -> Response:
    return _show(table_id)


def _show(table_id: str, problem: ApiError | None = None, saved: int | None = None) -> Response:
    """Sheets show what was typed in them, except for the seat whose sheet was just `saved`."""
    try:
        sitting = Sitting(_referee(), table_id)
    except NotFound as gone:
        return page(
            "practice/choose.html", 404, guides=guides(playable_in(MAIN_REALM)), problem=gone.text
        )
    system, seats = sitting.system, sitting.seats_now()
    guide = guide_to(system)
    response = page(
        "practice/table.html",
        problem.status if problem else 200,
        problem=problem.message if problem else "",
        realm=sitting.realm,
        sitting=sitting,
        seats=seats,
        system=system,
        guide=guide,
        hint=guide.hint.format(*(seat.name for seat in seats)),
        sheets=[sheet_fields(system, sheet) for sheet in sitting.sheets()],
        unsaved={seat: form for seat, form in _edited_sheets().items() if seat != saved},
        room_for_more=len(seats) < table.MAX_SEATS,
    )
    # The table's receipt, rules and fight pages get this back, and link to the table with it.
    return set_cookie(response, TABLE_COOKIE, table_id, sitting.seconds_left, f"/r/{sitting.realm}")


def _edited_sheets() -> dict[int, dict[str, str]]:
    """Each sheet in this request that differs from how its page showed it, by seat.

    Without JavaScript a page sends all its sheets together, in the order of their seats.
    """
    own = (request.view_args or {}).get("seat", 0)
    columns = {n: v for n, v in request.form.lists() if n.startswith(("sheet.", "was."))}
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False)]
    return {
        seat: row
        for seat, row in enumerate(rows, own if len(rows) == 1 else 0)
        if any(row.get(name.replace("sheet.", "was.", 1)) != text for name, text in row.items())
    }


def _act(table_id: str, work: Callable[[Sitting, str], int]) -> Response:
    """`work` is given the click's id, and returns the seat that it was about."""
    try:
        realm = Sitting(_referee(), table_id).realm
        with once(_referee(), realm) as click:
            if click.earlier is None:
                sitting = Sitting(click.referee, table_id)
                sitting.spend()
                sitting.hold()
                seat = work(sitting, click.id)
                sitting.save()
                click.outcome = Outcome(location=f"seat-{seat}")
    except Refusal as refusal:
        return _show(table_id, ApiError.of(refusal))
    except ApiError as error:
        return _show(table_id, error)
    own = (request.view_args or {}).get("seat")
    if _edited_sheets().keys() - {own}:
        # A redirect would lose what was typed in the other sheets.
        return _show(table_id, saved=own)
    anchor = (click.earlier or click.outcome or Outcome()).location
    return go("practice_table", table_id=table_id, _anchor=anchor or None)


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
        if changes := sheet_changes(sitting.system, _edited_sheets().get(seat, {})):
            sitting.edit_sheet(seat, changes)
        return seat

    return _act(table_id, work)


@blueprint.post("/practice/<table_id>/seats")
def practice_add_seat(table_id: str) -> Response:
    name, staff = request.form.get("name", ""), "staff" in request.form
    return _act(table_id, lambda sitting, click: sitting.add_seat(name, staff))
