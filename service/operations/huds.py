"""Scripts ready to paste, and the pictures for their panels."""

from engine.phrases import listing
from engine.refusal import NotFound, Refusal
from service import costly
from service.inworld.scripts import Grid, render_script, script_names
from service.play.system import AnySystem
from service.realm import Realm, Scope, tickets
from service.text import clean, clip

ANNOUNCER_SCRIPT = "announcer.lsl"
TITLER_SCRIPT = "titler.lsl"


def script(
    realm: Realm,
    name: str,
    url: str,
    scope: Scope | None = None,
    grid: Grid = "secondlife",
    panel: bool = False,
) -> str:
    books = {f"{stem}.lsl": each for stem, each in realm.rulebooks.items() if not each.retired}
    names = [*script_names(), *books]
    if name not in names:
        problem = f"There is no script '{clip(clean(name), 40)}'. Use {listing(names, 'or')}."
        raise NotFound("unknown_script", problem, names)
    if name == TITLER_SCRIPT:
        if scope or panel:
            raise Refusal("bad_value", "The titler holds no key, so it takes no scope or panel.")
        return render_script(name, url="https://example.org", realm="", key="", grid=grid)
    scopes: tuple[Scope, ...] = ("announcer",) if name == ANNOUNCER_SCRIPT else ("player", "staff")
    if scope and scope not in scopes:
        raise Refusal("bad_value", f"scope: for {name} it must be {listing(scopes, 'or')}.")
    if panel and name == ANNOUNCER_SCRIPT:
        raise Refusal("bad_value", "panel: only a HUD can be a panel, and this is the announcer.")
    key = realm.keys[scope or scopes[0]]
    witness = tickets.witness_secret(realm, key) if name == ANNOUNCER_SCRIPT else ""
    return render_script(
        name,
        url=url,
        realm=realm.name,
        key=key,
        grid=grid,
        panel=panel,
        witness=witness,
        rulebook=books.get(name),
        staff=scope == "staff",
    )


def panel_picture(system: AnySystem) -> bytes:
    """A PNG file."""
    # Imported late, so that a worker which never draws one does not hold Pillow in memory.
    from service.inworld import picture

    look = system.title, system.colour, system.die_sides
    return costly.once(("panel", *look), lambda: picture.draw(*look))
