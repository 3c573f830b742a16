"""Finding, editing, resetting and banning characters."""

from typing import Any

from flask import Response, abort, request

from engine.phrases import count, duration
from engine.refusal import NotFound, Refusal
from engine.state import Avatar
from service import catalogue
from service.operations import bans, history, preview, realms, resets
from service.operations import characters as operations
from service.operations.lookup import find_avatar, find_system
from service.operations.rosters import roster
from service.play.action import Action
from service.play.system import AnySystem
from service.store import directory
from service.store.transaction import Transaction
from service.text import STAND_IN_START, is_key
from service.web.console.pages import Visit, field, staff_page
from service.web.sheets import as_text, label_of, sheet_changes, sheet_fields
from service.web.site import utc

ROWS_A_PAGE = 50
_RECENT_EVENTS = 10
_SHOWN_ELSEWHERE = {"key", "username", "name", "banned", "system", "fight", "forfeit_to"}
_SHOWN_ELSEWHERE |= {"character", "number", "active", "xp"}


@staff_page("/characters", "Characters", place=20, needs="staff")
def characters(visit: Visit) -> Response:
    tx, only = visit.open(), request.args.get("only")
    wanted = roster.Filter(
        q=request.args.get("q", "")[:100],
        system=request.args.get("system", ""),
        banned=only == "banned" or None,
        forfeit=only == "forfeit" or None,
    )
    found = roster.search(tx, wanted, ROWS_A_PAGE, request.args.get("after"))
    for sheet in found["characters"]:
        system = catalogue.systems(tx)[sheet["system"]]
        sheet["summary"] = _summary(tx, system, sheet)
    return visit.page(
        "console/characters.html",
        found=found,
        regions=directory.regions(tx),
        limits=realms.settings(tx)["max_characters_in"],
    )


def _summary(tx: Transaction, system: AnySystem, sheet: dict[str, Any]) -> str:
    with preview.of_member(tx, system, sheet["key"], sheet["number"]) as table:
        return system.summary(table, sheet["key"])


def shown_number(action: Action, system: AnySystem, avatar: Avatar) -> int:
    """The character that the page showed, even if its player has switched since."""
    return operations.meant(action, system, avatar, avatar.key, field("number"))


def when_seen(tx: Transaction, avatar: Avatar) -> str:
    """Only an announcer can wake a HUD from here. The HUD then updates its titler."""
    if not avatar.region:
        return "The player has not worn a HUD yet."
    region = directory.region(tx, avatar.region)
    if region and region.on_duty(tx.now):
        return f"If the player is still in {avatar.region}, their HUD will tell them shortly."
    return (
        f"No announcer is on duty in {avatar.region}, so the player's HUD and titler will show "
        "it only at their next click."
    )


@characters.action(needs="staff")
def reset_many(visit: Visit) -> str:
    region, system = field("region"), field("system")
    if not (region or system):
        raise Refusal("bad_value", "Choose a system, a region or both.")
    if not field("confirm"):
        raise Refusal("bad_value", "Tick the box to confirm. Nobody was reset.")
    done = resets.reset_many(
        visit.referee, visit.realm, visit.staff.name, region=region, system=system
    )
    return f"{count(done['matched'], 'character')} matched; {done['reset']} needed a reset."


