"""The front page, and each realm's own."""

from flask import Response

from service.realm import MAIN_REALM
from service.web.practice.guides import guides
from service.web.site import blueprint, open_realm, page, playable_in


@blueprint.get("/")
def front() -> Response:
    return page(
        "front.html",
        guides=guides(playable_in(MAIN_REALM)),
        public_roster=open_realm(MAIN_REALM).realm.public_roster,
    )


@blueprint.get("/r/<realm>")
def realm_home(realm: str) -> Response:
    found = open_realm(realm).realm
    return page("public/realm.html", realm=found.name, public_roster=found.public_roster)
