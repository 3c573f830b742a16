"""Turning pairing on and off, and who has paired."""

from flask import Response, request

from engine.names import look
from engine.phrases import count
from engine.refusal import Refusal
from service.operations import pairing as operations
from service.operations import realms
from service.play import links
from service.realm.roles import role_to_switch
from service.text import username_of
from service.web.console.pages import Visit, field, staff_page

_MOST_LISTED = 200


@staff_page("/pairing", "Pairing", place=65, needs="staff")
def pairing(visit: Visit) -> Response:
    overview = operations.overview(visit.open())
    wanted = look(username_of(request.args.get("who", "")))
    found = [each for each in overview["paired"] if wanted in look(each["username"] + each["key"])]
    return visit.page(
        "console/pairing.html",
        **overview,
        found=len(found),
        rows=found[:_MOST_LISTED],
        obstacle=links.why_unfit_for_secrets(visit.referee.settings),
    )


def _require_tick() -> None:
    if not field("confirm"):
        raise Refusal("bad_value", "Tick the box to confirm. Nothing was changed.")


def _switch(visit: Visit, on: bool) -> str:
    _require_tick()
    if visit.changes(lambda action: realms.change_settings(action, pairing=on)):
        return realms.SWITCHES["pairing"][on]
    return "It was set that way already, so nothing was changed."


@pairing.action(needs=role_to_switch("pairing", True))
def turn_on(visit: Visit) -> str:
    operations.require_https(visit.referee.settings)
    return _switch(visit, True)


@pairing.action(needs=role_to_switch("pairing", False))
def turn_off(visit: Visit) -> str:
    return _switch(visit, False)


@pairing.action(needs="staff")
def unpair(visit: Visit) -> str:
    if ended := visit.run(lambda action: operations.unpair(action, field("who")))["unpaired_huds"]:
        return f"That player is unpaired from {count(ended, 'HUD')}. Nobody else is affected."
    return "That player had no paired HUD. Announcers will ask them whenever a HUD wants to pair."


@pairing.action
def unpair_everyone(visit: Visit) -> str:
    _require_tick()
    if ended := visit.run(operations.unpair_everyone)["unpaired_avatars"]:
        return f"Everyone is unpaired: {count(ended, 'player')}."
    return "Nobody was paired, so nothing was changed."
