"""The shared commands for skipping, stopping and yielding, with what a scene adds to them."""

from collections.abc import Callable
from functools import partial

from engine.vos import headshots, scenes
from engine.vos.state import VosTable
from service.play.command import Command, Commands
from service.play.context import AnyContext
from service.play.fight_commands import allowed, in_fight

_Check = Callable[[VosTable, str], None]
_CHECKS: dict[str, _Check] = {
    "skip": headshots.require_not_held_up,
    "yield": scenes.require_fighting,
    "stop": scenes.require_fighting,
}

commands = Commands()


def _add(shared: Command, check: _Check) -> None:
    def offered(context: AnyContext) -> bool:
        usual = shared.when is None or shared.when(context)
        return usual and allowed(partial(check, context.table, context.me))

    @commands.add(
        shared.usage, shared.help, aliases=shared.aliases, button=shared.button, when=offered
    )
    def run(context: AnyContext, rest: str) -> None:
        check(context.table, context.me)
        shared.run(context, rest)


for _shared in in_fight:
    _add(_shared, _CHECKS.get(_shared.name, lambda table, key: None))
