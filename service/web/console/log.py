"""The log, and undoing what is in it."""

from flask import Response, request

from engine.refusal import Refusal
from service.admin.errors import ApiError
from service.operations import history, undo
from service.store import layout
from service.store.log import by_receipt
from service.store.transaction import Transaction
from service.web.console.pages import Visit, field, staff_page

ROWS_A_PAGE = 50


@staff_page("/log", "Log", place=30, needs="staff")
def log(visit: Visit) -> Response:
    tx, who, fight = visit.open(), request.args.get("who"), request.args.get("fight")
    try:
        subject = history.subject_of(tx, who, fight)
        found = history.events(tx, ROWS_A_PAGE, subject, request.args.get("before"))
    except Refusal as refusal:
        visit.problem, found = ApiError.of(refusal), {"events": [], "next": None}
    receipts = [event["receipt"] for event in found["events"] if "-" not in event["receipt"]]
    tx.prefetch(layout.RECEIPTS, receipts)
    undoable = {receipt for receipt in receipts if _can_undo(tx, receipt)}
    return visit.page("console/log.html", found=found, undoable=undoable)


def _can_undo(tx: Transaction, receipt: str) -> bool:
    found = by_receipt(tx, receipt)
    try:
        return bool(found and undo.check(tx, found))
    except Refusal:
        return False


@log.action(needs="staff")
def undo_entry(visit: Visit) -> str:
    receipt = field("receipt") or "?"
    return f"Undone: {visit.run(lambda action: undo.undo_action(action, receipt=receipt))['text']}"
