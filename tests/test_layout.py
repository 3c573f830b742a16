"""What the import contracts in pyproject.toml cannot see, and that they hold."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from service import aliases
from service.systems import SYSTEMS

ROOT = Path(__file__).resolve().parents[1]


def files_matching(pattern, *, outside=()):
    paths = [*(ROOT / "engine").rglob("*.py"), *(ROOT / "service").rglob("*.py")]
    names = {path.relative_to(ROOT).as_posix(): path for path in paths}
    return [
        name
        for name, path in names.items()
        if not name.startswith(outside) and re.search(pattern, path.read_text())
    ]


def test_the_import_contracts_hold():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("system", SYSTEMS)
def test_only_the_registry_knows_a_system_by_name(system):
    own = [f"{home}/{system}/" for home in ("engine", "service/systems", "service/extensions")]
    # A migration must name what an earlier release stored.
    outside = (*own, "service/systems/__init__.py", "service/store/held.py")
    assert files_matching(rf"""["'.]{system}["'.\s]""", outside=outside) == []


def test_only_the_store_sends_redis_commands():
    """A transaction holds the client, and can queue any command, for the store's own use."""
    sends = r"(?<!\bhttp)(?<!\bcli)\.client\b|\btx\.(write|stored|prefix)\b"
    assert files_matching(sends, outside=("service/store/", "service/server/")) == []


def test_the_project_itself_uses_no_old_path():
    old = "|".join(map(re.escape, aliases.MODULES))
    assert files_matching(rf"\b({old})\b", outside=("service/aliases.py",)) == []


def test_answering_a_hud_opens_no_connection():
    """A contract cannot forbid `urllib.request` and allow `urllib.parse`."""
    opens = r"urllib\.request|from urllib import|http\.client|(import|from) (httpx|requests)\b"
    parts = ("hud", "play", "systems", "operations", "store", "realm", "referee", "catalogue")
    in_play = tuple(f"service/{part}" for part in parts)
    assert [name for name in files_matching(opens) if name.startswith(in_play)] == []
