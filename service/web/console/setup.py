"""The set-up guide."""

from typing import Any

from flask import Response

from service.links import site_url
from service.operations import announcements, huds, realms
from service.scripts import unreachable_reason
from service.systems import SYSTEMS
from service.web.console.pages import Visit, staff_page
from service.web.site import page


def _heard(visit: Visit) -> dict[str, Any]:
    return {
        "avatars": realms.summary(visit.open())["avatars"],
        "regions": visit.run(announcements.regions),
    }


@staff_page("/setup", "Set-up", place=80)
def setup(visit: Visit) -> Response:
    realm, url = visit.open().realm, site_url(visit.referee.settings)
    scripts = {
        scope: [
            (s.title, s.script, huds.script(realm, s.script, url, scope)) for s in SYSTEMS.values()
        ]
        for scope in ("player", "staff")
    }
    return visit.page(
        "console/setup.html",
        url=url,
        url_is_set=bool(visit.referee.settings.public_url),
        unreachable=unreachable_reason(url),
        scripts=scripts,
        announcer=(
            "Announcer",
            huds.ANNOUNCER_SCRIPT,
            huds.script(realm, huds.ANNOUNCER_SCRIPT, url),
        ),
        **_heard(visit),
    )


@staff_page("/setup/heard", "Set-up")
def heard(visit: Visit) -> Response:
    """Just the live check, so that watching it does not fetch every script again."""
    return page("console/heard.html", realm=visit.realm, now=visit.referee.now(), **_heard(visit))
