"""What VOS adds to a judge's commands: NPCs' stats, the difficulty, waivers and defeats."""

import re
from collections.abc import Mapping
from functools import partial

from marshmallow import Schema, fields

from engine.names import look
from engine.refusal import Refusal
from engine.vos import scenes
from engine.vos.rules import MAX_HITS, MAX_STAT, STATS
from engine.vos.sheets import label
from engine.vos.state import VosTable, sheet_of
from service.play.command import Commands, Handler, switch
from service.play.context import AnyContext
from service.play.fight_commands import allowed
from service.play.menus import Button, legal_buttons
from service.play.numbers import join_signs, new_value
from service.play.scene_kit import SceneKit, Values
from service.play.scene_menu import pick_fighter, show_again
from service.play.system import AnySystem
from service.systems.vos import parsing, signs, status
from service.text.validation import Whole, signed_step

_USUAL_BASES = (30, 40, 50, 60, 70, 80)

VosNpcSchema = Schema.from_dict(
    {
        "hits": Whole(1, MAX_HITS, metadata={"description": "Hits that it takes to defeat"}),
        **{stat: Whole(0, MAX_STAT) for stat in STATS},
        "ambidextrous": fields.Boolean(),
    },
    name="VosNpcSchema",
)

commands = Commands()


def _numbers_tidied(text: str) -> str:
    """`agility to 40` and `agility − 5` are stats, and not part of the NPC's name."""
    return re.sub(r" to (?=[-+]?[0-9])", " ", join_signs(text).replace("−", "-"), flags=re.I)


def _edit(context: AnyContext, rest: str) -> None:
    table = context.table
    scene = scenes.require_judge(table, context.me)
    if not rest:
        pick_fighter(context, "Edit which NPC?", "edit", [f.id for f in scene.standing() if f.npc])
        return
    rest = _numbers_tidied(rest)
    name, values = parsing.npc_values(rest)
    words = parsing.words_of(name)
    whole_name = any(look(name) == look(fighter.name) for fighter in scene.fighters)
    field = parsing.npc_field(words[-1]) if words[1:] and not (values or whole_name) else None
    who = context.who(" ".join(words[:-1]) if field else name)
    scenes.require_npc(table, context.me, who)
    if field:
        context.ask(f"scene edit {who} {field}", f"{table.name(who)}'s new {label(field)}?")
        return
    if values:
        scenes.edit_npc(table, context.me, who, signs.applied(values, rest, sheet_of(table, who)))
        if context.typed:
            return
    sheet, command = sheet_of(table, who), f"scene edit {who}"
    buttons = [Button(f"{status.short_name(s)} {sheet.stat(s)}", f"{command} {s}") for s in STATS]
    switched = "off" if sheet.ambidextrous else "on"
    buttons += [Button(f"Hits {sheet.max_hp}", f"{command} hits")] if table.rules.hits else []
    buttons += [
        Button("Stance…", f"stance for {who}"),
        Button(f"Ambidextrous {switched}", f"{command} ambidextrous {switched}"),
        Button("Check…", f"check for {who}"),
        Button("Status", f"status {who}"),
    ]
    context.show(f"{table.name(who)} fights with {sheet.weapon}.", buttons, command)


@commands.add("base N", "as the judge, set the base difficulty", aliases=("difficulty",))
def base(context: AnyContext, rest: str) -> None:
    now = scenes.require_judge(context.table, context.me).state.base
    word = rest.casefold().removeprefix("difficulty ").removeprefix("to ")
    if word == "other":
        context.ask("base", "What base difficulty?")
    elif word:
        usual = word in ("normal", "default", "off", "reset")
        if signed_step(word) is not None and now is None:
            raise Refusal(
                "bad_difficulty",
                "Each stance has its own base just now, so there is no one number to change. "
                "Give the whole number, as in: base 60",
            )
        number = None if usual else new_value(word, now or 0, "A base difficulty")
        scenes.set_base(context.table, context.me, number)
        show_again(context)
    else:
        buttons = [Button(str(each), f"base {each}") for each in _USUAL_BASES]
        buttons += [Button("Normal", "base normal"), Button("Other…", "base other")]
        context.show("Base difficulty, for every stance?", buttons, "base")


def _waive(context: AnyContext, rest: str) -> None:
    waived = scenes.require_judge(context.table, context.me).state.npc_head_shots_waived
    scenes.set_waiver(context.table, context.me, switch(rest, waived))
    show_again(context)


def _open_to_defeat(context: AnyContext) -> list[str]:
    check = partial(scenes.require_can_defeat, context.table, context.me)
    return [f.id for f in context.table.require_fight().standing() if allowed(partial(check, f.id))]


def _defeat(context: AnyContext, rest: str) -> None:
    scenes.require_judge(context.table, context.me)
    if rest:
        scenes.declare_defeat(context.table, context.me, context.who(rest))
    else:
        pick_fighter(context, "Who is defeated?", "defeat", _open_to_defeat(context))


class VosScenes(SceneKit):
    joins_party = False
    example = "Guard x3, or: Guard agility 40 hits 2"
    stakes = "deaths last"
    warning = "In this scene a head shot can kill for good, but only if you consent to it."
    opens = "Judge a scene"

    def npc_schema(self, system: AnySystem) -> Schema:
        return VosNpcSchema()

    def name_in(self, system: AnySystem, text: str) -> str:
        return parsing.npc_values(_numbers_tidied(text))[0]

    def values_in(self, system: AnySystem, table: VosTable, npc: str, text: str) -> Values:
        text = _numbers_tidied(text)
        return dict(signs.applied(parsing.npc_values(text)[1], text, table.sheet(npc)))

    def apply(self, system: AnySystem, table: VosTable, npc: str, values: Values) -> None:
        scenes.set_values(table, table.sheet(npc), values)

    def notes(self, table: VosTable) -> list[str]:
        state = table.require_fight().state
        return [
            "" if state.base is None else f"base difficulty {state.base}",
            "head shots at NPCs need no approval" if state.npc_head_shots_waived else "",
        ]

    def verbs(self) -> Mapping[str, Handler]:
        return {"edit": _edit, "base": base, "difficulty": base, "waive": _waive, "defeat": _defeat}

    def buttons(self, context: AnyContext) -> list[Button]:
        waived = context.table.require_fight().state.npc_head_shots_waived
        return legal_buttons(
            (True, "Difficulty…", "base"),
            (not waived, "Waive NPC shots", "scene waive on"),
            (waived, "Confirm NPC shots", "scene waive off"),
            (bool(_open_to_defeat(context)), "Defeat…", "scene defeat"),
        )
