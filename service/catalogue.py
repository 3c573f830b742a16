"""The rule systems that a realm plays. Nothing else reads the registry of built-in ones."""

from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import NamedTuple

from engine.names import look
from engine.phrases import listing
from engine.refusal import NotFound
from engine.rulebook import templates as shipped
from engine.rulebook.loader import load
from engine.rulebook.model import Rulebook
from service.play.system import AnySystem
from service.store import rulebooks
from service.store.transaction import Transaction
from service.systems import SYSTEMS, clashes, extensions
from service.systems.rulebook import shelf
from service.systems.rulebook.reserved import RESERVED
from service.text import clean, clip

Systems = Mapping[str, AnySystem]


class Template(NamedTuple):
    title: str
    about: str
    text: str


def built_in() -> Systems:
    """The systems that are written in Python. Every realm plays them, and may tune their rules."""
    return SYSTEMS


def systems(tx: Transaction) -> Systems:
    """All of this realm's, by name, with its retired rulebooks.

    It may also hold data of a system that is not here.
    """
    return shelf.shelf_of(tx, SYSTEMS) if tx.realm.rulebooks else SYSTEMS


def playable(tx: Transaction) -> Systems:
    """Those in which a new fight can start."""
    return {name: system for name, system in systems(tx).items() if not system.retired}


def rulebook(tx: Transaction, name: str) -> Rulebook:
    """The newest version of one of the realm's rulebooks."""
    return shelf.compiled(tx.realm.rulebooks[name].current.digest, rulebooks.reader(tx))


def load_rulebook(file: str | bytes) -> Rulebook:
    """Check a file that is not published yet. Raises a `Mistake`."""
    return load(file, RESERVED)


@cache
def templates() -> dict[str, Template]:
    """The shortest first."""
    texts = sorted(shipped.texts().items(), key=lambda pair: len(pair[1]))
    books = {name: (load_rulebook(text), text) for name, text in texts}
    return {name: Template(book.title, book.about, text) for name, (book, text) in books.items()}


def template(name: str) -> Template:
    known = templates()
    if found := known.get("-".join(name.lower().split()).removesuffix(".toml")):
        return found
    problem = f"There is no template '{clip(clean(name), 40)}'. Use {listing(known, 'or')}."
    raise NotFound("unknown_template", problem, list(known))


def named(among: Systems, name: str) -> AnySystem:
    """The system whose name or title someone has typed."""
    if system := among.get(name.strip().lower()):
        return system
    alike = [each for each in among.values() if look(name) in (look(each.name), look(each.title))]
    if len(alike) == 1:
        return alike[0]
    problem = f"There is no system '{clip(clean(name), 40)}'. Use {listing(among, 'or')}."
    raise NotFound("unknown_system", problem, list(among))


def modules_named(name: str) -> dict[str, ModuleType]:
    """The module of this name in each built-in system's package that has one."""
    return extensions(name)


def check_built_in() -> None:
    """Raises StartupError if two of them share a name, a channel or a script."""
    clashes.check(SYSTEMS)
