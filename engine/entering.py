"""Getting into a fight: challenges, requests to join, and being away from the keyboard."""

from collections.abc import Collection, Sequence
from itertools import chain, zip_longest
from typing import Any

from engine import order
from engine.phrases import duration
from engine.refusal import Refusal
from engine.state import Fight, Fighter, JoinRequest
from engine.table import AnyTable


def require_free(table: AnyTable, key: str) -> None:
    """Refuse unless the one acting is in no fight, challenge or scene."""
    fight = table.fight_of(key)
    if fight is None:
        return
    if is_invited(fight, key):
        challenger = fight.fighters[0].name
        raise Refusal("busy", f"{challenger} has challenged you. First say: accept (or decline)")
    if fight.phase == "challenge" or request_of(fight, key):
        raise Refusal("busy", "You have a challenge or request open. To drop it, say: decline")
    if fight.judge:
        terms = table.ruleset.terms
        may_leave = fight.phase == "gathering" or not table.ruleset.takes_turns
        way_out = terms.to_close if key == fight.judge else "leave" if may_leave else "yield"
        raise Refusal("busy", f"You are in a {terms.scene}. To be done with it, say: {way_out}")
    raise Refusal("busy", "You are in a fight. Finish it first.")


def require_available(table: AnyTable, key: str) -> None:
    """Refuse if someone else has asked to be left alone."""
    if table.character(key).afk_until > table.now:
        raise Refusal("afk", f"{table.name(key)} is away from the keyboard. Try again later.")
    if table.avatar(key).banned:
        raise Refusal("target_banned", f"{table.name(key)} cannot play here. Pick someone else.")


def require_room(table: AnyTable, newcomers: int = 1) -> None:
    fight = table.require_fight()
    if len(fight.fighters) + len(fight.requests) + newcomers > table.common.max_fighters:
        raise Refusal(
            "fight_full", f"A fight holds at most {table.common.max_fighters}. Start another."
        )


def require_newcomer(table: AnyTable, key: str) -> None:
    """Refuse unless this avatar may come into the table's fight, which is under way."""
    if order.require_present(table, key).fighter(key):
        raise Refusal("no_rejoin", "You are out of that fight and cannot rejoin. Start another.")
    require_room(table)
    table.ruleset.check_fit(table, key)


def enlist(table: AnyTable, key: str, side: str) -> Fighter:
    """Tie a character to the table's fight, and make their fighter. The caller places it."""
    character, avatar = table.character(key), table.avatar(key)
    character.fight, character.afk_until = table.require_fight().id, 0
    character.last_fight = character.fight
    return Fighter(key, avatar.shown, avatar.username, side, character=character.number)


def challenge(
    table: AnyTable,
    challenger: str,
    opponents: Sequence[str],
    near: Collection[str] = (),
    allies: Sequence[str] = (),
) -> None:
    """Invite `opponents`, who form one side, and `allies`. `near` vouches for the newly arrived."""
    require_free(table, challenger)
    table.ruleset.check_fit(table, challenger)
    region = table.avatar(challenger).region
    opponents, allies = list(dict.fromkeys(opponents)), list(dict.fromkeys(allies))
    for key in opponents + allies:
        name = table.name(key)
        if key in opponents and key in allies:
            raise Refusal("bad_sides", f"{name} cannot be on both sides. Name them once.")
        if key == challenger:
            raise Refusal("self_target", "You cannot challenge yourself. Pick someone else.")
        require_available(table, key)
        if theirs := table.fight_of(key):
            advice = "Try again later." if theirs.phase == "challenge" else "Ask to join it."
            raise Refusal("target_busy", f"{name} is busy with another fight. {advice}")
        if key not in near and table.avatar(key).region.casefold() != region.casefold():
            raise Refusal("other_region", f"{name} is not in this region. Meet them first.")
        table.ruleset.check_fit(table, key)

    fight = table.open_fight(region)
    require_room(table, len(opponents) + len(allies) + 1)
    fight.fighters.append(enlist(table, challenger, challenger))
    # The sides take turns about, as far as their numbers allow.
    for key in filter(None, chain(*zip_longest(opponents, allies))):
        invited = enlist(table, key, challenger if key in allies else opponents[0])
        invited.state = "invited"
        fight.fighters.append(invited)
    event = table.emit("challenge", challenger, opponents[0], opponents=opponents)
    if allies:
        event.facts["allies"] = allies


def allies_invited(fight: Fight[Any]) -> list[str]:
    """Those whom the challenger has asked on to their own side."""
    return [each.id for each in fight.fighters[1:] if each.side == fight.fighters[0].side]


