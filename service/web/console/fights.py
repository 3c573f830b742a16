"""Fights under way."""

from collections.abc import Callable
from typing import Any

from flask import Response

from engine.refusal import Refusal
from service.action import Action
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
        moment=_moment,
        total=len(under_way),
        summary=realms.summary(tx),
    )


def _moment(fight: dict[str, Any]) -> str:
    return f"{fight['last_active']} {fight['round']} {fight['turn']}"


def _as_shown(visit: Visit, step: Callable[[Action, str], dict[str, Any]]) -> dict[str, Any]:
    """Step in only if the fight is as the page showed it, or the wrong turn would be taken."""

    def work(action: Action) -> dict[str, Any]:
        fight = operations.show(action.tx, field("fight"))
        if _moment(fight) != field("moment"):
            raise Refusal("moved_on", "That fight has moved on, so nothing was done. Look again.")
        return step(action, fight["id"])

    return visit.run(work)


@fights.action
def skip(visit: Visit) -> str:
    _as_shown(visit, operations.skip)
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
    done = _as_shown(visit, lambda action, fight: undo.undo_action(action, fight=fight))
    return f"Undone: {done['text']}"
