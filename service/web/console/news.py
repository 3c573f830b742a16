"""Announcements."""

from flask import Response

from engine.phrases import listing
from engine.refusal import Refusal
from service.operations import announcements
from service.play.action import Action
from service.web.console.pages import Visit, field, staff_page


@staff_page("/announcements", "Announce", place=40, needs="staff")
def news(visit: Visit) -> Response:
    return visit.page("console/news.html", regions=visit.run(announcements.regions))


@news.action(needs="staff")
def announce(visit: Visit) -> str:
    def work(action: Action) -> str:
        sent = announcements.announce(action, field("text"), field("region") or None)
        if not sent["regions"]:
            raise Refusal("no_regions", "No HUD or announcer is set up, so nobody would hear.")
        silent = listing(sent["without_announcer"])
        warning = (
            f" No announcer is on duty in {silent}, so nobody hears it there." if silent else ""
        )
        return f"Sent to {listing(sent['regions'])}.{warning}"

    return visit.run(work)
