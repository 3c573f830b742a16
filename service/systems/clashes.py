"""Checks that the built-in systems can live side by side."""

import re
from collections.abc import Mapping

from service.inworld.scripts import render_script, script_names
from service.play.system import AnySystem
from service.settings import StartupError


def check(systems: Mapping[str, AnySystem]) -> None:
    """Refuse to start if systems clash, or if a HUD script disagrees with its system.

    Otherwise the mistake would show only in-world, as two HUDs answering one command or as a
    HUD that listens on another channel than its help names.
    """
    for setting in ("name", "title", "channel", "script"):
        _require_unique(systems, setting)
    for package, system in systems.items():
        if system.name != package:
            raise StartupError(
                f"The system '{package}' calls itself '{system.name}'. "
                "Give its ruleset the same name as its package."
            )
        if system.channel < 1:
            raise StartupError(
                f"The system '{package}' has channel {system.channel}. "
                "Players type commands on it, so choose a number from 1 up."
            )
        _check_script(system)


def _require_unique(systems: Mapping[str, AnySystem], setting: str) -> None:
    first_with: dict[object, str] = {}
    for package, system in systems.items():
        value = getattr(system, setting)
        if (other := first_with.setdefault(value, package)) != package:
            raise StartupError(
                f"The systems '{other}' and '{package}' have the same {setting}, {value}. "
                "Give each its own."
            )


def _check_script(system: AnySystem) -> None:
    if system.script not in script_names():
        raise StartupError(
            f"The system '{system.name}' names the script {system.script}, which is not in lsl/."
        )
    source = render_script(system.script, url="https://example.org", realm="", key="")
    declared = dict(re.findall(r"^\s*(?:string|integer)\s+(\w+)\s*=\s*(.*?)\s*;", source, re.M))
    expected = {"SYSTEM": f'"{system.name}"', "TYPED_CHANNEL": str(system.channel)}
    for constant, value in expected.items():
        # A script written from scratch need not use these names.
        if declared.get(constant, value) != value:
            raise StartupError(
                f"lsl/{system.script} must set {constant} = {value} to match the system "
                f"'{system.name}', but it has {declared[constant]}."
            )
