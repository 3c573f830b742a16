"""The feed of public events, and posting it to Discord."""

from flask import Response, request

from engine.refusal import Refusal
from service.operations import discord as operations
from service.operations import feed as realm_feed
from service.play.action import Action
from service.web.console.pages import Visit, field, staff_page
from service.web.site import page

_LOOKED_AT = 200
_SHOWN = 50


@staff_page("/feed", "Feed", place=42, needs="read")
def feed(visit: Visit) -> Response:
    lines = realm_feed.latest(visit.open(), _LOOKED_AT)[:_SHOWN]
    return visit.page("console/feed.html", lines=lines)


@staff_page("/discord", "Discord", place=44, needs="staff")
def discord(visit: Visit) -> Response:
    status = operations.status(visit.open())
    typed = visit.problem and "shown" in request.form
    return visit.page(
        "console/discord.html",
        webhook=status,
        topics=operations.TOPICS,
        ticked=request.form.getlist("events") if typed else status["events"],
    )


@staff_page("/discord/status", "Discord", needs="staff")
def discord_status(visit: Visit) -> Response:
    """Just the live part, so that watching it does not use up a notice meant for another page."""
    status, now = operations.status(visit.open()), visit.referee.now()
    return page("console/discord_status.html", realm=visit.realm, now=now, webhook=status)


@discord.action(needs="staff")
def save_webhook(visit: Visit) -> str:
    ticked, shown = set(request.form.getlist("events")), set(field("shown").split())

    def work(action: Action) -> None:
        if field("url"):
            operations.connect(action, field("url"), visit.referee.settings)
        # Only the boxes that were changed, so that a stale page undoes no colleague's choice.
        topics = set(operations.status(action.tx)["events"]) - (shown - ticked) | ticked - shown
        if not topics:
            raise Refusal("bad_value", "Tick at least one kind of event. Nothing was saved.")
        operations.choose(action, topics)

    if not visit.changes(work):
        return "It was set that way already, so nothing was changed."
    return "Saved. Press Test to check that the webhook works." if field("url") else "Saved."


@discord.action(needs="staff")
def test_webhook(visit: Visit) -> str:
    visit.run(operations.ask_for_test)
    return "A test message has been asked for. How it went will show below in a few seconds."


@discord.action(needs="staff")
def remove_webhook(visit: Visit) -> str:
    if visit.changes(operations.disconnect):
        return "The webhook is removed, and nothing more will be posted."
    return "No webhook was set, so nothing was changed."
