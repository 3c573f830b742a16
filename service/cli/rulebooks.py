"""Writing a community's own rules from the command line."""

from datetime import UTC, datetime
from typing import Any, BinaryIO

import click

from engine.phrases import count
from service.cli.client import Api, with_api

_PREVIEW = click.option("--preview", is_flag=True, help="Only say what would happen.")


@click.group(context_settings={"show_default": True})
def rulebook() -> None:
    """Publish, read and retire the realm's own rule systems."""


@rulebook.command()
@click.argument("name", required=False)
@with_api
def templates(api: Api, name: str | None) -> None:
    """List the templates, or print the one called NAME."""
    if name:
        click.echo(api.call("GET", "rulebook-templates", name).data, nl=False)
        return
    for each in api.call("GET", "rulebook-templates").json["templates"]:
        click.echo(f"{each['name']:<24}{each['title']}")


@rulebook.command("list")
@with_api
def list_(api: Api) -> None:
    """List the realm's rulebooks and their versions."""
    found = api.call("GET", "rulebooks").json
    books = found["rulebooks"] + found["retired"]
    if not books:
        click.echo("This realm has no rulebooks. To start one: knucklebone rulebook templates")
    for book in books:
        state = "retired" if book["retired"] else f"on /{book['channel']}"
        characters = count(book["characters"], "character")
        click.echo(f"{book['name']}: {book['title']}, {state}, with {characters}")
        for each in book["versions"]:
            when = f"{datetime.fromtimestamp(each['published'], UTC):%Y-%m-%d %H:%M} UTC"
            click.echo(f"  version {each['version']}, by {each['by']}, {when}")


@rulebook.command()
@click.argument("name")
@click.option("--version", type=click.IntRange(min=1), help="An earlier one.")
@with_api
def show(api: Api, name: str, version: int | None) -> None:
    """Print the rulebook NAME as it was uploaded."""
    click.echo(api.call("GET", "rulebooks", name, version=version).data, nl=False)


@rulebook.command()
@click.argument("name")
@click.argument("file", type=click.File("rb"))
@_PREVIEW
@with_api
def publish(api: Api, name: str, file: BinaryIO, preview: bool) -> None:
    """Check FILE, and publish it as the rulebook NAME."""
    _report(api.call("PUT", "rulebooks", name, body=file.read(), preview=preview).json)


@rulebook.command("bring-back")
@click.argument("name")
@click.argument("version", type=click.IntRange(min=1))
@_PREVIEW
@with_api
def bring_back(api: Api, name: str, version: int, preview: bool) -> None:
    """Publish an earlier VERSION of NAME again."""
    path = ("rulebooks", name, "versions", str(version), "restore")
    _report(api.call("POST", *path, preview=preview).json)


@rulebook.command()
@click.argument("name")
@with_api
def retire(api: Api, name: str) -> None:
    """Retire NAME. Its characters and history are kept."""
    done = api.call("DELETE", "rulebooks", name).json
    click.echo(f"{done['title']} is retired. Publishing it again brings its characters back.")
    if done["fights"]:
        click.echo(f"{count(done['fights'], 'fight')} under way may be played to the end.")


def _report(report: dict[str, Any]) -> None:
    what = f"version {report['version']} of {report['name']} ({report['title']})"
    if not report["published"]:
        click.echo(f"The file is sound. Nothing has changed: without --preview it is {what}.")
    else:
        click.echo(f"HUDs now play {what}, on /{report['channel']}.")
    for note in report["notes"]:
        click.echo(note)
    if report["published"] and not report["based_on"]:
        click.echo(f"For its HUD: knucklebone script {report['name']}")
