"""The set-up guide."""

from typing import Any

from flask import Response, abort, request

from service.inworld.scripts import GRIDS, unreachable_reason
from service.operations import announcements, huds
from service.play.action import Action
from service.play.links import site_url
from service.store import contact
from service.web.console.pages import Visit, staff_page
from service.web.site import page, playable_in, system_named, systems_in


def _heard(visit: Visit) -> dict[str, Any]:
    tx = visit.open()
    return {
        "heard": contact.scopes_heard(tx),
        "regions": announcements.regions(Action(tx, visit.referee.make_dice)),
    }


@staff_page("/setup", "Set-up", place=80)
def setup(visit: Visit) -> Response:
    realm, url = visit.open().realm, site_url(visit.referee.settings)
    grid = next((each for each in GRIDS if each == request.args.get("grid", "secondlife")), None)
    if grid is None:
        abort(404, "There is no such grid. Choose one in the set-up guide.")
    is_panel = request.args.get("look") != "cube"
    scripts = {
        scope: [
            (s.title, s.script, huds.script(realm, s.script, url, scope, grid, is_panel))
            for s in playable_in(visit.realm).values()
        ]
        for scope in ("player", "staff")
    }
    return visit.page(
        "console/setup.html",
        url=url,
        url_is_set=bool(visit.referee.settings.public_url),
        unreachable=unreachable_reason(url, grid),
        grids=GRIDS,
        grid=grid,
        panel=is_panel,
        scripts=scripts,
        systems=playable_in(visit.realm),
        announcer=(
            "Announcer",
            huds.ANNOUNCER_SCRIPT,
            huds.script(realm, huds.ANNOUNCER_SCRIPT, url, grid=grid),
        ),
        titler=("Titler", huds.TITLER_SCRIPT, huds.script(realm, huds.TITLER_SCRIPT, url)),
        **_heard(visit),
    )


@staff_page("/setup/heard", "Set-up")
def heard(visit: Visit) -> Response:
    """Just the live check, so that watching it does not fetch every script again."""
    return page("console/heard.html", realm=visit.realm, now=visit.referee.now(), **_heard(visit))


@staff_page("/setup/panels/<system>.png", "Set-up")
def panel(visit: Visit, system: str) -> Response:
    return Response(
        huds.panel_picture(system_named(systems_in(visit.realm), system)), mimetype="image/png"
    )
