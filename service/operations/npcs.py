"""A realm's list of ready-made NPCs."""

from collections.abc import Mapping
from typing import Any

from marshmallow import validate

from engine import npcs, scenes
from engine.names import look
from engine.phrases import listing
from engine.refusal import NotFound, Refusal
from service import catalogue
from service.operations import preview, sheet_edits
from service.play.action import SERVER, Action
from service.play.npc_names import ready_made
from service.play.scene_kit import Values
from service.play.system import AnySystem
from service.realm import Realm
from service.realm.npcs import MAX_NPC_BYTES, MAX_NPCS, ReadyNpc
from service.store.codec import encode
from service.store.transaction import Transaction
from service.text import clean, clip
from service.text.validation import signed_step


def listed(tx: Transaction, system: AnySystem | None = None) -> list[dict[str, Any]]:
    """Those of a system that is not loaded are kept, and left out here."""
    return [
        _view(tx, each, name, values)
        for each in ([system] if system else catalogue.systems(tx).values())
        for name, values in ready_made(tx.realm, each, preview.table(tx.again(), each)).items()
    ]


def _view(tx: Transaction, system: AnySystem, name: str, values: Values) -> dict[str, Any]:
    try:
        summary, problem = _tried(tx, system, name, values), None
    except Refusal as refusal:
        # The rules may have changed since it was saved.
        summary, problem = "", refusal.text
    return {
        "system": system.name,
        "name": name,
        "values": values,
        "summary": summary,
        "problem": problem,
        "own": find(tx.realm, system, name) is not None,
    }


def _tried(tx: Transaction, system: AnySystem, name: str, values: Values) -> str:
    """Add the NPC to a scene that is thrown away, and describe it."""
    table = preview.table(tx.again(), system)
    scenes.set_up(table, SERVER, "")
    kit = system.scenes
    [npc, *_] = kit.add(system, table, SERVER, name, None, kit.load(system, values))
    return system.summary(table, npc)


def find(realm: Realm, system: AnySystem, name: str) -> ReadyNpc | None:
    wanted = system.name, look(clean(name))
    return next((npc for npc in realm.npcs if (npc.system, look(npc.name)) == wanted), None)


def free_name(action: Action, system: str, wanted: str) -> str:
    """The name, cut to fit, and with a number after it if another ready-made NPC has it."""
    taken = {look(npc.name) for npc in action.tx.realm.npcs if npc.system == system}
    endings = ["", *(f" {number}" for number in range(2, MAX_NPCS + 2))]
    names = (wanted[: npcs.MAX_NAME - len(ending)].rstrip() + ending for ending in endings)
    return next(name for name in names if look(name) not in taken)


def save(action: Action, system: AnySystem, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Add an NPC, or replace the one of that name. Scenes under way keep theirs as they are."""
    tx, name = action.tx, clean(name)
    npcs.require_name(name)
    if "/" in name or "," in name:
        raise Refusal("bad_name", "An NPC's name cannot hold a slash or a comma. Leave it out.")
    given = _by_field_name(system, given)
    values = system.scenes.load(system, given)
    _require_no_steps(system, given)
    npc = ReadyNpc(system.name, name, {field: _cleaned(value) for field, value in values.items()})
    if len(encode(npc)) > MAX_NPC_BYTES:
        raise Refusal("bad_value", f"An NPC's values may take at most {MAX_NPC_BYTES:,} bytes.")
    summary = _tried(tx, system, name, npc.values)
    before = find(tx.realm, system, name)
    if before is None and len(tx.realm.npcs) >= MAX_NPCS:
        raise Refusal("too_many_npcs", f"A realm keeps at most {MAX_NPCS} NPCs. Delete one first.")
    if npc != before:
        realm = tx.edit_realm()
        others = [each for each in realm.npcs if each != before]
        realm.npcs = sorted([*others, npc], key=lambda each: (each.system, look(each.name)))
        done = "changed" if before else "added"
        action.note("ready_npc", f"In {system.title}, the NPC {name} was {done}: {summary}.")
    return _view(tx, system, name, npc.values) | {"own": True}


def _by_field_name(system: AnySystem, given: Mapping[str, Any]) -> dict[str, Any]:
    """`Martial Arts` is `martial_arts`. An unknown field stays as typed, to be refused later."""
    known = system.scenes.npc_schema(system).load_fields
    by_look = {look(name): name for name in known}
    named: dict[str, Any] = {}
    for typed, value in given.items():
        name = typed if typed in known else by_look.get(look(typed), clean(typed))
        if name in named:
            raise Refusal("bad_stat", f"'{clip(clean(typed), 30)}' is given twice. Give it once.")
        named[name] = value
    return named


def _require_no_steps(system: AnySystem, given: Mapping[str, Any]) -> None:
    """On a player's sheet `+5` adds. Here it may only be a modifier, which can also be below 0."""
    for name, field in system.scenes.npc_schema(system).load_fields.items():
        ranges = [check for check in field.validators if isinstance(check, validate.Range)]
        step = signed_step(str(given.get(name, "")))
        if step and ranges and (ranges[0].min or 0) >= 0:
            label = sheet_edits.mid_sentence(field.metadata.get("label", name.replace("_", " ")))
            problem = f"A sign adds nothing here. For {label}, give the number that the NPC has."
            raise Refusal("bad_stat", problem)


def _cleaned(value: Any) -> Any:
    if isinstance(value, list):
        return [_cleaned(each) for each in value]
    return clean(value) if isinstance(value, str) else value


def delete(action: Action, system: AnySystem, name: str) -> dict[str, Any]:
    npc = find(action.tx.realm, system, name)
    if npc is None:
        names = [each.name for each in action.tx.realm.npcs if each.system == system.name]
        known = f"It has {clip(listing(names), 400)}." if names else "It has none."
        known += " Those that come with the rules cannot be deleted."
        problem = f"In {system.title}, this realm has no NPC of its own called"
        raise NotFound("unknown_npc", f"{problem} '{clip(clean(name), 40)}'. {known}", names)
    realm = action.tx.edit_realm()
    realm.npcs = [each for each in realm.npcs if each != npc]
    action.note("ready_npc", f"In {system.title}, the NPC {npc.name} was deleted.")
    return {"deleted": npc.name}
