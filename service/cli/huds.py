"""Fetching what staff build a HUD from."""

import click

from service.cli.client import Api, with_api


@click.command(context_settings={"show_default": True})
@click.argument("name")
@click.option("--staff", is_flag=True, help="Give it the staff key.")
@with_api
def script(api: Api, name: str, staff: bool) -> None:
    """Print the script NAME, ready to paste into a prim."""
    file = name if name.endswith(".lsl") else f"{name}.lsl"
    answer = api.call("GET", "scripts", file, scope="staff" if staff else None)
    click.echo(answer.data, nl=False)
    if answer.warning:
        click.echo(f"Warning: {answer.warning}", err=True)
