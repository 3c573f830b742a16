"""Erasing a player who asks to be forgotten, after a look at what that will change."""

from flask import Response, abort, request

from engine.phrases import count
from engine.refusal import NotFound, Refusal
from service.operations import characters
from service.operations.backups import dailies
from service.operations.erasing import erasure as operations
from service.operations.erasing.labels import Label
from service.operations.erasing.study import study_of
from service.operations.lookup import find_avatar
from service.play.action import Action
from service.text import username_of
from service.web.console.pages import Visit, field, staff_page
from service.web.site import go


@staff_page("/erase/<who>", "Characters", needs="staff")
def erasure(visit: Visit, who: str) -> Response:
    try:
        avatar = find_avatar(visit.open(), who, by_character=False)
    except NotFound:
        abort(404, "There is no such player here. They may have been erased already.")

    def sheets(action: Action) -> list[tuple[str, str]]:
        return [
            (sheet["name"], system.title)
            for system in characters.systems_of(action, avatar)
            for sheet in characters.show_everyone(action, system, avatar)
        ]

    study = study_of(visit.open(), avatar, _keeps)
    return visit.page(
        "console/erasure.html",
        avatar=avatar,
        sheets=visit.run(sheets),
        labels=study.labels,
        stays=study.stays,
    )


def _keeps(label: Label) -> bool:
    """As the form says, or the usual guess for one that has appeared since it was shown."""
    if label.id in request.form.getlist("shown"):
        return label.id not in request.form.getlist("change")
    return label.kept


@erasure.action(needs="staff")
def erase(visit: Visit, who: str) -> Response:
    avatar = find_avatar(visit.open(), who, by_character=False)
    if username_of(field("username")) != (wanted := avatar.username or avatar.key):
        raise Refusal("bad_value", f"Nobody was erased. To confirm, type {wanted}.")
    done = operations.erase(visit.referee, visit.realm, visit.staff.name, avatar.key, _keeps)
    copies = dailies.after_erasure(visit.referee, visit.realm)
    changed = f"That player is erased. The log changed in {count(done['log_entries'], 'place')}."
    visit.notify(" ".join([changed, *done["notes"], *copies["notes"]]))
    return go("console_characters", realm=visit.realm)
