"""Fights under way."""

from collections.abc import Callable
from typing import Any

from flask import Response
from msgspec import structs

from engine.refusal import Refusal
from engine.state import Fight
from service import catalogue
from service.operations import discord, preview, realms, undo
from service.operations import fights as operations
from service.operations.house_rules import ignored_rules
from service.operations.lookup import find_avatar
from service.play.action import Action
from service.store import contact, roster
from service.store.codec import encode
from service.store.transaction import Transaction, fingerprint
from service.web.console.pages import Visit, field, staff_page

MAX_SHOWN = 200


@staff_page("", "Fights", place=10, needs="staff")
def fights(visit: Visit) -> Response:
    tx = visit.open()
    under_way = operations.under_way(tx)
    return visit.page(
        "console/fights.html",
        fights=[(view, *_standing(tx, view)) for view in under_way[:MAX_SHOWN]],
        gms={
            view["judge"]: find_avatar(tx, view["judge"])
            for view in under_way[:MAX_SHOWN]
            if view["judge"]
        },
        total=len(under_way),
        forfeits=sum(len(roster.forfeits_waiting(tx, name)) for name in catalogue.systems(tx)),
        discord_stopped=discord.status(tx)["state"] == "stopped",
        summary=realms.summary(tx),
        any_hud_heard=bool(contact.scopes_heard(tx) - {"announcer"}),
        ignored=ignored_rules.in_rules(tx.realm.rules),
        unloaded=realms.unloaded_systems(tx),
    )


def _standing(tx: Transaction, view: dict[str, Any]) -> tuple[Fight[Any], str]:
    """The fight as it stands now, and a fingerprint that changes with every move in it."""
    fight = preview.of_fight(tx, catalogue.systems(tx)[view["system"]], view["id"]).fight
    if fight is None:
        raise Refusal("fight_over", "That fight is over, so nothing was done.")
    # After a time-out, the turn's clock reads "now" until the time-out is stored.
    return fight, str(fingerprint(encode(structs.replace(fight, turn_started=0))))


def _as_shown(visit: Visit, step: Callable[[Action, str], dict[str, Any]]) -> dict[str, Any]:
    """Step in only if the fight is as the page showed it, or the wrong turn would be taken."""

    def work(action: Action) -> dict[str, Any]:
        fight, moment = _standing(action.tx, operations.show(action.tx, field("fight")))
        if moment != field("moment"):
            raise Refusal("moved_on", "That fight has moved on, so nothing was done. Look again.")
        return step(action, fight.id)

    return visit.run(work)


@fights.action(needs="staff")
def skip(visit: Visit) -> str:
    if catalogue.systems(visit.open())[
        _as_shown(visit, operations.skip)["system"]
    ].ruleset.takes_turns:
        return "The turn has moved on."
    return "That phase is over. Whoever had not acted in it has lost their turn."


@fights.action(needs="staff")
def remove(visit: Visit) -> str:
    fight = visit.run(lambda action: operations.remove(action, field("fight"), field("who")))
    name = next((f["name"] for f in fight["fighters"] if f["id"] == field("who")), "That player")
    return f"{name} is out of the fight{', which is now over' * (fight['phase'] == 'over')}."


@fights.action(needs="staff")
def end(visit: Visit) -> str:
    visit.run(lambda action: operations.end(action, field("fight")))
    return "The fight is over, with no winner. You can undo that on the Log page."


@fights.action(needs="staff")
def undo_last(visit: Visit) -> str:
    done = _as_shown(visit, lambda action, fight: undo.undo_action(action, fight=fight))
    return f"Undone: {done['text']}"


@fights.action(needs="staff")
def hand_over(visit: Visit) -> str:
    def work(action: Action) -> str:
        before = operations.show(action.tx, field("fight"))
        if before["phase"] != "over" and before["judge"] != field("judge"):
            raise Refusal("moved_on", "That scene has changed hands since, so nothing was done.")
        after = operations.hand_over(action, field("fight"), field("to"))
        turned = after["practice"] and not before["practice"]
        note = " They are not a listed GM, so it is practice from now on." * turned
        return f"{find_avatar(action.tx, after['judge']).shown} runs that scene now.{note}"

    return visit.run(work)
