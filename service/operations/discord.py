"""Setting up a realm's Discord webhook. Nothing here calls it: the relay does."""

import re
from collections.abc import Iterable
from typing import Any

from engine.phrases import listing
from engine.refusal import NotFound, Refusal
from service.operations.feed import Cursor
from service.play.action import Action
from service.settings import Settings
from service.store import webhooks
from service.store.transaction import Transaction
from service.store.webhooks import Webhook

# What staff can choose to post. All but the last three are the kinds of region-wide news.
TOPICS = {
    "start": "A fight starts",
    "end": "A fight ends",
    "defeat": "Someone is defeated, yields or forfeits",
    "death": "Someone dies",
    "wound": "A grievous wound",
    "post": "A post changes hands",
    "reset": "Staff reset a character",
    "announcement": "Staff's announcements",
    "moves": "Every attack and every other move",
    "rolls": "Free rolls",
}
DEFAULT_TOPICS = ["start", "end", "defeat", "death", "wound", "post"]
MAX_URL = 300

_ADDRESS = re.compile(r"(https?://[a-z0-9.:\[\]_-]+)(/[\w.~%/-]*(?:\?[\w=&-]*)?)?", re.I | re.A)
_DISCORD = re.compile(r"https://(?:(?:canary|ptb|www)\.)?discord(?:app)?\.com(?::443)?")
_WEBHOOK_PATH = re.compile(
    r"/api(?:/v\d+)?/webhooks/\d+/[\w-]+/?(?:[?&](?:thread_id=\d+|wait=\w+))*", re.A
)


def checked_address(text: str, settings: Settings) -> str:
    """The address as it is stored. A refusal never quotes it, since it is a secret."""
    text = text.strip().removeprefix("<").removesuffix(">")
    parts = _ADDRESS.fullmatch(text) if len(text) <= MAX_URL else None
    origin, path = (parts[1].lower(), parts[2] or "/") if parts else ("", "")
    is_discord = _DISCORD.fullmatch(origin) and _WEBHOOK_PATH.fullmatch(path)
    if not (is_discord or origin in settings.webhook_origins):
        raise Refusal(
            "bad_webhook",
            "That is not a Discord webhook's address, which starts with "
            "https://discord.com/api/webhooks/ and has a number and a long code after that. "
            "In Discord, press Copy Webhook URL. Only the host can allow another site.",
        )
    return origin + path


def status(tx: Transaction) -> dict[str, Any]:
    """All but the address, which nobody can read back."""
    return _status(webhooks.get(tx))


def _status(webhook: Webhook | None) -> dict[str, Any]:
    if webhook is None:
        return _status(Webhook("", DEFAULT_TOPICS, "", "")) | {"state": "off"}
    return {
        "state": "stopped" if webhook.stopped else "retrying" if webhook.failures else "on",
        "events": webhook.topics,
        "set_by": webhook.set_by or None,
        "problem": webhook.stopped or webhook.problem or None,
        "last_posted": webhook.last_posted,
        "test": webhook.test or None,
        "test_time": webhook.test_time or None,
    }


def _require(tx: Transaction) -> Webhook:
    if webhook := webhooks.get(tx):
        return webhook
    raise NotFound("no_webhook", "No Discord webhook is set. Give its address first.", [])


def connect(action: Action, address: str, settings: Settings) -> dict[str, Any]:
    """A new webhook gets what happens from now on. The same one again keeps its place."""
    url, old = checked_address(address, settings), webhooks.get(action.tx)
    if old and old.url == url and not old.stopped:
        return _status(old)
    topics = old.topics if old else DEFAULT_TOPICS
    webhook = Webhook(url, list(topics), action.staff or "", str(Cursor.at_end(action.tx)))
    if old and not old.failures:
        # Discord's rate limit may be the channel's.
        webhook.not_before = old.not_before
    webhooks.put(action.tx, webhook)
    action.note("discord", f"The Discord webhook was {'replaced' if old else 'set'}.")
    return _status(webhook)


def choose(action: Action, topics: Iterable[str]) -> dict[str, Any]:
    webhook, wanted = _require(action.tx), {topic.strip().lower() for topic in topics}
    if not wanted or wanted - TOPICS.keys():
        problem = f"Choose one or more kinds of event from {listing(TOPICS, 'and')}."
        raise Refusal("bad_value", problem)
    if wanted != set(webhook.topics):
        webhook.topics = [topic for topic in TOPICS if topic in wanted]
        chosen = "; ".join(TOPICS[topic].lower() for topic in webhook.topics)
        action.note("discord", f"Discord now gets these events: {chosen}.")
    return _status(webhook)


def ask_for_test(action: Action) -> dict[str, Any]:
    webhook = _require(action.tx)
    if webhook.stopped:
        raise Refusal("webhook_stopped", f"Nothing was sent. {webhook.stopped}")
    webhook.test, webhook.test_time = "waiting", action.now
    if webhook.failures:
        # Cancel our own wait after a failure. A wait that Discord asked for still holds.
        webhook.not_before = 0
    return _status(webhook)


def disconnect(action: Action) -> dict[str, Any]:
    if webhooks.get(action.tx):
        webhooks.put(action.tx, None)
        action.note("discord", "The Discord webhook was removed.")
    return _status(None)
