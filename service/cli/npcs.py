"""Keeping a realm's ready-made NPCs."""

import click

from service.cli.client import Api, with_api


@click.group()
def npc() -> None:
    """List, add and delete the NPCs that GMs can add with one click."""


@npc.command("list", context_settings={"show_default": True})
@click.argument("system", required=False)
@with_api
def list_npcs(api: Api, system: str | None) -> None:
    """List the ready-made NPCs of SYSTEM, or of every system."""
    for each in api.call("GET", "npcs", system=system).json["npcs"]:
        source = "" if each["own"] else " (comes with the rules)"
        click.echo(
            f"{each['system']}: {each['name']}{source}: {each['problem'] or each['summary']}"
        )


@npc.command("set", context_settings={"show_default": True})
@click.argument("system")
@click.argument("name")
@click.argument("values", nargs=-1, metavar="[FIELD=VALUE]...")
@with_api
def set_npc(api: Api, system: str, name: str, values: tuple[str, ...]) -> None:
    """Add the NPC NAME to SYSTEM, or replace it. For example: set rptools Wolf level=60"""
    if "/" in name or not name.strip():
        raise click.UsageError("An NPC needs a name, with no slash in it.")
    body: dict[str, str] = {}
    for pair in values:
        field, equals, value = pair.partition("=")
        if not equals or field in body:
            raise click.UsageError(
                f"Give each field once, as FIELD=VALUE, not '{pair}'. Quote a name with spaces."
            )
        body[field] = value
    saved = api.call("PUT", "npcs", system, name, body=body).json
    click.echo(f"Saved {saved['name']}: {saved['summary']}.")


@npc.command("delete", context_settings={"show_default": True})
@click.argument("system")
@click.argument("name")
@with_api
def delete_npc(api: Api, system: str, name: str) -> None:
    """Take the NPC NAME off the realm's list."""
    click.echo(f"Deleted {api.call('DELETE', 'npcs', system, name).json['deleted']}.")
