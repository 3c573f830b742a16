"""The rule systems that a realm plays. Nothing else reads the registry of built-in ones."""

from collections.abc import Mapping
from types import ModuleType

from engine.phrases import listing
from engine.refusal import NotFound
from service.play.system import AnySystem
from service.store.transaction import Transaction
from service.systems import SYSTEMS, clashes, extensions
from service.text import clean, clip

Systems = Mapping[str, AnySystem]


def built_in() -> Systems:
    """The systems that are written in Python. Every realm plays them, and may tune their rules."""
    return SYSTEMS


def systems(tx: Transaction) -> Systems:
    """All that this realm plays, by name. It may also hold data of a system that is not here."""
    return SYSTEMS


def named(among: Systems, name: str) -> AnySystem:
    """The system whose name someone has typed."""
    if system := among.get(name.strip().lower()):
        return system
    problem = f"There is no system '{clip(clean(name), 40)}'. Use {listing(among, 'or')}."
    raise NotFound("unknown_system", problem, list(among))


def modules_named(name: str) -> dict[str, ModuleType]:
    """The module of this name in each built-in system's package that has one."""
    return extensions(name)


def check_built_in() -> None:
    """Raises StartupError if two of them share a name, a channel or a script."""
    clashes.check(SYSTEMS)
