"""The relay, which posts each realm's feed to its Discord webhook. It runs as a chore."""

import logging
import threading
from contextlib import suppress

from engine.refusal import Refusal
from service.operations import discord
from service.operations.feed import Cursor
from service.referee import Referee
from service.relay import messages, posting
from service.relay.posting import Answer
from service.store import StoreError, webhooks
from service.store.realms import UnknownRealm
from service.store.webhooks import Webhook

# Discord takes about 30 messages a minute in a channel.
SECONDS_BETWEEN_POSTS = 2
LONGEST_RETRY_SECONDS = 60
_NOT_ALLOWED = "The host no longer allows this webhook's site. Paste another webhook's address."

log = logging.getLogger("knucklebone.relay")


def post_what_is_due(referee: Referee, stopping: threading.Event | None = None) -> None:
    """At most one message for each realm, so that a busy one keeps no other waiting for long."""
    for realm in referee.store.realm_names():
        if stopping and stopping.is_set():
            return
        try:
            with suppress(UnknownRealm):
                _serve(referee, realm)
        except StoreError as error:
            log.warning("The relay must wait, since the store did not answer: %r", error)
        except Exception:
            log.exception("The relay failed in the realm %s, and will try again", realm)


def _due(referee: Referee, realm: str) -> tuple[Webhook, str, str] | None:
    """The webhook, the next message (empty if nothing new is wanted), and the cursor past it."""
    tx = referee.open(realm)
    webhook = webhooks.get(tx)
    if webhook is None or webhook.stopped or referee.clock() < webhook.not_before:
        return None
    if webhook.test == "waiting":
        return webhook, messages.test(realm), webhook.cursor
    text, cursor = messages.next_after(tx, Cursor.read(webhook.cursor), webhook.topics)
    return (webhook, text, str(cursor)) if str(cursor) != webhook.cursor else None


def _serve(referee: Referee, realm: str) -> None:
    # Looking first keeps an idle relay from writing to the store.
    if not referee.retrying(realm, lambda: _due(referee, realm)):
        return
    with webhooks.lease(referee.open(realm)) as leased:
        # Another machine may have posted it since that look.
        if not (leased and (due := referee.retrying(realm, lambda: _due(referee, realm)))):
            return
        seen, text, cursor = due
        answer = _post(referee, seen.url, text) if text else None

        def record() -> None:
            tx = referee.open(realm)
            webhook = webhooks.get(tx)
            if webhook and (webhook.url, webhook.cursor) == (seen.url, seen.cursor):
                if answer is None or answer.outcome in ("posted", "rejected"):
                    webhook.cursor = cursor
                if answer:
                    _take_in(webhook, answer, seen.test == "waiting", referee.clock())
                tx.commit()

        # Only now, so that a crash repeats a message and never loses one.
        referee.retrying(realm, record)
    if answer and answer.problem and answer.problem != seen.problem:
        log.warning("Discord, for the realm %s: %s", realm, answer.problem)


def _post(referee: Referee, url: str, text: str) -> Answer:
    try:
        return posting.post(discord.checked_address(url, referee.settings), text)
    except Refusal:
        return Answer("gone", _NOT_ALLOWED)


def _take_in(webhook: Webhook, answer: Answer, was_test: bool, now: float) -> None:
    webhook.failures = webhook.failures + 1 if answer.outcome == "failed" else 0
    retry = min(2 ** min(webhook.failures, 10), LONGEST_RETRY_SECONDS)
    webhook.not_before = now + max(SECONDS_BETWEEN_POSTS, retry, answer.wait)
    webhook.problem = answer.problem
    if answer.outcome == "gone":
        webhook.stopped = answer.problem
    if answer.outcome == "posted":
        webhook.last_posted = int(now)
    if was_test and answer.outcome != "limited":
        webhook.test = "posted" if answer.outcome == "posted" else "failed"
        webhook.test_time = int(now)
