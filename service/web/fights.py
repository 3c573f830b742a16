"""A fight, round by round. Only its public lines are read: never its state, nor a secret event."""

from itertools import groupby
from typing import Any, NamedTuple

from flask import Response, abort, request

from engine.state import Fight
from service.action import Action
from service.entry import Entry
from service.referee import current_referee
from service.store import layout, log
from service.store.transaction import Transaction
from service.systems import SYSTEMS
from service.web.site import blueprint, open_realm, page

ENTRIES_A_PAGE = 300


class Round(NamedTuple):
    # 0 is whatever came before the first round.
    number: int
    entries: list[Entry]


@blueprint.get("/r/<realm>/fights/<fight_id>")
def fight(realm: str, fight_id: str) -> Response:
    realm = open_realm(realm).realm.name
    found = current_referee().run(realm, lambda action: _find(action, fight_id.lower()))
    if found is None:
        abort(404, "There is no such fight. A very old one may have been cleared away.")
    start = request.args.get("before", type=int)
    rounds, earlier = _rounds(open_realm(realm), found.id, start)
    sides: dict[str, list[Any]] = {}
    for fighter in found.fighters:
        sides.setdefault(fighter.side, []).append(fighter)
    return page(
        "public/fight.html",
        realm=realm,
        system=SYSTEMS[found.system],
        fight=found,
        sides=list(sides.values()),
        rounds=rounds,
        earlier=earlier,
        latest=start is None,
    )


def _find(action: Action, fight_id: str) -> Fight[Any] | None:
    if live := action.tx.peek(layout.FIGHTS, fight_id, Fight[Any]):
        # Read as a player would, so that a fight which has timed out is shown as over.
        return action.world(SYSTEMS[live.system]).fight(fight_id)
    return action.tx.peek(layout.ARCHIVE, fight_id, Fight[Any])


def _rounds(tx: Transaction, fight_id: str, start: int | None) -> tuple[list[Round], int | None]:
    """A page of rounds, oldest first, and where the page before it starts."""
    newest = log.newest(tx, ENTRIES_A_PAGE + 1, fight_id, start)
    earlier = newest.pop() if len(newest) > ENTRIES_A_PAGE else None
    # An entry holds the round that it left the fight in, so it was played in the one before's.
    current = earlier.entry.round if earlier else 0
    played: list[tuple[int, Entry]] = []
    for _, entry in reversed(newest):
        # A blow that opens a fight is already part of its first round.
        opening_blow = not current and any(event.kind == "attack" for event in entry.events)
        if entry.line:
            played.append((entry.round if opening_blow else current, entry))
        current = entry.round or current
    rounds = [
        Round(number, [entry for _, entry in group])
        for number, group in groupby(played, key=lambda pair: pair[0])
    ]
    return rounds, earlier.number if earlier else None
