"""Fights under way."""

from flask import Response

from service.operations import fights as operations
from service.operations import realms, undo
from service.web.console.pages import Visit, field, staff_page

MAX_SHOWN = 200


@staff_page("", "Fights", place=10)
def fights(visit: Visit) -> Response:
    tx = visit.open()
    under_way = operations.under_way(tx)
    return visit.page(
        "console/fights.html",
        fights=under_way[:MAX_SHOWN],
        total=len(under_way),
        summary=realms.summary(tx),
    )


@fights.action
def skip(visit: Visit) -> str:
    visit.run(lambda action: operations.skip(action, field("fight")))
    return "The turn has moved on."


@fights.action
def remove(visit: Visit) -> str:
    visit.run(lambda action: operations.remove(action, field("fight"), field("who")))
    return "They are out of the fight."


@fights.action
def end(visit: Visit) -> str:
    visit.run(lambda action: operations.end(action, field("fight")))
    return "The fight is over, with no winner. The log can undo that."


@fights.action
def undo_last(visit: Visit) -> str:
    fight = field("fight") or "?"
    return f"Undone: {visit.run(lambda action: undo.undo_action(action, fight=fight))['text']}"
