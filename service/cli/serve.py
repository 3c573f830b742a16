"""`knucklebone serve`."""

import os
from pathlib import Path

import click

from service.settings import StartupError


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Address to listen on; 0.0.0.0 for all.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 picks a free port.")
@click.option(
    "--data",
    default=".data",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the admin token and, unless REDIS_URL is set, the games.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    show_default="one per core, up to 4",
    help="Worker processes.",
)
def serve(host: str, port: int, data: Path, workers: int | None) -> None:
    """Run the service until Ctrl-C."""
    if os.name == "nt":
        raise click.ClickException(
            "The service needs Linux or macOS. On Windows, run `wsl --install` in an"
            " administrator's PowerShell, then install and start it in the Ubuntu window."
        )
    # Imported late: it needs Unix, and the other commands do not.
    from service.server.launch import launch

    try:
        launch(host, port, data, workers or min(os.cpu_count() or 1, 4))
    except StartupError as error:
        raise click.ClickException(str(error)) from None
