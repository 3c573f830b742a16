"""A fight's public page. It shows the fighters and the lines said aloud, and no secret event."""

from typing import Any

from flask import Response, abort, request

from engine.rules import HOUR
from engine.state import Fight, Fighter
from engine.table import AnyTable
from service import catalogue
from service.operations import preview
from service.play.system import AnySystem
from service.realm import day_of
from service.store import layout
from service.store.transaction import Transaction
from service.store.world import fight_type
from service.web import story
from service.web.site import blueprint, open_realm, page

ENTRIES_A_PAGE = 300
# How long the page of a finished fight keeps looking for what becomes of the loser.
_AFTERMATH_SECONDS = HOUR


@blueprint.get("/r/<realm>/fights/<fight_id>")
def fight(realm: str, fight_id: str) -> Response:
    tx = open_realm(realm)
    system, table = _as_it_stands(tx, fight_id.lower())
    found = table.fight
    assert found
    start = request.args.get("before", type=int)
    told = story.tell(tx, system, table, ENTRIES_A_PAGE, start)
    sides: dict[str, list[Fighter]] = {}
    for fighter in found.fighters:
        sides.setdefault(fighter.side, []).append(fighter)
    more_to_come = told.unsettled and tx.now < found.last_active + _AFTERMATH_SECONDS
    return page(
        "public/fight.html",
        realm=tx.realm.name,
        system=system,
        fight=found,
        sides=list(sides.values()),
        story=told,
        spans_days=any(day_of(line.time) != day_of(found.opened) for line in told.lines),
        latest=start is None,
        live=start is None and (found.phase != "over" or more_to_come),
    )


def _as_it_stands(tx: Transaction, fight_id: str) -> tuple[AnySystem, AnyTable]:
    if under_way := tx.peek(layout.FIGHTS, fight_id, Fight[Any]):
        system = _system_of(tx, under_way)
        return system, preview.of_fight(tx, system, fight_id)
    over = tx.peek(layout.ARCHIVE, fight_id, Fight[Any])
    if over is None:
        abort(404, "There is no such fight. A very old one may have been cleared away.")
    system = _system_of(tx, over)
    whole = tx.peek(layout.ARCHIVE, fight_id, fight_type(system.ruleset))
    return system, preview.table(tx, system, whole)


def _system_of(tx: Transaction, fight: Fight[Any]) -> AnySystem:
    problem = "This fight is in a rule system that is not played here now, so it cannot be shown."
    return catalogue.systems(tx).get(fight.system) or abort(404, problem)
