"""The commands of RP Tools."""

from functools import partial

from engine.rptools import combat
from service.play import fight_commands
from service.play.command import Commands
from service.play.context import AnyContext
from service.play.fight_commands import allowed, choose_target, open_targets
from service.play.numbers import new_value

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
    "set your level, which decides your hearts; level +5 adds to it",
    button="Level…",
    when=lambda context: allowed(partial(combat.require_own_level, context.table, context.me)),
)
def level(context: AnyContext, rest: str) -> None:
    combat.require_own_level(context.table, context.me)
    now = context.table.sheet(context.me).level
    if rest:
        combat.set_level(context.table, context.me, new_value(rest, now, "A level"))
    else:
        context.ask("level", f"You are level {now}. New level? A sign adds: +5 makes it {now + 5}.")


commands = Commands(
    _own,
    fight_commands.passing,
    fight_commands.challenges,
    fight_commands.joining,
    fight_commands.in_fight,
    _sheet,
)
