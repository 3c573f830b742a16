"""Whatever a release offered to programs still imports, and takes the same arguments."""

import importlib
import json
from pathlib import Path

import pytest

from tests.released_api import describe

RELEASED = json.loads((Path(__file__).parent / "data" / "release-1" / "api.json").read_text())
MODULES = sorted({name.partition(":")[0] for name in RELEASED})


def breaks(old, new):
    """How a call that suited the parameters `old` could fail with `new`."""
    old_places, new_places = ([p for p in each if p[0] not in ".*"] for each in (old, new))
    optional = {p.lstrip(".").rstrip("="): p.endswith("=") or p[0] == "*" for p in new}
    found = []
    if [p.rstrip("=") for p in old_places] != [p.rstrip("=") for p in new_places][
        : len(old_places)
    ]:
        found.append(f"took {old_places}, and takes {new_places}")
    for parameter in old:
        name = parameter.lstrip(".").rstrip("=")
        if name not in optional:
            found.append(f"lost {name}")
        elif not optional.pop(name) and parameter.endswith("="):
            found.append(f"now needs {name}")
    return found + [f"needs a new {name}" for name, may_omit in optional.items() if not may_omit]


def changes(old, new):
    if "takes" in old:
        yield from breaks(old["takes"], new["takes"]) if "takes" in new else ["cannot be called"]
    for member, takes in old.get("members", {}).items():
        if member not in new.get("members", {}):
            yield f"lost .{member}"
        elif takes is not None:
            yield from (f".{member} {how}" for how in breaks(takes, new["members"][member] or []))


@pytest.mark.parametrize("module", MODULES)
def test_a_released_module_keeps_its_names_and_arguments(module):
    loaded, problems = importlib.import_module(module), []
    for path, old in RELEASED.items():
        home, _, name = path.partition(":")
        if home == module and not hasattr(loaded, name):
            problems.append(f"{name} is gone")
        elif home == module:
            problems += [f"{name} {how}" for how in changes(old, describe(getattr(loaded, name)))]
    assert problems == []


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        (["a", "b=", ".c"], True),
        (["a", "b=", "d=", ".c=", ".e=", "**more"], True),
        (["a", "b=", "c="], True),
        (["b=", "a=", ".c"], False),
        (["a", "d=", "b=", ".c"], False),
        (["a", "b", ".c"], False),
        (["a", ".b=", ".c"], False),
        (["a", "b="], False),
        (["a", "b=", ".c", ".e"], False),
    ],
)
def test_the_check_tells_an_addition_from_a_break(new, kept):
    assert (breaks(["a", "b=", ".c"], new) == []) == kept


def test_an_old_path_is_the_very_module_that_has_moved():
    import service.systems.base

    from service import action
    from service.play import action as moved
    from service.play.system import System

    assert (action, action.__name__) == (moved, "service.play.action")
    assert service.systems.base.System is System
