"""Turns the files of lsl/ into scripts that are ready to paste into a prim."""

import ipaddress
import socket
import textwrap
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import jinja2
from anyascii import anyascii

from service.realm.shelf import Shelved, colour_of

# lsl/ lies beside service/ in a checkout and in an installed wheel alike.
LSL_FOLDER = Path(__file__).resolve().parents[2] / "lsl"

Grid = Literal["secondlife", "opensim"]
GRIDS: dict[Grid, str] = {"secondlife": "Second Life", "opensim": "OpenSimulator"}

_LOCAL_SUFFIXES = (".local", ".localdomain", ".internal", ".lan", ".home", ".home.arpa")
_ADVICE = (
    "Set KNUCKLEBONE_PUBLIC_URL to the service's public address (on a home computer, "
    "a tunnel gives you one), restart the service and fetch the script again."
)


def script_names() -> list[str]:
    return sorted(path.name for path in LSL_FOLDER.glob("*.lsl"))


def _inside_quotes(value: object) -> str:
    return str(value).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")


# With this prefix, `#include` and `#if` lines read as they do in a viewer's own preprocessor.
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(LSL_FOLDER),
    line_statement_prefix="#",
    keep_trailing_newline=True,
    finalize=_inside_quotes,
)


def render_script(
    name: str,
    *,
    url: str,
    realm: str,
    key: str,
    grid: Grid = "secondlife",
    panel: bool = False,
    witness: str = "",
    rulebook: Shelved | None = None,
    staff: bool = False,
) -> str:
    """The script with its includes resolved and its settings filled in.

    `url` is the service's base address. Raises LookupError for a name not in `script_names()`,
    unless it is the script of a `rulebook`.
    """
    names = script_names()
    if name not in names and not rulebook:
        raise LookupError(f"There is no script {name!r}. The scripts are: {', '.join(names)}.")
    source = _TEMPLATES.get_template("include/rulebook.lsl" if rulebook else name).render(
        url=url.rstrip("/"),
        realm=realm,
        key=key,
        opensim=grid == "opensim",
        panel=panel,
        staff=staff,
        pairs=is_fit_for_secrets(url),
        witness=witness,
        book=rulebook and _settings_of(name.removesuffix(".lsl"), rulebook),
    )
    if reason := unreachable_reason(url, grid):
        lines = textwrap.wrap(f"WARNING: {reason}", 96, break_on_hyphens=False)
        return "".join(f"// {line}\n" for line in lines) + "\n" + source
    return source


def is_fit_for_secrets(url: str) -> bool:
    """Whether calls to this address are encrypted, or stay on a private network."""
    return not _malformation(url) and (
        urlsplit(url).scheme == "https" or _why_not_public(url) is not None
    )


def _settings_of(name: str, rulebook: Shelved) -> dict[str, object]:
    shades = bytes.fromhex(colour_of(rulebook.channel)[1:])
    return {
        "name": name,
        # It becomes the object's name, which is ASCII and at most 63 letters long.
        "title": anyascii(rulebook.current.title).replace("|", "/")[:52],
        "channel": rulebook.channel,
        "colour": ", ".join(f"{shade / 255:.2f}" for shade in shades),
    }


def unreachable_reason(url: str, grid: Grid = "secondlife") -> str | None:
    """Why a simulator could not call this address, and what to do. Looks nothing up."""
    malformation = _malformation(url)
    problem = malformation or _why_not_public(url)
    if problem is None:
        return None
    shown = "".join(letter if letter.isprintable() else "?" for letter in url)
    if grid == "opensim" and not malformation:
        return (
            f"OpenSimulator blocks {shown} by default: {problem}. Whoever runs the simulator "
            f"can allow it with OutboundDisallowForUserScriptsExcept. Otherwise: {_ADVICE}"
        )
    return f"{GRIDS[grid]} cannot reach {shown}: {problem}. {_ADVICE}"


def _malformation(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        host, _ = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        return "it is not a valid address"
    if parts.scheme not in ("http", "https") or not host:
        return "it is not an http:// or https:// address"
    if " " in url or not url.isprintable():
        return "it holds a space or a control character"
    return None


def _why_not_public(url: str) -> str | None:
    host = (urlsplit(url).hostname or "").rstrip(".")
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
