"""Each day's seed, and the faces rolled."""

import threading
from datetime import date, timedelta
from functools import lru_cache

import msgspec
from flask import Response, abort, jsonify

from service.operations.seeds import ready_to_show
from service.realm import day_of, fairness
from service.referee import current_referee
from service.store import log
from service.store.transaction import Transaction
from service.web import faces
from service.web.site import blueprint, open_realm, page

DAYS_AHEAD = 7
DAYS_BEHIND = 14
PLOTTED_ENTRIES = 2000
_PLOT_SECONDS = 20
# Visitors who arrive together wait for the first one's plots.
_plotting = threading.Lock()


def _seeds(tx: Transaction) -> list[fairness.DaySeed]:
    tx = ready_to_show(current_referee(), tx, date.max)
    today = day_of(tx.now)
    days = [today + timedelta(days) for days in range(DAYS_AHEAD, -DAYS_BEHIND - 1, -1)]
    return [fairness.day_seed(tx.realm, day, tx.now) for day in days]


@blueprint.get("/r/<realm>/seeds.json")
def seeds_json(realm: str) -> Response:
    return jsonify(seeds=msgspec.to_builtins(_seeds(open_realm(realm))))


@blueprint.get("/r/<realm>/seeds/<day>.json")
def seed_json(realm: str, day: str) -> Response:
    tx = open_realm(realm)
    try:
        wanted = date.fromisoformat(day)
        tx = ready_to_show(current_referee(), tx, wanted)
        seed = fairness.day_seed(tx.realm, wanted, tx.now)
    except (ValueError, OverflowError):
        abort(404, "A day is written like 2027-01-31.")
    return jsonify(msgspec.to_builtins(seed))


@lru_cache(maxsize=32)
def _plots(realm: str, revision: bytes, period: int) -> list[faces.Plot]:
    """Kept for a `period`, since anyone may ask and it reads much of the log."""
    return faces.plots(entry for _, entry in log.newest(open_realm(realm), PLOTTED_ENTRIES))


@blueprint.get("/r/<realm>/dice")
def dice(realm: str) -> Response:
    tx = open_realm(realm)
    seeds = _seeds(tx)
    with _plotting:
        plots = _plots(tx.realm.name, tx.revision, tx.now // _PLOT_SECONDS)
    return page(
        "public/dice.html",
        section="dice",
        realm=tx.realm.name,
        today=day_of(tx.now),
        seeds=seeds,
        nearest=seeds[DAYS_AHEAD - 1 : DAYS_AHEAD + 3],
        plots=plots,
        plotted=PLOTTED_ENTRIES,
    )
