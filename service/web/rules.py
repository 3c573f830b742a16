"""A realm's rules, as anyone may read them."""

from flask import Response, abort

from service import catalogue
from service.explain.chapters import chapters
from service.operations.house_rules import rules as realm_rules
from service.realm import Realm
from service.store.transaction import Transaction
from service.web.rule_forms import Section, sections_of
from service.web.site import blueprint, open_realm, page, system_named


def section_named(name: str | None) -> str:
    """A system's name, or "common"."""
    name = name.lower() if name else system_named(catalogue.built_in(), None).name
    return name if name in realm_rules.sections() else abort(404)


def laid_out(realm: Realm, name: str) -> list[Section]:
    return sections_of(realm_rules.sections()[name], realm_rules.show(realm, name)["rules"])


@blueprint.get("/r/<realm>/rules")
@blueprint.get("/r/<realm>/rules/<system>")
def rules(realm: str, system: str | None = None) -> Response:
    tx = open_realm(realm)
    if system and system.lower() in tx.realm.rulebooks:
        return _rulebook_page(tx, system.lower())
    found, name = tx.realm, section_named(system)
    return page(
        "public/rules.html",
        section="rules",
        realm=found.name,
        name=name,
        system=catalogue.built_in().get(name),
        sections=laid_out(found, name),
        changed=name in found.rules,
    )


def _rulebook_page(tx: Transaction, name: str) -> Response:
    book = catalogue.rulebook(tx, name)
    return page(
        "public/rulebook.html",
        section="rules",
        realm=tx.realm.name,
        system=catalogue.systems(tx)[name],
        about=book.about,
        version=tx.realm.rulebooks[name].current,
        chapters=chapters(book),
    )
