"""A player's chances against someone, action by action."""

from copy import deepcopy

import msgspec

from engine.refusal import Refusal
from engine.rulebook import queries
from engine.rulebook.model import Action, Rulebook
from engine.rulebook.scope import Scope
from engine.rulebook.sheets import book_of, person_of
from engine.rulebook.state import HP, BookTable
from service import costly
from service.balance.actions import Odds, odds_of
from service.play.duel import percent
from service.play.odds import require_someone_else

_MOST_OWN_ATTACKS = 3
# Most are worked out in far less. A HUD cannot wait for the rest, so its player asks again.
_WAIT_SECONDS = 0.5


def _is_under_way(table: BookTable, *people: str) -> bool:
    fight = table.fight
    return bool(fight and fight.phase != "over" and set(people) <= fight.state.fighters.keys())


def _attacks(table: BookTable, who: str, foe: str) -> list[Action]:
    """Those whose needs are met: as things stand in their fight, or else as one would begin."""
    book, actor, target = book_of(table), person_of(table, who), person_of(table, foe)
    if not _is_under_way(table, who, foe):
        actor, target = queries.as_entering(book, actor), queries.as_entering(book, target)
    scope = Scope(table, {"actor": actor, "target": target})
    attacks = [
        action
        for action in book.actions.values()
        if action.is_attack
        and queries.has_action(book, actor.sheet, action)
        and all(need(scope, actor) for need in action.needs)
    ]
    return sorted(attacks, key=lambda a: (a.name != "attack", bool(a.costs or a.cooldown)))


def require_odds(table: BookTable, me: str, who: str) -> None:
    require_someone_else(me, who)
    if not (_attacks(table, me, who) or _attacks(table, who, me)):
        raise Refusal("no_odds", "Neither of you has an attack to use now, so there are no odds.")


def line(table: BookTable, me: str, who: str) -> str:
    require_odds(table, me, who)
    book = book_of(table)
    # Copies, because the work may go on after this request has changed the sheets.
    mine, theirs = (deepcopy(person_of(table, each).sheet) for each in (me, who))
    own, other = _attacks(table, me, who)[:_MOST_OWN_ATTACKS], _attacks(table, who, me)[:1]
    mid_fight = _is_under_way(table, me, who)

    def work() -> list[str]:
        sides = [("Your", own, mine, theirs), ("Their", other, theirs, mine)]
        return [
            f"{whose} {each.title} {_outlook(book, odds_of(book, each, actor, target, mid_fight))}."
            for whose, attacks, actor, target in sides
            for each in attacks
        ]

    text = book.pools[HP].maximum.place.source.text
    shown = [[action.name for action in attacks] for attacks in (own, other)]
    key = ("odds against", text, msgspec.json.encode([mine, theirs, mid_fight, shown]))
    try:
        return f"Against {table.name(who)}: {' '.join(costly.once(key, work, _WAIT_SECONDS))}"
    except costly.NotReady:
        return f"The odds against {table.name(who)} are being worked out. Ask again in a moment."


def _outlook(book: Rulebook, odds: Odds) -> str:
    health, parts = book.pools[HP].title, []
    if hurts := sum(chance for result, chance in odds.chances.items() if result.target < 0):
        mean = f"{max(0, -odds.mean('target')):.1f} {health} a use on average"
        parts.append(f"hurts {percent(hurts)} of the time, for {mean}")
    if defeats := odds.mean("defeats"):
        parts.append(f"wins outright {percent(defeats)} of the time")
    estimated = "" if odds.exact else " (an estimate)"
    return (", and ".join(parts) or f"takes no {health} at once") + estimated
