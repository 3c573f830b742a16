"""Awarding XP, with a reason, to one character or to all who took part in a scene."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from engine import cast
from engine.refusal import NotFound, Refusal
from engine.state import Fight
from service import catalogue
from service.operations.fights import FightHead
from service.operations.lookup import find_system
from service.play.action import Action
from service.play.command import whole_number
from service.play.system import AnySystem
from service.realm.entry import Entry
from service.store import layout, log
from service.store.codec import encode
from service.store.transaction import Transaction, fingerprint
from service.store.world import fight_type
from service.text import clean

MAX_AWARD = 1_000_000
MAX_REASON = 200
_LOOK_BACK = 2000
# `50`, `-50`, `1,000 xp`. A comma is read only between thousands, since `1,5` is not 15.
AMOUNT = r"([-+−]? ?(?:\d{1,3}(?:,\d{3})+|\d+)) ?(?:xp)?"

# By avatar, the number of the character who gets it.
Recipients = dict[str, int]


def read_amount(text: str) -> int:
    found = re.fullmatch(AMOUNT, text, re.IGNORECASE)
    return whole_number(re.sub("[ ,]", "", found[1]) if found else text, "XP")


def scene(tx: Transaction, fight_id: str) -> tuple[AnySystem, Fight[Any]]:
    """A fight or scene, under way or finished."""
    for collection in (layout.FIGHTS, layout.ARCHIVE):
        if head := tx.peek(collection, fight_id, FightHead):
            system = find_system(head.system, tx)
            if fight := tx.peek(collection, fight_id, fight_type(system.ruleset)):
                return system, fight
    raise NotFound("unknown_fight", "There is no such fight or scene, or it is no longer kept.")


def players_in(fight: Fight[Any]) -> Recipients:
    """Each as the character who took part, even if their player has switched since."""
    players = [f for f in fight.fighters if not f.npc and f.state not in ("invited", "removed")]
    return {fighter.id: fighter.character for fighter in players}


def award(
    action: Action, system: AnySystem, recipients: Recipients, amount: int, reason: str
) -> dict[str, Any]:
    """A negative amount takes XP away. Characters that have been deleted are passed over."""
    reason = clean(reason)
    if not 0 < abs(amount) <= MAX_AWARD:
        problem = f"An award is from 1 to {MAX_AWARD:,} XP, with a minus sign to take XP away."
        raise Refusal("bad_value", problem)
    if not 0 < len(reason) <= MAX_REASON:
        raise Refusal("bad_value", f"An award needs a reason, of at most {MAX_REASON} characters.")
    table, giver = action.table(system), action.avatar.key if action.avatar else None
    action.tx.prefetch(layout.characters(system.name), recipients)
    awarded = []
    for key, number in recipients.items():
        found = table.world.character(key)
        if found is None or all(each.number != number for each in cast.everyone(found)):
            continue
        with cast.visiting(table, key, number):
            level = system.sheet_view(table, key).get("level")
            total = cast.give_xp(table, key, amount)
            now = system.sheet_view(table, key).get("level")
        avatar = table.avatar(key)
        event = table.emit("xp", giver, key, amount=amount, xp=total, reason=reason)
        event.text = f"{avatar.shown} has {total:,} XP{f' and is level {now}' * (now != level)}."
        awarded.append({"key": key, "username": avatar.username, "name": avatar.shown, "xp": total})
    if not awarded:
        raise Refusal("no_character", "There is no player's character to award it to.")
    verb = ("award" if amount > 0 else "dock") + "s" * bool(giver)
    each = " each" * (len(awarded) > 1)
    first = table.events[0]
    first.text = f"{table.name(giver)} {verb} {abs(amount):,} XP{each}: “{reason}”. {first.text}"
    return {"system": system.name, "amount": amount, "reason": reason, "awarded": awarded}


class Scene(NamedTuple):
    fight: Fight[Any]
    # The awards that any of its players have had in its system since it opened, newest first.
    awards: list[Entry]

    @property
    def version(self) -> str:
        """Changes when someone joins or is awarded, so that a stale page awards nobody twice."""
        receipts = [entry.receipt for entry in self.awards]
        return str(fingerprint(encode([players_in(self.fight), receipts])))


def _with_awards(fight: Fight[Any], entries: list[Entry]) -> Scene:
    players = players_in(fight)

    def is_theirs(entry: Entry) -> bool:
        # Loading a roster also sets XP, but gives no reason.
        given = (event for event in entry.events if event.kind == "xp" and "reason" in event.facts)
        return any(
            players.get(event.target or "") == entry.characters.get(event.target or "", 1)
            for event in given
        )

    since = (e for e in entries if e.time >= fight.opened and e.system == fight.system)
    return Scene(fight, [entry for entry in since if not entry.undone and is_theirs(entry)])


def with_awards(tx: Transaction, fight: Fight[Any]) -> Scene:
    return _with_awards(fight, _latest(tx))


def _latest(tx: Transaction) -> list[Entry]:
    return [each.entry for each in log.newest(tx, _LOOK_BACK)]


def recent(tx: Transaction, most: int) -> list[Scene]:
    """The latest fights and scenes that had players, under way or over."""
    loaded, entries = catalogue.systems(tx), _latest(tx)
    scenes = []
    for fight_id in dict.fromkeys(e.fight for e in entries if e.fight and e.system in loaded):
        with suppress(NotFound):
            if players_in(fight := scene(tx, fight_id)[1]):
                scenes.append(_with_awards(fight, entries))
        if len(scenes) == most:
            break
    return scenes
