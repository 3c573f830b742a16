"""Turns the files of lsl/ into scripts that are ready to paste into a prim."""

import ipaddress
import re
import socket
import textwrap
from pathlib import Path
from urllib.parse import urlsplit

# lsl/ lies beside service/ in a checkout and in an installed wheel alike.
LSL_FOLDER = Path(__file__).resolve().parent.parent / "lsl"

_INCLUDE = re.compile(r'^#include "([^"]+)"\n', re.MULTILINE)
_BLANK = re.compile(r'"\{\{(url|realm|key)\}\}"')
_LOCAL_SUFFIXES = (".local", ".localdomain", ".internal", ".lan", ".home", ".home.arpa")
_ADVICE = (
    "Set KNUCKLEBONE_PUBLIC_URL to the service's public address (on a home computer, "
    "a tunnel gives you one), restart the service and fetch the script again."
)


def script_names() -> list[str]:
    return sorted(path.name for path in LSL_FOLDER.glob("*.lsl"))


def render_script(name: str, *, url: str, realm: str, key: str) -> str:
    """The script with its includes resolved and its settings filled in.

    `url` is the service's base address. Raises LookupError for a name not in `script_names()`.
    """
    names = script_names()
    if name not in names:
        raise LookupError(f"There is no script {name!r}. The scripts are: {', '.join(names)}.")
    values = {"url": url.rstrip("/"), "realm": realm, "key": key}
    source = _BLANK.sub(lambda blank: _literal(values[blank[1]]), _resolved(LSL_FOLDER / name))
    if reason := unreachable_reason(url):
        lines = textwrap.wrap(f"WARNING: {reason}", 96, break_on_hyphens=False)
        return "".join(f"// {line}\n" for line in lines) + "\n" + source
    return source


def unreachable_reason(url: str) -> str | None:
    """Why a simulator could not call this address, and what to do. Looks nothing up."""
    problem = _problem_with(url)
    if problem is None:
        return None
    shown = "".join(letter if letter.isprintable() else "?" for letter in url)
    return f"Second Life cannot reach {shown}: {problem}. {_ADVICE}"


def _problem_with(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        host, _ = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        return "it is not a valid address"
    if parts.scheme not in ("http", "https") or not host:
        return "it is not an http:// or https:// address"
    if " " in url or not url.isprintable():
        return "it holds a space or a control character"
    address = _ip_address(host)
    if address is None:
        if host == "localhost" or host.endswith(".localhost"):
            return "that name means this computer only"
        if "." not in host or host.endswith(_LOCAL_SUFFIXES):
            return "that name is known only on your own network"
    elif address.is_loopback or address.is_unspecified:
        return "that address means this computer only"
    elif address.is_link_local:
        return "that is a link-local address"
    elif address.is_multicast or not address.is_global:
        return "that is a private address"
    return None


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        if ":" in host:
            address = ipaddress.IPv6Address(host)
            return address.ipv4_mapped or address
        # inet_aton also reads the short forms, such as 127.1.
        return ipaddress.IPv4Address(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def _resolved(path: Path) -> str:
    source = path.read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda include: _resolved(path.parent / include[1]), source)


def _literal(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
