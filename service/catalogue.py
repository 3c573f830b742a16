"""The rule systems that a realm plays. Nothing else reads the registry of built-in ones."""

from collections.abc import Mapping

from engine.phrases import listing
from engine.refusal import NotFound
from service.store.transaction import Transaction
from service.systems import SYSTEMS
from service.systems.base import AnySystem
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
