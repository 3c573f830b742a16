"""The realm's own rulebooks: the list, and the ways to start a new one."""

from flask import Response, request

from engine.phrases import count
from engine.refusal import Refusal
from service import catalogue
from service.admin.errors import ApiError
from service.operations.authoring import first_draft
from service.operations.authoring import rulebooks as shelf
from service.web.console.pages import Visit, field, staff_page
from service.web.console.rulebook_editor import Draft, show_editor


@staff_page("/rulebooks", "Rulebooks", place=55, needs="staff")
def rulebooks(visit: Visit) -> Response:
    if "dice" in request.args:
        try:
            return show_editor(visit, Draft.new(first_draft.write(request.args)))
        except Refusal as refusal:
            visit.problem = ApiError.of(refusal)
    tx = visit.open()
    return visit.page(
        "console/rulebooks.html",
        books=shelf.listed(tx) + shelf.listed(tx, retired=True),
        templates=catalogue.templates(),
        asks=first_draft.FORM,
    )


@rulebooks.action(needs="staff")
def retire(visit: Visit) -> str:
    name, shelved = shelf.find(visit.open().realm, field("name"))
    if shelved.retired:
        return f"{shelved.current.title} was retired already."
    if str(shelved.current.number) != field("version"):
        raise Refusal(
            "stale_rulebook",
            f"{shelved.current.by} has published a new version of {name} since you opened this "
            "page, so nothing was done. Retire it again if you still mean to.",
        )
    done = visit.run(lambda action: shelf.retire(action, name))
    fights = f" {count(done['fights'], 'fight')} under way may be finished." * bool(done["fights"])
    return f"{done['title']} is retired, and its characters are kept.{fights}"
