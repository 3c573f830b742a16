"""The roster, for a realm that has made it public."""

from flask import Response, abort, request

from service.operations.rosters import public_roster
from service.web.site import blueprint, open_realm, page

ROWS_A_PAGE = 50


@blueprint.get("/r/<realm>/roster")
def roster(realm: str) -> Response:
    tx = open_realm(realm)
    if not tx.realm.public_roster:
        abort(404, "This realm keeps its roster private.")
    q = request.args.get("q", "")[:100]
    rows, after = public_roster.page(tx, q, ROWS_A_PAGE, request.args.get("after", ""))
    return page("public/roster.html", realm=tx.realm.name, rows=rows, next=after, q=q)
