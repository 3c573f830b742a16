"""Leaving a trace of wrong admin tokens: a count, and nothing of the token or of who sent it."""

import logging
from contextlib import suppress

from service.referee import Referee
from service.store import StoreError, wrong_tokens

log = logging.getLogger("knucklebone.tokens")


def note(referee: Referee) -> None:
    """Logs the 1st, 10th, 100th and so on of each hour, so that guessing cannot flood the log."""
    with suppress(StoreError):
        count = wrong_tokens.add(referee.store, referee.now())
        if str(count).rstrip("0") == "1":
            log.warning("A wrong admin token was sent", extra={"this_hour": count})


def in_last_day(referee: Referee) -> int:
    return wrong_tokens.in_last_day(referee.store, referee.now())
