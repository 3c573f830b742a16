"""The commands of RP Tools."""

from functools import partial

from engine.rptools import combat
from service.hud.command import Commands, whole_number
from service.hud.context import AnyContext
from service.systems import fight_commands
from service.systems.fight_commands import allowed, choose_target, open_targets

_own = Commands()


@_own.add(
    "attack [WHO]",
    "roll your attack and their defence",
    aliases=("hit", "strike"),
    button="Attack",
    when=lambda context: bool(open_targets(context)),
)
def attack(context: AnyContext, rest: str) -> None:
    if target := choose_target(context, rest, "attack"):
        combat.attack(context.table, context.me, target)


_sheet = Commands()


@_sheet.add(
    "level N",
    "set your level, which decides your hearts",
    button="Level…",
    when=lambda context: allowed(partial(combat.require_own_level, context.table, context.me)),
)
def level(context: AnyContext, rest: str) -> None:
    combat.require_own_level(context.table, context.me)
    if rest:
        combat.set_level(context.table, context.me, whole_number(rest, "A level"))
    else:
        context.ask("level", f"You are level {context.table.sheet(context.me).level}. New level?")


commands = Commands(
    _own, fight_commands.challenges, fight_commands.joining, fight_commands.in_fight, _sheet
)
