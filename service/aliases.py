"""The one table of paths that a release offered to programs, and where each now leads.

Add a row whenever a released module or name moves. The project's own code never uses these.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

MODULES = {
    "service.action": "service.play.action",
    "service.delivery": "service.play.delivery",
    "service.entry": "service.realm.entry",
    "service.fairness": "service.realm.fairness",
    "service.hud.command": "service.play.command",
    "service.hud.context": "service.play.context",
    "service.hud.menus": "service.play.menus",
    "service.hud.naming": "service.text.names",
    "service.links": "service.play.links",
    "service.operations.backup": "service.operations.backups.backup",
    "service.operations.backup_format": "service.operations.backups.file_format",
    "service.operations.erasure": "service.operations.erasing.erasure",
    "service.operations.redaction": "service.operations.erasing.redaction",
    "service.operations.roster": "service.operations.rosters.roster",
    "service.operations.rule_shapes": "service.operations.house_rules.shapes",
    "service.operations.rules": "service.operations.house_rules.rules",
    "service.scripts": "service.inworld.scripts",
    "service.systems.base": "service.play.system",
    "service.systems.duel": "service.play.duel",
    "service.systems.fight_commands": "service.play.fight_commands",
    "service.systems.odds": "service.play.odds",
    "service.systems.prompts": "service.play.prompts",
    "service.systems.wording": "service.play.wording",
    "service.validation": "service.text.validation",
}

# For a module that is still there, the names that have left it and the module that has each.
NAMES = {
    "service.hud.commands.basics": {
        "MAX_LABEL": "service.hud.commands.rolling",
        "MAX_PAGE_TEXT": "service.hud.commands.paging",
        "dice": "service.hud.commands.rolling",
        "page_staff": "service.hud.commands.paging",
        "roll": "service.hud.commands.rolling",
        "verify": "service.hud.commands.verifying",
    },
    "service.operations": {"NotFound": "engine.refusal"},
}


class _Moved(Loader):
    """Gives the very module at the new path, so that patching either one patches both."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MODULES[module.__name__])


class _WithOldNames(Loader):
    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._loader
        vars(module)["__getattr__"] = partial(_old_name, module.__name__)
        self._loader.exec_module(module)


def _old_name(module: str, name: str) -> Any:
    if name not in NAMES[module]:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return getattr(import_module(NAMES[module][name]), name)


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, _Moved())
        spec = PathFinder.find_spec(name, path) if name in NAMES else None
        if spec and spec.loader:
            spec.loader = _WithOldNames(spec.loader)
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
