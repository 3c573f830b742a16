"""The import rules of docs/architecture.md."""

import ast
import re
import sys
from pathlib import Path

import pytest

from service.systems import SYSTEMS

ROOT = Path(__file__).resolve().parents[1]
IMPURE = {"time", "datetime", "random", "secrets", "os", "io", "pathlib", "socket", "uuid"}


def sources(package):
    return {path.relative_to(ROOT).as_posix(): path for path in (ROOT / package).rglob("*.py")}


def imports(path):
    found = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            found |= {f"{node.module}.{alias.name}" for alias in node.names}
    return found


def packages(path):
    return {name.split(".")[0] for name in imports(path)}


def test_the_engine_has_no_io_clock_or_randomness():
    allowed = (set(sys.stdlib_module_names) - IMPURE) | {"engine", "anyascii", "lark", "msgspec"}
    assert {name: packages(path) - allowed for name, path in sources("engine").items()} == {
        name: set() for name in sources("engine")
    }


@pytest.mark.parametrize("system", SYSTEMS)
def test_only_the_registry_knows_a_system_by_name(system):
    own = (f"engine/{system}/", f"service/systems/{system}/", "service/systems/__init__.py")
    # The store remembers which systems format version 1 had.
    own += ("service/store/held.py",)
    mention = re.compile(rf"""["'.]{system}["'.\s]|import {system}\b""")
    files = sources("engine") | sources("service")
    assert [
        name
        for name, path in files.items()
        if not name.startswith(own) and mention.search(path.read_text())
    ] == []


def test_only_the_store_and_the_launcher_talk_to_redis():
    outside = {
        name: path.read_text()
        for name, path in sources("service").items()
        if not name.startswith(("service/store/", "service/server/"))
    }
    assert [
        name for name, text in outside.items() if re.search(r"(?<!\bhttp)\.client\.", text)
    ] == []


def test_the_service_makes_no_outbound_http_calls():
    clients = ("urllib.request", "http.client", "requests", "httpx")
    assert [
        name
        for name, path in sources("service").items()
        if not name.startswith("service/cli/") and any(i.startswith(clients) for i in imports(path))
    ] == []
