"""Fetching what staff build a HUD from."""

from pathlib import Path

import click

from service.cli.client import Api, with_api
from service.inworld.scripts import GRIDS


@click.command(context_settings={"show_default": True})
@click.argument("name")
@click.option("--staff", is_flag=True, help="Give it the staff key.")
@click.option(
    "--grid",
    type=click.Choice(list(GRIDS), case_sensitive=False),
    default="secondlife",
    help="Where it is to run.",
)
@click.option("--panel", is_flag=True, help="For a HUD that has the panel's picture.")
@with_api
def script(api: Api, name: str, staff: bool, grid: str, panel: bool) -> None:
    """Print the script NAME, ready to paste into a prim."""
    file = name if name.endswith(".lsl") else f"{name}.lsl"
    scope = "staff" if staff else None
    answer = api.call("GET", "scripts", file, scope=scope, grid=grid, panel=panel)
    click.echo(answer.data, nl=False)
    if answer.warning:
        click.echo(f"Warning: {answer.warning}", err=True)


@click.command(context_settings={"show_default": True})
@click.argument("system")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@with_api
def panel(api: Api, system: str, file: Path | None) -> None:
    """Save the picture for SYSTEM's panel, as FILE or as SYSTEM-panel.png."""
    picture = api.call("GET", "panels", f"{system}.png").data
    file = file or Path(f"{system.lower()}-panel.png")
    try:
        file.write_bytes(picture)
    except OSError as error:
        raise click.ClickException(f"Cannot write {file}: {error.strerror}.") from None
    click.echo(f"Saved {file}. Upload it in your viewer, and drop it on the HUD's cube.")
