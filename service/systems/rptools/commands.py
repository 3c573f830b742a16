"""The commands of RP Tools."""

from functools import partial

from engine import questions
from engine.refusal import Refusal
from engine.rptools import combat
from service.play import answers, fight_commands
from service.play.command import Commands
from service.play.context import AnyContext
from service.play.fight_commands import allowed, choose_target, open_targets
from service.play.leftovers import refuse_leftovers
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


_defence = Commands()


@_defence.add("defend", "roll your defence, when an attack waits for it")
def defend(context: AnyContext, rest: str) -> None:
    refuse_leftovers("defend", rest, ("myself",))
    questions.choose(context.table, context.me, questions.DEFEND)


_defence.add("answer", "")(answers.answer)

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


_no_defence = Commands()


@_no_defence.add("defend", "")
def defend_by_itself(context: AnyContext, rest: str) -> None:
    raise Refusal("unknown_command", "There is no need: here, your defence is rolled for you.")


commands = Commands(
    _own,
    fight_commands.passing,
    fight_commands.challenges,
    fight_commands.joining,
    fight_commands.in_fight,
    _sheet,
    _no_defence,
)
# For a fight in which defenders click for their own rolls.
with_defence = Commands(_own, _defence, commands)
