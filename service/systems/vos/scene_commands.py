"""What VOS adds to a judge's commands: NPCs' stats, the difficulty, waivers and defeats."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import partial
from itertools import pairwise

from marshmallow import Schema

from engine.refusal import Refusal
from engine.vos import scenes
from engine.vos.rules import STATS
from engine.vos.state import VosTable
from service.play.command import Commands, Handler, switch
from service.play.context import AnyContext
from service.play.fight_commands import allowed
from service.play.menus import Button, legal_buttons
from service.play.numbers import new_value
from service.play.scene_kit import SceneKit, Values
from service.play.scene_menu import pick_fighter, show_again
from service.play.system import AnySystem
from service.systems.vos import parsing
from service.text.validation import signed_step

_USUAL_BASES = (30, 40, 50, 60, 70, 80)

commands = Commands()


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
    short_forms = parsing.NPC_SHORT_FORMS

    def npc_schema(self, system: AnySystem) -> Schema:
        return parsing.VosNpcSchema()

    def name_in(self, system: AnySystem, text: str) -> str:
        """Here a name may end in a number, as Gate guard 2 does, but not `Guard agilty 40`."""
        name = self.split(system, text)[0]
        pairs = pairwise(name.casefold().split()[1:])
        words = [word for word, after in pairs if after[-1].isdigit()]
        if any(get_close_matches(word, [*STATS, "hits"], cutoff=0.75) for word in words):
            return super().name_in(system, text)
        return name

    def values_in(self, system: AnySystem, table: VosTable, npc: str, text: str) -> Values:
        return parsing.npc_values(text, self.view(system, table, npc))[1]

    def view(self, system: AnySystem, table: VosTable, npc: str) -> Values:
        hits = {"hits": table.sheet(npc).hp} if table.rules.hits else {}
        return super().view(system, table, npc) | hits

    def edit(self, system: AnySystem, table: VosTable, key: str, npc: str, values: Values) -> None:
        scenes.edit_npc(table, key, npc, values)

    def npc_buttons(self, npc: str) -> list[Button]:
        return [Button("Stance…", f"stance for {npc}"), Button("Check…", f"check for {npc}")]

    def apply(self, system: AnySystem, table: VosTable, npc: str, values: Values) -> None:
        scenes.set_values(table, table.sheet(npc), values)

    def notes(self, table: VosTable) -> list[str]:
        state = table.require_fight().state
        return [
            "" if state.base is None else f"base difficulty {state.base}",
            "head shots at NPCs need no approval" if state.npc_head_shots_waived else "",
        ]

    def verbs(self) -> Mapping[str, Handler]:
        return {"base": base, "difficulty": base, "waive": _waive, "defeat": _defeat}

    def buttons(self, context: AnyContext) -> list[Button]:
        waived = context.table.require_fight().state.npc_head_shots_waived
        return legal_buttons(
            (True, "Difficulty…", "base"),
            (not waived, "Waive NPC shots", "scene waive on"),
            (waived, "Confirm NPC shots", "scene waive off"),
            (bool(_open_to_defeat(context)), "Defeat…", "scene defeat"),
        )
