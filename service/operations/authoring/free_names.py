"""Which names a new rulebook may take."""

from flask import current_app

from engine.refusal import Refusal
from service import catalogue
from service.inworld.scripts import script_names
from service.realm import REALM_NAME, Realm
from service.realm.shelf import MOST_RULEBOOKS
from service.store import held
from service.store.transaction import Transaction


def checked(tx: Transaction, name: str) -> str:
    """The name as it is stored. One that the realm has already is always allowed."""
    name = name.strip().lower()
    if name in tx.realm.rulebooks:
        return name
    if not REALM_NAME.fullmatch(name):
        raise Refusal(
            "bad_name",
            "A rulebook's name must be 1 to 40 letters, digits and hyphens, with no spaces and "
            "no hyphen first, such as iron-duels.",
        )
    if owner := _owner_of(tx, name):
        raise Refusal("name_taken", f"The name {name} belongs to {owner}. Choose another.")
    if len(tx.realm.rulebooks) >= MOST_RULEBOOKS:
        raise Refusal(
            "too_many_rulebooks",
            f"A realm holds at most {MOST_RULEBOOKS} rulebooks, retired ones included. "
            "Publish this one under a name that you no longer use.",
        )
    return name


def _owner_of(tx: Transaction, name: str) -> str:
    if system := catalogue.built_in().get(name):
        return f"the built-in system {system.title}"
    if name in held.systems(tx):
        return "a system that is not loaded, whose characters are kept"
    if (script := f"{name.replace('-', '_')}.lsl") in script_names():
        return f"the script {script}"
    if name == "common":
        return "the house rules that every system shares"
    for rule in current_app.url_map.iter_rules():
        if name in (part.partition(".")[0] for part in rule.rule.split("/")):
            return "one of the service's own addresses"
    return ""


def with_title(realm: Realm, title: str, besides: str) -> list[str]:
    """The names of the other systems in play that have this title."""
    titles = {name: system.title for name, system in catalogue.built_in().items()}
    titles |= {name: s.current.title for name, s in realm.rulebooks.items() if not s.retired}
    titles.pop(besides, None)
    return [name for name, other in titles.items() if other.casefold() == title.casefold()]
