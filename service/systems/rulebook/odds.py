"""A player's chances against someone, action by action."""

from copy import deepcopy

import msgspec

from engine.refusal import Refusal
from engine.rulebook import queries
from engine.rulebook.model import Action, Rulebook
from engine.rulebook.sheets import book_of, person_of
from engine.rulebook.state import HP, BookSheet, BookTable
from service import costly
from service.balance.actions import odds_of
from service.play.duel import percent

_MOST_OWN_ATTACKS = 3
# Most are worked out in far less. A HUD cannot wait for the rest, so its player asks again.
_WAIT_SECONDS = 0.5


def _attacks(table: BookTable, who: str) -> list[Action]:
    book, sheet = book_of(table), person_of(table, who).sheet
    attacks = [a for a in book.actions.values() if a.is_attack]
    return sorted(
        (action for action in attacks if queries.has_action(book, sheet, action)),
        key=lambda action: (action.name != "attack", bool(action.costs or action.cooldown)),
    )


def require_odds(table: BookTable, me: str, who: str) -> None:
    if who == me:
        raise Refusal("self_target", "Name someone else to see your odds against them.")
    if not (_attacks(table, me) or _attacks(table, who)):
        raise Refusal("no_odds", "Neither of you has an attack, so there are no odds to give.")


def line(table: BookTable, me: str, who: str) -> str:
    require_odds(table, me, who)
    book = book_of(table)
    # Copies, because the work may go on after this request has changed the sheets.
    mine, theirs = (deepcopy(person_of(table, each).sheet) for each in (me, who))
    own, other = _attacks(table, me)[:_MOST_OWN_ATTACKS], _attacks(table, who)[:1]

    def work() -> list[str]:
        return [_outlook(book, "Your", action, mine, theirs) for action in own] + [
            _outlook(book, "Their", action, theirs, mine) for action in other
        ]

    text = book.pools[HP].maximum.place.source.text
    key = ("odds against", text, msgspec.json.encode([mine, theirs]))
    try:
        return f"Against {table.name(who)}: {' '.join(costly.once(key, work, _WAIT_SECONDS))}"
    except costly.NotReady:
        return f"The odds against {table.name(who)} are being worked out. Ask again in a moment."


def _outlook(
    book: Rulebook, whose: str, action: Action, actor: BookSheet, target: BookSheet
) -> str:
    odds = odds_of(book, action, actor, target)
    hurts = sum(chance for result, chance in odds.chances.items() if result.target < 0)
    mean = f"{max(0, -odds.mean('target')):.1f} {book.pools[HP].title} a use on average"
    estimated = "" if odds.exact else " (an estimate)"
    return f"{whose} {action.title} hurts {percent(hurts)} of the time, for {mean}{estimated}."
