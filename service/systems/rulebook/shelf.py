"""A realm's rulebooks as systems. Each is compiled when a worker first needs it."""

import threading
from collections.abc import Callable, Iterator, Mapping

from engine.rulebook.loader import load
from engine.rulebook.model import Rulebook
from service import giving_way
from service.play.system import AnySystem
from service.realm.shelf import Shelved
from service.store import rulebooks
from service.store.transaction import Transaction
from service.systems.rulebook.system import BookSystem

_CACHED_BOOKS = 64
_CACHED_REALMS = 256

# By digest, so that no upload or restore can make an entry wrong.
_books: dict[str, Rulebook] = {}
_shelves: dict[str, "Shelf"] = {}
# A long text takes most of a second, so clicks that arrive together wait for the first one's.
_compiling = threading.Lock()


def compiled(digest: str, text_of: Callable[[str], str]) -> Rulebook:
    if book := _books.get(digest):
        return book
    text = text_of(digest)
    with _compiling, giving_way.to_clicks():
        if digest not in _books:
            if len(_books) >= _CACHED_BOOKS:
                _books.clear()
            _books[digest] = load(text)
        return _books[digest]


class Shelf(Mapping[str, AnySystem]):
    """The built-in systems, and then the rulebooks of one revision of one realm."""

    def __init__(self, tx: Transaction, built_in: Mapping[str, AnySystem]) -> None:
        self.revision = tx.revision
        self._shelved = tx.realm.rulebooks
        self._text_of = rulebooks.reader(tx)
        self._names = list(dict.fromkeys([*built_in, *self._shelved]))
        self._made = {name: each for name, each in built_in.items() if name not in self._shelved}

    def __getitem__(self, name: str) -> AnySystem:
        if name not in self._made:
            self._made[name] = self._system(name, self._shelved[name])
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        """Without compiling anything."""
        return name in self._shelved or name in self._made

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def _system(self, name: str, shelved: Shelved) -> BookSystem:
        books: dict[int, Rulebook] = {}

        def book(number: int) -> Rulebook:
            if number not in books:
                # Only a finished fight can name a version that is no longer kept.
                version = shelved.version(number) or shelved.versions[0]
                books[number] = compiled(version.digest, self._text_of)
            return books[number]

        system = BookSystem(name, shelved.channel, shelved.current.number, book)
        system.retired = shelved.retired
        return system


def shelf_of(tx: Transaction, built_in: Mapping[str, AnySystem]) -> Shelf:
    shelf = _shelves.get(tx.realm.name)
    if shelf and shelf.revision == tx.revision:
        return shelf
    shelf = Shelf(tx, built_in)
    # A backup that is being checked has no revision, and must not stand in for the live realm.
    if tx.revision:
        if len(_shelves) >= _CACHED_REALMS:
            _shelves.clear()
        _shelves[tx.realm.name] = shelf
    return shelf
