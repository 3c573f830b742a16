"""Logs on standard error: one JSON object a line, or plain text on a terminal."""

import json
import logging
import re
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from ipaddress import ip_address
from typing import Any
from urllib.parse import quote

from gunicorn.glogging import Logger
from redis.connection import parse_url

from service.settings import Settings

REPEAT_SECONDS = 10
MAYBE_ADDRESS = re.compile(
    r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w)|(?<![\w:])[\da-f]*:[\da-f]*:[\da-f:]*[\da-f]", re.I
)
STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


def _hide_address(match: re.Match[str]) -> str:
    # Redis's errors write an IPv6 address as ADDRESS:PORT, so also try it without the port.
    for candidate in (match[0], match[0].rpartition(":")[0]):
        try:
            ip_address(candidate)
        except ValueError:
            continue
        return "[address]"
    return match[0]


class Formatter(logging.Formatter):
    """Hides secrets and IP addresses whoever logged them, libraries included."""

    def __init__(self, secrets: Iterable[str], *, as_json: bool) -> None:
        super().__init__()
        self._secrets = [form for s in secrets if s for form in (s, quote(s, safe=""))]
        self._as_json = as_json

    def _clean(self, value: object) -> object:
        if isinstance(value, int | float):
            return value
        text = str(value)
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return MAYBE_ADDRESS.sub(_hide_address, text)

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC)
        level = record.levelname.lower()
        message = self._clean(record.getMessage())
        extra = {k: self._clean(v) for k, v in vars(record).items() if k not in STANDARD_FIELDS}
        error = self._clean(self.formatException(record.exc_info)) if record.exc_info else None
        if self._as_json:
            line = {
                "time": moment.isoformat(timespec="milliseconds"),
                "level": level,
                "logger": record.name,
                "pid": record.process,
                "message": message,
            }
            return json.dumps(line | extra | ({"error": error} if error else {}))
        text = " ".join([str(message), *(f"{name}={value}" for name, value in extra.items())])
        # A line break or an escape code in someone's text must not pose as a log line.
        text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
        return f"{moment.astimezone():%H:%M:%S} {level}: {text}" + (f"\n{error}" if error else "")


class FoldRepeats(logging.Filter):
    """Keeps an outage from flooding the log: repeats of a message are counted, not each logged."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[tuple[object, ...], tuple[float, int]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        # A record with a running total has been thinned out already.
        if hasattr(record, "this_hour"):
            return True
        kind = (record.pathname, record.lineno, record.exc_info and record.exc_info[0])
        last_logged, skipped = self._seen.get(kind, (0.0, 0))
        if 0 <= record.created - last_logged < REPEAT_SECONDS:
            self._seen[kind] = (last_logged, skipped + 1)
            return False
        self._seen[kind] = (record.created, 0)
        if skipped:
            record.repeats = skipped
        return True


class GunicornLogger(Logger):  # type: ignore[misc]
    """Gives gunicorn's own messages the same format and redaction as the service's."""

    def setup(self, cfg: Any) -> None:
        self.cfg = cfg
        self.error_log.propagate = True

    def warning(self, msg: str, *args: Any, **kwargs: Any) -> None:
        # This one quotes what the client sent, which can be a header with a key in it.
        if msg.startswith("Invalid request"):
            self.error_log.info("Refused a request that was not valid HTTP")
        else:
            self.error_log.warning(msg, *args, stacklevel=2, **kwargs)

    def error(self, msg: str, *args: Any, **kwargs: Any) -> None:
        self.error_log.error(msg, *args, stacklevel=2, **kwargs)


def configure(settings: Settings) -> None:
    passwords = (parse_url(url).get("password", "") for url in settings.redis_urls)
    secrets = [settings.admin_token, *passwords]
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(secrets, as_json=not sys.stderr.isatty()))
    handler.addFilter(FoldRepeats())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("knucklebone").setLevel(settings.log_level.upper())
    logging.captureWarnings(True)
