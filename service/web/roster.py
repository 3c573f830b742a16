"""The roster, for a realm that has made it public."""

from flask import Response, abort, request

from service import catalogue
from service.operations import preview
from service.operations import roster as realm_roster
from service.web.site import blueprint, open_realm, page

ROWS_A_PAGE = 50


@blueprint.get("/r/<realm>/roster")
def roster(realm: str) -> Response:
    tx = open_realm(realm)
    if not tx.realm.public_roster:
        abort(404, "This realm keeps its roster private.")
    wanted = realm_roster.Filter(q=request.args.get("q", "")[:100])
    found = realm_roster.search(tx, wanted, ROWS_A_PAGE, request.args.get("after"))
    # Only what `status` would tell any player: not where they are, nor which fight they are in.
    rows = []
    for sheet in found["characters"]:
        system = catalogue.systems(tx)[sheet["system"]]
        summary = system.summary(preview.of_character(tx, system, sheet["key"]), sheet["key"])
        rows.append((sheet["name"], sheet["username"], system.title, summary))
    return page(
        "public/roster.html", realm=tx.realm.name, rows=rows, next=found["next"], q=wanted.q
    )
