"""One call to a webhook, and what its answer means. This is the service's only outbound HTTP."""

import http.client
import json
from contextlib import closing, suppress
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from engine.rules import DAY, MINUTE

TIMEOUT_SECONDS = 5
_MAX_ANSWER_BYTES = 64 * 1024
_SUPPRESS_EMBEDS = 4
_HEADERS = {
    "Content-Type": "application/json",
    # The form that Discord asks for.
    "User-Agent": "DiscordBot (knucklebone, 1)",
}
_KEPT = "Events are kept, and will be posted when it answers again."


class Answer(NamedTuple):
    """`rejected` gives up on this message, and `gone` on the webhook."""

    outcome: Literal["posted", "limited", "rejected", "gone", "failed"]
    # For staff to read. It holds nothing that the other end said, which might quote the address.
    problem: str = ""
    # Seconds for which Discord wants no other message.
    wait: float = 0


def post(url: str, text: str) -> Answer:
    message = {"content": text, "allowed_mentions": {"parse": []}, "flags": _SUPPRESS_EMBEDS}
    parts = urlsplit(url)
    # Without `wait`, Discord reports success even for a message that it does not save.
    query = urlencode(dict(parse_qsl(parts.query)) | {"wait": "true"})
    # Not urllib, which would follow a redirect to an address that nobody has checked.
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    try:
        with closing(kind(parts.netloc, timeout=TIMEOUT_SECONDS)) as connection:
            connection.request("POST", f"{parts.path}?{query}", json.dumps(message), _HEADERS)
            response = connection.getresponse()
            return _meaning(response.status, response.headers, response.read(_MAX_ANSWER_BYTES))
    except (OSError, http.client.HTTPException):
        return Answer("failed", f"Discord cannot be reached. {_KEPT}")


def _meaning(status: int, headers: http.client.HTTPMessage, body: bytes) -> Answer:
    spent = headers.get("X-RateLimit-Remaining") == "0"
    wait = _seconds(headers.get("X-RateLimit-Reset-After")) if spent else 0
    if 200 <= status < 300:
        return Answer("posted", wait=wait)
    if status == 429:
        asked = max(_seconds(_retry_after(body)), _seconds(headers.get("Retry-After")))
        wait = max(wait, asked) or MINUTE
        problem = "Discord has asked for a long pause. Posting will carry on after it."
        return Answer("limited", problem if wait > MINUTE else "", wait)
    if status in (401, 404):
        return Answer(
            "gone",
            "Discord says that this webhook has been deleted, or that its address is wrong, so "
            "posting has stopped. Paste a new webhook's address.",
        )
    if status in (400, 413):
        return Answer(
            "rejected",
            "Discord refused the last message, so it was left out. The server's AutoMod may have "
            "blocked it, or the channel may be a forum, which needs a thread.",
            wait,
        )
    return Answer("failed", f"Discord answered with the error {status}. {_KEPT}", wait)


def _retry_after(body: bytes) -> Any:
    with suppress(ValueError, LookupError, TypeError):
        return json.loads(body)["retry_after"]


def _seconds(value: Any) -> float:
    with suppress(ValueError, TypeError):
        if (seconds := float(value)) > 0:
            return min(seconds, DAY)
    return 0