def ask_to_join(
    table: AnyTable, key: str, fight: Fight[Any], ally: str | None, against: str | None = None
) -> None:
    """Ask for `ally`'s side, or with None for a side of one's own.

    With `against`, the newcomer's quarrel is with that fighter alone, and not with everyone.
    """
    require_free(table, key)
    table.sit(fight)
    order.require_started(table)
    require_newcomer(table, key)
    side = key
    if named := ally or against:
        fighter = fight.fighter(named)
        if fighter is None or fighter.state != "standing":
            raise Refusal("not_in_fight", f"{table.name(named)} is not standing. Name a fighter.")
        side = fighter.side if ally else key
    newcomer = enlist(table, key, side)
    fight.requests.append(JoinRequest(newcomer, table.now))
    event = table.emit("ask_join", key, ally)
    if against:
        newcomer.foes, event.facts["against"] = [against], [against]


def request_of(fight: Fight[Any], key: str) -> JoinRequest | None:
    return next((request for request in fight.requests if request.fighter.id == key), None)


def requests_for(fight: Fight[Any], key: str) -> list[JoinRequest]:
    """The requests to join that wait for this avatar's answer."""
    mine = fight.played_by(key)
    return [
        request
        for request in fight.requests
        if any(
            fighter.side in order.sides_to_ask(fight, request)
            and fighter.id not in request.declined
            for fighter in mine
        )
    ]


def is_invited(fight: Fight[Any], key: str) -> bool:
    fighter = fight.fighter(key)
    return fight.phase == "challenge" and fighter is not None and fighter.state == "invited"


def accept(table: AnyTable, key: str, who: str | None = None) -> None:
    """Say yes to the open challenge, or to `who`'s request to join (by default the oldest)."""
    fight = _open_question(table, key, who)
    invited = fight.fighter(key)
    if invited and invited.state == "invited":
        order.require_present(table, key)
        invited.state = "standing"
        table.emit("accept", key, fight.fighters[0].id)
        _start_if_answered(table)
        return
    request = _request_to_answer(table, key, who)
    request.accepted += [fighter.id for fighter in fight.played_by(key)]
    table.emit("allow_join", key, request.fighter.id)
    order.review_requests(table)


def decline(table: AnyTable, key: str, who: str | None = None) -> None:
    """Say no to a challenge or a request to join, or take back one's own."""
    fight = _open_question(table, key, who)
    if fight.phase == "challenge" or request_of(fight, key):
        withdraw(table, key)
        return
    request = _request_to_answer(table, key, who)
    request.declined += [fighter.id for fighter in fight.played_by(key)]
    table.emit("deny_join", key, request.fighter.id)
    order.review_requests(table)


def withdraw(table: AnyTable, key: str) -> None:
    """Step out of a challenge, or take back a request to join."""
    fight = table.require_fight()
    if request := request_of(fight, key):
        order.drop_request(table, request, "withdrawn")
    elif fight.fighters[0].id == key:
        order.finish(table, "withdrawn", key)
    elif allies_invited(fight):
        # The others agreed to these sides, and not to what would be left of them.
        table.emit("decline", key, fight.fighters[0].id)
        order.finish(table, "declined")
    else:
        table.emit("decline", key, fight.fighters[0].id)
        fight.fighters = [fighter for fighter in fight.fighters if fighter.id != key]
        # A side is named by its first fighter's id. Rename it, because whoever declined may
        # later join on a side of their own, which would have the same name.
        for fighter in fight.fighters[1:]:
            fighter.side = fight.fighters[1].id
        order.release(table, key)
        _start_if_answered(table)


def set_afk(table: AnyTable, key: str, away: bool) -> None:
    if away and table.fight and is_invited(table.fight, key):
        # Going afk declines the challenge too, so that repeated challenges cannot prevent it.
        withdraw(table, key)
    if away:
        require_free(table, key)
    table.character(key).afk_until = table.now + table.common.afk_seconds if away else 0
    table.emit("afk", key, away=away, lasts=duration(table.common.afk_seconds))


def _open_question(table: AnyTable, key: str, who: str | None) -> Fight[Any]:
    fight = table.fight
    if fight is None:
        raise _nothing_to_answer()
    if who and is_invited(fight, key) and not fight.fighter(who):
        challenger = table.name(fight.fighters[0].id)
        raise Refusal(
            "nothing_to_answer",
            f"It is {challenger} who challenges you. To answer, say: accept (or decline)",
        )
    return fight


def _request_to_answer(table: AnyTable, key: str, who: str | None) -> JoinRequest:
    fight = table.require_fight()
    for request in requests_for(fight, key):
        if who in (None, request.fighter.id):
            return request
    for motion, agreed in fight.votes.items():
        if who is None and key not in agreed and fight.played_by(key):
            raise Refusal(
                "nothing_to_answer",
                f"You are asked to {motion}. To refuse, do nothing. To agree, say: {motion}",
            )
    raise _nothing_to_answer()


def _nothing_to_answer() -> Refusal:
    return Refusal("nothing_to_answer", "Nothing is waiting for your answer. See: status")


def _start_if_answered(table: AnyTable) -> None:
    fight = table.require_fight()
    if len(fight.fighters) < 2:
        order.finish(table, "declined")
    elif all(fighter.state == "standing" for fighter in fight.fighters):
        order.start(table)
