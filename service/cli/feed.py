"""Reading the feed in a terminal."""

import json
import time
from datetime import UTC, datetime

import click

from service.cli.client import Api, with_api

_POLL_SECONDS = 2


@click.command(context_settings={"show_default": True})
@click.option("--after", help="Start after this cursor, which an earlier run ended with.")
@click.option("--follow", is_flag=True, help="Wait for new events, until Ctrl-C.")
@click.option("--json", "as_json", is_flag=True, help="Print each event whole, as a line of JSON.")
@with_api
def feed(api: Api, after: str | None, follow: bool, as_json: bool) -> None:
    """Print the public events, oldest first. A read token is enough."""
    reached = None
    try:
        while True:
            page = api.call("GET", "feed", after=after, limit=1000).json
            for event in page["events"]:
                moment = datetime.fromtimestamp(event["time"], UTC)
                if as_json:
                    click.echo(json.dumps(event, ensure_ascii=False))
                elif event["text"]:
                    click.echo(f"{moment:%Y-%m-%d %H:%M} {event['text']} #{event['receipt']}")
            after = reached = page["next"]
            if not page["more"]:
                if not follow:
                    return
                time.sleep(_POLL_SECONDS)
    finally:
        if reached:
            click.echo(f"To carry on from here: --after {reached}", err=True)
