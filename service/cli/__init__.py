"""The `knucklebone` command."""

import click

from service.cli.chores import CHORES
from service.cli.feed import feed
from service.cli.huds import panel, script
from service.cli.npcs import npc
from service.cli.roster import import_roster
from service.cli.rulebooks import rulebook
from service.cli.serve import serve
from service.cli.verify import verify


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Knucklebone, a referee for role-play combat in Second Life."""


main.add_command(serve)
main.add_command(script)
main.add_command(panel)
main.add_command(rulebook)
main.add_command(npc)
for _chore in CHORES:
    main.add_command(_chore)
main.add_command(feed)
main.add_command(import_roster)
main.add_command(verify)
