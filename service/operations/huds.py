"""Scripts ready to paste."""

from engine.phrases import listing
from engine.refusal import Refusal
from service.operations import NotFound
from service.realm import Realm, Scope
from service.scripts import render_script, script_names
from service.text import clean, clip

ANNOUNCER_SCRIPT = "announcer.lsl"


def script(realm: Realm, name: str, url: str, scope: Scope | None = None) -> str:
    names = script_names()
    if name not in names:
        problem = f"There is no script '{clip(clean(name), 40)}'. Use {listing(names, 'or')}."
        raise NotFound("unknown_script", problem, names)
    scopes: tuple[Scope, ...] = ("announcer",) if name == ANNOUNCER_SCRIPT else ("player", "staff")
    if scope and scope not in scopes:
        raise Refusal("bad_value", f"scope: for {name} it must be {listing(scopes, 'or')}.")
    return render_script(name, url=url, realm=realm.name, key=realm.keys[scope or scopes[0]])