@staff_page("/characters/<who>/<system>", "Characters", needs="staff")
def character(visit: Visit, who: str, system: str) -> Response:
    tx, found = visit.open(), find_system(system, visit.open())
    avatar = find_avatar(tx, who)
    wanted = request.args.get("character", "")
    try:
        number = visit.run(lambda action: operations.meant(action, found, avatar, who, wanted))
    except NotFound as missing:
        if missing.code == "unknown_character" and wanted.isdecimal():
            abort(404, f"{avatar.shown} has no such character now. It may have been deleted.")
        raise
    everyone = visit.run(lambda action: operations.show_everyone(action, found, avatar))
    sheet = next((each for each in everyone if each["number"] == number), everyone[0])
    played = visit.run(lambda action: operations.as_played(action, found, avatar, sheet["number"]))
    fields = sheet_fields(played, sheet)
    maxima = {f"max_{each.name}": f"Max {each.label}" for each in fields}
    hidden = _SHOWN_ELSEWHERE | {each.name for each in fields}
    return visit.page(
        "console/character.html",
        system=found,
        sheet=sheet,
        summary=_summary(tx, found, sheet),
        everyone=everyone,
        stand_in=STAND_IN_START,
        fields=fields,
        facts=[_fact(tx, n, v, maxima.get(n, "")) for n, v in sheet.items() if n not in hidden],
        played=visit.run(lambda action: operations.systems_of(action, avatar)),
        events=history.events(tx, _RECENT_EVENTS, avatar.key, None, (found.name, number))["events"],
    )


def _fact(tx: Transaction, name: str, value: object, label: str) -> tuple[str, str]:
    """A label and a text. Stored times and avatar keys would mean nothing to a reader."""
    if label:
        return label, as_text(value)
    if isinstance(value, int) and "seconds" in name:
        return label_of(name), duration(value) if value else ""
    if isinstance(value, int) and name.endswith(("_at", "_until")):
        return label_of(name), utc(value) if value > tx.now else ""
    if isinstance(value, str) and is_key(value):
        value = next((avatar.shown for avatar in directory.avatars(tx, [value])), value)
    return label_of(name), as_text(value)


@character.action(needs="staff")
def edit(visit: Visit, who: str, system: str) -> str:
    found = find_system(system, visit.open())
    avatar = find_avatar(visit.open(), who)
    played = visit.referee.read_only().run(
        visit.realm,
        lambda action: operations.as_played(
            action, found, avatar, shown_number(action, found, avatar)
        ),
    )
    shown = {name.removeprefix("sheet.") for name in request.form if name.startswith("sheet.")}
    if shown - played.sheet_schema().load_fields.keys():
        problem = "The rules of this sheet have changed since you opened it, so nothing was saved."
        raise Refusal("stale_sheet", f"{problem} Look at it again.")
    if not (changes := sheet_changes(played, request.form)):
        return "Nothing was changed."
    if visit.changes(
        lambda action: operations.edit(
            action, found, avatar, changes, shown_number(action, found, avatar)
        )
    ):
        return f"The sheet is saved. {when_seen(visit.open(), avatar)}"
    return "The sheet had those values already, so nothing was changed."


@character.action(needs="staff")
def reset(visit: Visit, who: str, system: str) -> str:
    found = find_system(system, visit.open())
    avatar = find_avatar(visit.open(), who)
    sheet = visit.run(
        lambda action: operations.reset(action, found, avatar, shown_number(action, found, avatar))
    )
    done = f"{sheet['name']} is reset: full health, and out of any fight."
    return f"{done} {when_seen(visit.open(), avatar)}"


@character.action(needs="staff")
def settle_forfeit(visit: Visit, who: str, system: str) -> str:
    found, stands = find_system(system, visit.open()), field("stands") == "yes"
    visit.run(
        lambda action: operations.settle_forfeit(action, found, find_avatar(action.tx, who), stands)
    )
    return "The forfeit stands." if stands else "The forfeit has no lasting harm."


@character.action(needs="staff")
def ban(visit: Visit, who: str, system: str) -> str:
    avatar = find_avatar(visit.open(), who)
    if visit.changes(lambda action: bans.ban(action, avatar, field("reason"))):
        return f"{avatar.shown} is banned."
    unsent = " Your reason was not recorded or sent." if field("reason") else ""
    return f"{avatar.shown} was banned already, so nothing was changed.{unsent}"


@character.action(needs="staff")
def unban(visit: Visit, who: str, system: str) -> str:
    avatar = find_avatar(visit.open(), who)
    if visit.changes(lambda action: bans.unban(action, avatar)):
        return f"{avatar.shown} may play again."
    return f"{avatar.shown} was not banned, so nothing was changed."
