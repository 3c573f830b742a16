"""What a HUD passes on to its wearer's titler."""

from service.hud.wire import Relay
from service.play.context import AnyContext
from service.play.standing import standing_of
from service.text import clip

CHANNEL = -7_399_998
_STATES = {"": "", "fighting": "in a fight", "afk": "afk", "dead": "dead"}


def feed(context: AnyContext, *, unasked: bool) -> Relay:
    """Of several HUDs, the titler follows the one that is in a fight or that was last used."""
    system = context.system
    name, health, state = standing_of(system, context.table, context.me)
    leads = state == "fighting" or not unasked
    parts = [str(int(leads)), clip(name, 130), clip(health, 60), _STATES[state]]
    return Relay(CHANNEL, context.me, "|".join(parts))
