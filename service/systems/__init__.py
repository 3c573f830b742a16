"""The registry. Nothing else in the service knows a rule system by name."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from service.play.system import AnySystem

_PACKAGES = [
    "rptools",
    "rpcss",
    "vos",
    "march",
]

SYSTEMS: dict[str, AnySystem] = {
    name: import_module(f"service.systems.{name}").SYSTEM for name in _PACKAGES
}


def extensions(module: str) -> dict[str, ModuleType]:
    """Import each system's module of this name, such as its own `admin` routes, if it has one."""
    paths = {name: f"service.systems.{name}.{module}" for name in SYSTEMS}
    return {name: import_module(path) for name, path in paths.items() if find_spec(path)}
