"""Ready-made NPCs."""

from flask import Response, abort, request

from engine.refusal import Refusal
from service import catalogue
from service.operations import npcs as operations
from service.operations import sheet_edits
from service.play.action import Action
from service.play.system import AnySystem
from service.realm.npcs import MAX_NPCS, ReadyNpc
from service.store.codec import encode
from service.store.transaction import fingerprint
from service.web.console.pages import Visit, field, staff_page
from service.web.sheets import as_text, label_of


def _system(visit: Visit) -> AnySystem:
    systems = catalogue.systems(visit.open())
    name = request.form.get("system") or request.args.get("system") or next(iter(systems))
    if name not in systems:
        abort(404, "This realm has no such system.")
    return systems[name]


def _version(npc: ReadyNpc | None) -> str:
    """Changes whenever the NPC does, so that a stale page cannot undo a colleague's edit."""
    return str(fingerprint(encode(npc))) if npc else ""


@staff_page("/npcs", "NPCs", place=25, needs="staff")
def npcs(visit: Visit) -> Response:
    tx, system = visit.open(), _system(visit)
    listed = operations.listed(tx, system)
    name = request.form.get("name") or request.args.get("edit", "")
    values = {npc["name"]: npc["values"] for npc in listed}.get(name, {})
    inputs = [
        {
            "name": key,
            "label": each.metadata.get("label", label_of(key)),
            "value": request.form.get(f"npc.{key}", as_text(values.get(key))),
            "choices": [(c, sheet_edits.choice_title(each, c)) for c in sheet_edits.choices(each)],
            "about": "" if key == "hp" else each.metadata.get("description", ""),
        }
        for key, each in system.scenes.npc_schema(system).load_fields.items()
    ]
    labels = {each["name"]: each["label"] for each in inputs}
    for npc in listed:
        given = npc["values"].items()
        npc["given"] = ", ".join(f"{labels.get(key, key)} {as_text(value)}" for key, value in given)
    return visit.page(
        "console/npcs.html",
        system=system,
        npcs=[(npc, _version(operations.find(tx.realm, system, npc["name"]))) for npc in listed],
        name=name,
        version=_version(operations.find(tx.realm, system, name)),
        inputs=inputs,
        room=MAX_NPCS - len(tx.realm.npcs),
    )


def _require_as_shown(action: Action, system: AnySystem, again: str) -> None:
    npc = operations.find(action.realm, system, field("name"))
    if npc and _version(npc) != field("version"):
        problem = f"{npc.name} is on the list, and not as this form had it. Nothing was changed."
        raise Refusal("moved_on", f"{problem} {again}")


@npcs.action(needs="staff")
def save(visit: Visit) -> str:
    system = _system(visit)
    typed = {key: field(f"npc.{key}") for key in system.scenes.npc_schema(system).load_fields}

    def work(action: Action) -> str:
        _require_as_shown(action, system, "To replace it with what you typed, save again.")
        given = {key: text for key, text in typed.items() if text}
        saved = operations.save(action, system, field("name"), given)
        return f"Saved {saved['name']}: {saved['summary']}."

    return visit.run(work)


@npcs.action(needs="staff")
def delete(visit: Visit) -> str:
    system = _system(visit)

    def work(action: Action) -> str:
        _require_as_shown(action, system, "Look again.")
        return f"Deleted {operations.delete(action, system, field('name'))['deleted']}."

    return visit.run(work)
