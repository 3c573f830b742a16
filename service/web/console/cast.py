"""The console's forms for names, places and XP, and for people who have never worn a HUD."""

from flask import Response

from engine.phrases import listing
from engine.refusal import Refusal
from service.operations import awards, expected, realms
from service.operations import cast as operations
from service.operations import characters as sheets
from service.operations.lookup import find_avatar, find_system
from service.play.action import Action
from service.play.command import whole_number
from service.play.system import AnySystem
from service.store import directory
from service.web.console.characters import character, characters, shown_number, when_seen
from service.web.console.pages import Visit, field, staff_page
from service.web.site import go

_RECENT_SCENES = 30


@character.action(needs="staff")
def rename(visit: Visit, who: str, system: str) -> str:
    found, avatar = find_system(system, visit.open()), find_avatar(visit.open(), who)

    def work(action: Action) -> str:
        number = shown_number(action, found, avatar)
        name = operations.rename(action, found, avatar, number, field("name"))
        if not action.event_count():
            return f"The character is already called {name}."
        return f"The character is now called {name}. {when_seen(action.tx, avatar)}"

    return visit.run(work)


@character.action(needs="staff")
def release(visit: Visit, who: str, system: str) -> Response:
    if not field("confirm"):
        raise Refusal("bad_value", "Tick the box to confirm. Nobody was deleted.")
    found, avatar = find_system(system, visit.open()), find_avatar(visit.open(), who)

    def work(action: Action) -> str:
        member = sheets.find(action, found, avatar, field("number"))
        return operations.remove(action, found, avatar, member)

    visit.notify(visit.run(work))
    return go("console_character", realm=visit.realm, who=avatar.key, system=found.name)


def _award(action: Action, system: AnySystem, recipients: awards.Recipients) -> str:
    amount = awards.read_amount(field("xp"))
    done = awards.award(action, system, recipients, amount, field("why"))
    names = listing(each["name"] for each in done["awarded"])
    return f"{abs(amount):,} XP {'went to' if amount > 0 else 'was taken from'} {names}."


@character.action(needs="staff")
def award(visit: Visit, who: str, system: str) -> str:
    found, avatar = find_system(system, visit.open()), find_avatar(visit.open(), who)
    return visit.run(
        lambda action: _award(action, found, {avatar.key: shown_number(action, found, avatar)})
    )


@staff_page("/awards", "Characters", needs="staff")
def scene_awards(visit: Visit) -> Response:
    scenes = awards.recent(visit.open(), _RECENT_SCENES)
    return visit.page("console/awards.html", scenes=scenes, players_in=awards.players_in)


@scene_awards.action(needs="staff")
def award_scene(visit: Visit) -> str:
    def work(action: Action) -> str:
        system, fight = awards.scene(action.tx, field("fight") or "?")
        if awards.with_awards(action.tx, fight).version != field("version"):
            raise Refusal(
                "moved_on",
                "Nothing was awarded: since you opened this page, that scene's players have "
                "changed or have had XP. Look below, and press Award again if you still mean to.",
            )
        return _award(action, system, awards.players_in(fight))

    return visit.run(work)


def _require_unlike_anyone(action: Action, username: str) -> None:
    if meant := expected.perhaps_meant(action.tx, username):
        raise Refusal(
            "may_be_mistyped",
            f"Nobody here is called {username}. Did you mean {listing(meant, 'or')}? "
            "If this is someone new, press Open their sheet again.",
        )


@characters.action(needs="staff")
def prepare(visit: Visit) -> Response:
    found = find_system(field("for_system"), visit.open())

    def work(action: Action) -> str:
        avatar = expected.find_or_expect(action.tx, field("who"), surely_new=True)
        is_stranger = avatar.username and not directory.avatars(visit.open(), [avatar.key])
        if is_stranger and field("sure") != field("who"):
            _require_unlike_anyone(action, avatar.username)
        action.world(found).ensure_character(avatar.key)
        return avatar.key

    return go("console_character", realm=visit.realm, who=visit.run(work), system=found.name)


@characters.action(needs="staff")
def set_limit(visit: Visit) -> str:
    system = find_system(field("limited"), visit.open()) if field("limited") else None
    most = whole_number(field("most"), "The limit")
    if visit.changes(lambda action: realms.limit_characters(action, most, system)):
        return "The limit is saved. Anyone who has more characters keeps them."
    return "It was set that way already, so nothing was changed."
