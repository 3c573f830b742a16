"""Loading a roster through the running service."""

from typing import BinaryIO

import click

from engine.phrases import count
from service.cli.client import Api, with_api
from service.operations.rosters.importing import in_words


@click.command("import", context_settings={"show_default": True})
@click.argument("file", type=click.File("rb"))
@click.option("--system", help="The rule system, if the file has no such column.")
@click.option("--preview", is_flag=True, help="Only say what would happen.")
@with_api
def import_roster(api: Api, file: BinaryIO, system: str | None, preview: bool) -> None:
    """Load characters from the CSV FILE: every row, or if one is bad, none."""
    # Check the token first: a refusal in the middle of an upload looks like a broken connection.
    api.call("GET")
    done = api.call("POST", "characters.csv", body=file.read(), system=system, preview=preview).json
    for change in done["changes"] if preview else ():
        what = change["text"] or "a new sheet"
        click.echo(f"Row {change['row']}: {change['username']} in {change['system']}: {what}.")
    click.echo(f"{'It would give' if preview else 'Loaded:'} {in_words(done)}.")
    if done["waiting"]:
        click.echo(f"Waiting for a player's first HUD: {count(done['waiting'], 'sheet')}.")
    for kind, name in (("Unknown", "unknown_columns"), ("Read-only", "read_only_columns")):
        if done[name]:
            click.echo(f"{kind} columns, left out: {', '.join(done[name])}.")
    if preview:
        click.echo("Nothing has changed. To load it, leave out --preview.")
    if done["skipped"]:
        rows = [f"Row {each['row']}: {each['problem']}" for each in done["skipped"]]
        raise click.ClickException(" ".join(["Play got in the way of these players.", *rows]))
