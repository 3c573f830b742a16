"""The common staff chores, done through the running service."""

import os
import sys
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

import click

from engine.phrases import count, listing
from service.cli.client import Api, with_api

_SHOW_DEFAULTS = {"show_default": True}


@click.command(context_settings=_SHOW_DEFAULTS)
@click.argument("who", nargs=-1)
@click.option("--system", help="Only this rule system. Without WHO, all of its characters.")
@click.option("--region", help="Everyone last heard from in this region.")
@click.option("--yes", is_flag=True, help="Do not ask before resetting many.")
@with_api
def reset(api: Api, who: tuple[str, ...], system: str, region: str, yes: bool) -> None:
    """Reset WHO, a region or a system: full health, no wounds, out of any fight."""
    if who and region:
        raise click.UsageError("Give WHO or --region, not both.")
    if who:
        answer = api.call("POST", "characters", " ".join(who), "reset", system=system)
        for sheet in answer.json["characters"]:
            health = f"{sheet['hp']}/{sheet['max_hp']}"
            click.echo(f"Reset {sheet['username']} in {sheet['system']}: {health}.")
        return
    scope = {name: value for name, value in (("system", system), ("region", region)) if value}
    if not scope:
        raise click.UsageError("Say whom to reset: WHO, --region or --system.")
    if not yes:
        click.confirm(f"Reset everyone in {' in '.join(scope.values())}?", abort=True)
    done = api.call("POST", "reset", body={**scope, "confirm": True}).json
    rest = done["matched"] - done["reset"]
    click.echo(f"Reset {count(done['reset'], 'character')}; {rest} had nothing to reset.")


@click.command(context_settings=_SHOW_DEFAULTS)
@click.argument("text", nargs=-1, required=True)
@click.option("--region", help="Only this region.")
@with_api
def announce(api: Api, text: tuple[str, ...], region: str | None) -> None:
    """Tell TEXT to everyone, in every region."""
    done = api.call("POST", "announcements", body={"text": " ".join(text), "region": region}).json
    if not done["regions"]:
        raise click.ClickException("Nobody heard it: no HUD or announcer has called yet.")
    click.echo(f"Sent to {listing(done['regions'])}.")
    if silent := done["without_announcer"]:
        click.echo(f"Warning: no announcer is on duty in {listing(silent)}.", err=True)


@click.command(context_settings=_SHOW_DEFAULTS)
@click.argument("file", required=False, type=click.Path(path_type=Path, allow_dash=True))
@with_api
def backup(api: Api, file: Path | None) -> None:
    """Save the realm to FILE. A folder, or none, gets a dated file; - is standard output."""
    document = api.download("backup")
    if str(file) == "-":
        for piece in document:
            click.echo(piece, nl=False)
        return
    file = file or Path()
    if file.is_dir():
        file /= f"{api.realm}-{datetime.now(UTC):%Y-%m-%d-%H%M%S}.json"
    try:
        _save(file, document)
    except OSError as error:
        raise click.ClickException(f"Cannot write {file}: {error.strerror}.") from None
    click.echo(f"Saved {file}. It holds the realm's keys, so keep it private.")


def _save(file: Path, pieces: Iterable[bytes]) -> None:
    """Write to a private temporary file first, so that a full disk spoils no earlier backup."""
    if file.exists() and not file.is_file():
        with file.open("wb") as device:
            device.writelines(pieces)
        return
    file = file.resolve()
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, file.name)
        draft.touch(0o600)
        with draft.open("wb") as stream:
            stream.writelines(pieces)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)


_PREVIEW = click.option("--preview", is_flag=True, help="Only say what would happen.")
_CONFIRM = click.option("--confirm", metavar="CODE", help="Refuse unless that preview still holds.")


@click.command(context_settings=_SHOW_DEFAULTS)
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Needed if the realm has characters: they go.")
@click.option(
    "--keys",
    type=click.Choice(["backup", "current"], case_sensitive=False),
    help="Whose HUD keys hold afterwards. By default, the backup's only in an empty realm.",
)
@_PREVIEW
@_CONFIRM
@with_api
def restore(api: Api, file: BinaryIO, replace: bool, **options: Any) -> None:
    """Put the backup FILE in place of the realm: all of it, or nothing."""
    # Check the token first: a refusal in the middle of an upload looks like a broken connection.
    api.call("GET")
    try:
        done = api.call("PUT", "backup", body=file, replace=replace, **options).json
    except click.ClickException as refused:
        raise click.ClickException(refused.message.replace("?replace=true", "--replace")) from None
    if options["preview"]:
        _show_preview(done, options["keys"])
        return
    click.echo(f"Restored {_counted(done)} into {done['name']}.")
    if foreign := done["from_realm"] != done["name"]:
        click.echo(f"The backup was of the realm {done['from_realm']}.")
    # When the output is piped, print the notes only if the realm or its keys are not the same.
    if foreign or done["keys"] != "same" or sys.stdout.isatty():
        click.echo("\n".join(done["notes"]))
        click.echo(f"To take this back: knucklebone take-back --realm {done['name']}")


@click.command("take-back", context_settings=_SHOW_DEFAULTS)
@_PREVIEW
@_CONFIRM
@with_api
def take_back(api: Api, **options: Any) -> None:
    """Put the realm back as it was before the last restore."""
    done = api.call("POST", "backup", "take-back", **options).json
    if options["preview"]:
        _show_preview(done)
        return
    click.echo(f"Took the restore back: {done['name']} has {_counted(done)} again.")
    click.echo("\n".join(done["notes"]))


def _counted(realm: dict[str, Any]) -> str:
    characters = count(sum(realm["characters"].values()), "character")
    return f"{characters} and {count(realm['fights'], 'fight')}"


def _show_preview(preview: dict[str, Any], keys: str | None = None) -> None:
    saved, present = preview["backup"], preview["present"]
    taken = f"{datetime.fromtimestamp(saved['taken'], UTC):%Y-%m-%d %H:%M} UTC"
    click.echo(f"The backup: {saved['name']} on {taken}, with {_counted(saved)}.")
    click.echo(f"Here now: {present['name']}, with {_counted(present)}.")
    for warning in preview["warnings"]:
        click.echo(f"Warning: {warning}")
    click.echo("\n".join([*preview["effects"], preview["about_keys"]]))
    if preview["can_choose_keys"] and not keys:
        click.echo("Choose the keys with --keys backup or --keys current.")
    flags = f"{'--replace ' * preview['needs_replace']}--confirm {preview['confirm']}"
    click.echo(f"Nothing has changed. To go ahead, put {flags} in place of --preview.")


CHORES = [reset, announce, backup, restore, take_back]
