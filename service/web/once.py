"""A form that is sent twice acts once, even when both copies arrive together.

Each page puts a random `nonce` in its forms. The same nonce with the same fields is the same click.
"""

import hashlib
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from flask import request

from engine.refusal import Refusal
from service.operations.spool import digest_of
from service.referee import Referee
from service.store.forms import Claim, Outcome, Overtaken

# How long a second copy waits for the first to finish.
WAIT_SECONDS = 5.0
_POLL_SECONDS = 0.05
# How long a request that dies before its commit keeps its form from being sent again.
_CLAIM_SECONDS = 15
_UPLOAD_CLAIM_SECONDS = 150


@dataclass
class Click:
    id: str
    # Act through this one: its commits record that the form has been acted on.
    referee: Referee
    # What came of the first copy, if this is a second. Then do not act.
    earlier: Outcome | None = None
    # Set this to what a second copy should be told.
    outcome: Outcome | None = None
    # Set this if a second copy should be served afresh, as a download must be.
    repeatable: bool = False


@contextmanager
def once(referee: Referee, realm: str) -> Iterator[Click]:
    """Surround the handling of the form that this request carries."""
    store, claim = referee.store, Claim(realm, _click_id(), secrets.token_hex(8))
    give_up = time.monotonic() + WAIT_SECONDS
    while not claim.take(store, _UPLOAD_CLAIM_SECONDS if request.files else _CLAIM_SECONDS):
        if (sent := claim.read(store)) and sent.outcome:
            yield Click(claim.form, referee.read_only(), earlier=sent.outcome)
            return
        if time.monotonic() > give_up:
            raise _still_at_work()
        time.sleep(_POLL_SECONDS)
    click = Click(claim.form, replace(referee, claim=claim))
    try:
        yield click
    except Overtaken:
        raise _still_at_work() from None
    finally:
        if click.repeatable:
            claim.forget(store)
        else:
            claim.finish(store, click.outcome)


def _still_at_work() -> Refusal:
    return Refusal(
        "sent_twice",
        "That was sent twice, and the first has not finished. Look again in a moment to see "
        "whether it was done.",
    )


def _click_id() -> str:
    # A form with no nonce cannot be told from a deliberate repeat, so it always acts.
    nonce = request.form.get("nonce") or secrets.token_hex()
    parts: list[object] = [request.path, nonce, *request.form.items(multi=True)]
    for upload in request.files.values():
        parts.append(digest_of(upload.stream))
        upload.seek(0)
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:32]
