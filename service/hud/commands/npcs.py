"""Adding NPCs to a scene, and changing them."""

import re
from collections.abc import Collection

from engine import entering, npcs, scenes
from engine.names import look
from engine.refusal import Refusal
from service.play.command import split_verb
from service.play.context import AnyContext
from service.play.menus import Button
from service.play.npc_names import counted, listed_as, ready_made, reserved_names
from service.play.scene_menu import pick_fighter, show_again


def add(context: AnyContext, rest: str) -> None:
    table, system = context.table, context.system
    scenes.require_gm(table, context.me)
    kit, ready = system.scenes, ready_made(context.action.realm, system, table)
    verb, after = split_verb(rest)
    rest = after if verb == "add" and not listed_as(rest, ready) else rest
    if not rest:
        _offer(context, list(ready))
        return
    if rest == "?":
        context.ask("scene add", f"Who? For example: {kit.example}")
        return
    # A ready-made name is taken whole, even if it is Level 2 Guard.
    text, number = (rest, None) if listed_as(rest, ready) else counted(rest)
    typed_name = text if listed_as(text, ready) else kit.name_in(system, text)
    _check_for_a_list(context, rest, typed_name, ready)
    listed = listed_as(typed_name, ready, plural=(number or 1) > 1)
    name, values = (listed, kit.load(system, ready[listed])) if listed else (typed_name, {})
    text = "" if listed and text == typed_name else text
    kit.add(system, table, context.me, name, number, values, text, reserved_names(context, name))
    show_again(context)


def _check_for_a_list(context: AnyContext, text: str, name: str, ready: Collection[str]) -> None:
    """`Grom, the Bold` is one NPC, but `Guard, Wolf x2` means several kinds."""
    others = list(filter(None, map(str.strip, re.split("[,;]", name))))[1:]
    if not others:
        return
    counted_later = counted(text)[1] is not None and not text[0].isdigit()
    if counted_later or any(part[0].isdigit() or listed_as(part, ready) for part in others):
        raise Refusal("bad_name", "Add one kind of NPC at a time, with no comma in its name.")
    context.tell(f"I took “{name}” as one name. Add different kinds of NPC one at a time.")


def _offer(context: AnyContext, names: list[str]) -> None:
    if context.table.ruleset.takes_turns:
        entering.require_room(context.table)
    buttons = [Button(name, f"scene add {name}") for name in names]
    context.show("Add which NPC?", [Button("Type it…", "scene add ?"), *buttons], "scene add")


def edit(context: AnyContext, rest: str) -> None:
    table, system, me = context.table, context.system, context.me
    scene, kit = scenes.require_gm(table, me), system.scenes
    if not rest:
        pick_fighter(context, "Edit which NPC?", "edit", [f.id for f in scene.standing() if f.npc])
        return
    whole = any(look(rest) in (look(f.name), look(f.id)) for f in scene.fighters)
    name = rest if whole else kit.name_in(system, rest)
    who = npcs.require_npc(table, me, context.who(name)).id
    if name == rest:
        fields = ", ".join(kit.npc_schema(system).load_fields).replace("_", " ")
        sheet = f"{table.name(who)}: {system.summary(table, who)}."
        context.ask(f"scene edit {who}", f"{sheet} Give a field and its new value: {fields}")
        return
    values = kit.values_in(system, table, who, rest)
    table.emit("edit_npc", me, who)
    kit.apply(system, table, who, values)
    npcs.tell_gm(table, me, [who], values)
    show_again(context)
