"""Settings for the whole service, read from the environment. Realms store their own."""

import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from redis.connection import parse_url

SHORTEST_SAFE_TOKEN = 16


class StartupError(Exception):
    """The service cannot start. The message says why, and what to do."""


@dataclass(frozen=True)
class Settings:
    admin_token: str = field(repr=False)
    public_url: str | None = None
    practice: bool = True
    # Requests per avatar in 20 seconds. It is just above the 1,000 that a simulator allows all of
    # one owner's objects, so real HUDs never reach it.
    rate_limit: int = 1100
    redis_url: str | None = field(default=None, repr=False)
    redis_cluster: bool = False
    trusted_proxies: tuple[IPv4Network | IPv6Network, ...] = ()
    log_level: str = "info"
    daily_backups: int = 3
    # Where they are. Start-up fills this in from the data folder.
    backup_folder: Path | None = None
    # Sites besides Discord that staff may post the feed to, each as `https://host[:port]`.
    webhook_origins: tuple[str, ...] = ()
    # Start-up fills this in too.
    incident_folder: Path | None = None

    @property
    def token_is_short(self) -> bool:
        return 0 < len(self.admin_token) < SHORTEST_SAFE_TOKEN

    @property
    def redis_urls(self) -> list[str]:
        return _split_urls(self.redis_url) if self.redis_url else []


def _split_urls(text: str) -> list[str]:
    # Split only at a comma that starts another URL, since a password may contain commas.
    return re.split(r"\s*,\s*(?=\w+://)", text)


def parse_token(text: str) -> str:
    if not re.fullmatch(r"[!-~]{1,1000}", text):
        raise ValueError("must be up to 1,000 ASCII letters, digits and marks, with no spaces")
    return text


def _public_url(text: str) -> str:
    # It goes into a string literal in each script, so it may hold no quote or backslash.
    shape = r"(https?)://([a-z0-9._-]+|\[[0-9a-f:.]+\])(?::(\d{1,5}))?(/[a-z0-9._~%/-]*)?"
    match = re.fullmatch(shape, text, re.IGNORECASE | re.ASCII)
    if not match or len(text) > 200 or not 0 < int(match[3] or 80) < 65536:
        raise ValueError("must be an address like https://dice.example.org, with no ? or # part")
    if text.rstrip("/").endswith("/v1/hud"):
        raise ValueError("must be the service's address alone: leave off /v1/hud")
    return match[1].lower() + text[len(match[1]) :].rstrip("/")


def _redis_url(text: str) -> str:
    # Never quote the value: it may hold a password.
    try:
        for url in _split_urls(text):
            options, parts = parse_url(url), urlsplit(url)
            if not (options.get("host") or options.get("path")):
                raise ValueError
            if "host" in options and not re.fullmatch(r"/?\d*", parts.path):
                raise ValueError
    except ValueError:
        raise ValueError(
            "must look like redis://localhost:6379/0, rediss://:password@host:6380 or"
            " unix:///path/to/socket. In a password, write / as %2F, # as %23 and ? as %3F"
        ) from None
    return text


def _switch(text: str) -> bool:
    if text.lower() not in ("on", "true", "yes", "1", "off", "false", "no", "0"):
        raise ValueError(f"must be on or off, not {text!r}")
    return text.lower() in ("on", "true", "yes", "1")


def _rate_limit(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < 1:
        raise ValueError(f"must be a whole number from 1 to 999999999, not {text!r}")
    return int(text)


def _daily_backups(text: str) -> int:
    if text.lower() == "off":
        return 0
    if not re.fullmatch(r"[0-9]{1,2}", text) or int(text) > 90:
        raise ValueError(f"must be how many to keep, from 0 to 90, not {text!r}")
    return int(text)


def _networks(text: str) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(ip_network(word, strict=False) for word in text.replace(",", " ").split())
    except ValueError:
        raise ValueError(
            f"must list addresses or networks, like 127.0.0.1,10.0.0.0/8, not {text!r}"
        ) from None


def _origins(text: str) -> tuple[str, ...]:
    origins = tuple(word.removesuffix("/") for word in text.lower().replace(",", " ").split())
    shape = r"https?://(?:[a-z0-9._-]+|\[[0-9a-f:.]+\])(?::[0-9]{1,5})?"
    if not all(re.fullmatch(shape, origin) for origin in origins):
        # Never quote the value: it may be a webhook's whole address.
        raise ValueError("must list sites with no path, like https://chat.example.org")
    return origins


def _log_level(text: str) -> str:
    if text.lower() not in ("debug", "info", "warning", "error"):
        raise ValueError(f"must be debug, info, warning or error, not {text!r}")
    return text.lower()


VARIABLES: dict[str, Callable[[str], Any]] = {
    "KNUCKLEBONE_ADMIN_TOKEN": parse_token,
    "KNUCKLEBONE_PUBLIC_URL": _public_url,
    "KNUCKLEBONE_PRACTICE": _switch,
    "KNUCKLEBONE_RATE_LIMIT": _rate_limit,
    "REDIS_URL": _redis_url,
    "KNUCKLEBONE_REDIS_CLUSTER": _switch,
    "KNUCKLEBONE_TRUSTED_PROXIES": _networks,
    "KNUCKLEBONE_LOG_LEVEL": _log_level,
    "KNUCKLEBONE_WEBHOOK_ORIGINS": _origins,
    "KNUCKLEBONE_DAILY_BACKUPS": _daily_backups,
}


def read_settings(environment: Mapping[str, str]) -> Settings:
    """The settings, or an error naming every malformed one. An empty value counts as unset.

    `admin_token` is left empty when unset, for the caller to fill from the data folder.
    """
    values: dict[str, Any] = {"admin_token": ""}
    problems = []
    for name, parse in VARIABLES.items():
        if text := environment.get(name, "").strip():
            try:
                values[name.removeprefix("KNUCKLEBONE_").lower()] = parse(text)
            except ValueError as error:
                problems.append(f"{name} {error}.")
    settings = Settings(**values)
    if problems := problems or _cluster_problems(settings):
        raise StartupError("\n".join(problems))
    return settings


def _cluster_problems(settings: Settings) -> list[str]:
    urls = settings.redis_urls
    if not settings.redis_cluster:
        several = "REDIS_URL lists several servers, which needs KNUCKLEBONE_REDIS_CLUSTER=on."
        return [several] if len(urls) > 1 else []
    nodes = [parse_url(url) for url in urls]
    if not nodes or any("path" in node or node.get("db") for node in nodes):
        return [
            "KNUCKLEBONE_REDIS_CLUSTER is on, so REDIS_URL must list one or more of the cluster's"
            " nodes, with no database number: redis://host1:6379,redis://host2:6379."
        ]
    return []


def doubts(environment: Mapping[str, str]) -> list[str]:
    """Warnings about settings that are valid but probably mistakes, such as a misspelt name."""
    found = [
        f"{name} is not a setting. Did you mean {close[0]}?"
        for name in sorted(environment)
        if name.startswith("KNUCKLEBONE_") and name not in VARIABLES
        if (close := difflib.get_close_matches(name, VARIABLES, n=1, cutoff=0.87))
    ]
    if Settings(environment.get("KNUCKLEBONE_ADMIN_TOKEN", "").strip()).token_is_short:
        found.append("KNUCKLEBONE_ADMIN_TOKEN is short enough to guess. Use 16 or more characters.")
    return found
