"""Commands about the HUD's own script."""

from engine.refusal import Refusal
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
