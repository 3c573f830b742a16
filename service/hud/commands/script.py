"""Commands about the HUD's own script."""

from engine.refusal import Refusal
from service.operations import pairing
from service.play.command import Commands
from service.play.context import AnyContext

commands = Commands()


@commands.add("memory", "how much memory the HUD's script uses")
def memory(context: AnyContext, rest: str) -> None:
    """A script that can report its memory does so itself, and never sends this."""
    raise Refusal(
        "no_memory_report",
        "Only a script in-world knows that. Wear a current HUD, and say: memory",
    )


@commands.add("pair", "check that this HUD is paired with you")
def pair(context: AnyContext, rest: str) -> None:
    """Any command makes an unpaired HUD ask to pair, and then none of them runs."""
    is_on = context.action.realm.pairing
    context.tell("This HUD is paired with you." if is_on else "HUDs need no pairing here.")


@commands.add("unpair", "make all of your HUDs pair again")
def unpair(context: AnyContext, rest: str) -> None:
    """This HUD is not spared, or a stolen one could shut out the others and play on."""
    if not context.action.realm.pairing:
        raise Refusal("pairing_off", "HUDs need no pairing here, so there is nothing to undo.")
    warning = "Unpair all of your HUDs, this one too? Each will ask to pair again."
    if context.confirmed("unpair", rest, warning, about="unpair"):
        pairing.unpair(context.action, context.me)
        context.tell("All of your HUDs are unpaired. Click this one to pair it again.")
