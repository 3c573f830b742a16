"""`skip`, which in VOS must also wait for a head shot's answer."""

from functools import partial

from engine.vos import headshots
from service.play import fight_commands
from service.play.command import Commands
from service.play.context import AnyContext
from service.play.fight_commands import allowed

_SHARED = fight_commands.in_fight.find("skip")

commands = Commands()


def _can_skip(context: AnyContext) -> bool:
    usual = _SHARED.when is None or _SHARED.when(context)
    return usual and allowed(partial(headshots.require_not_held_up, context.table, context.me))


@commands.add(_SHARED.usage, _SHARED.help, button=_SHARED.button, when=_can_skip)
def skip(context: AnyContext, rest: str) -> None:
    headshots.require_not_held_up(context.table, context.me)
    _SHARED.run(context, rest)
