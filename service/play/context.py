"""What a command's handler is given: who is asking, the table, and ways to answer."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic

from msgspec import Struct

from engine.names import look
from engine.refusal import Refusal
from engine.rules import MINUTE, RulesT
from engine.state import Avatar, SheetT, StateT
from engine.table import Table
from service.play import naming, question_menus
from service.play.menus import MAX_BUTTONS, Button, Menu
from service.realm.entry import ALPHABET
from service.store import directory, layout
from service.text import clip, is_key
from service.text.names import Candidate

if TYPE_CHECKING:
    from service.play.action import Action
    from service.play.command import Commands
    from service.play.system import System
    from service.settings import Settings

CODE_SECONDS = 5 * MINUTE
_TELL_PAGE_BYTES = 1300
# How many buttons a caller of `pick` may put beside the people.
_MOST_OTHER_BUTTONS = 4


class _Code(Struct):
    command: str
    about: str
    code: str
    until: int


@dataclass
class Context(Generic[SheetT, RulesT, StateT]):
    action: Action
    system: System[SheetT, RulesT, StateT]
    # About the player's own fight, if they are in one.
    table: Table[SheetT, RulesT, StateT]
    commands: Commands
    settings: Settings
    avatar: Avatar
    # Signed with the staff key, by someone on the staff list.
    staff: bool
    # The HUD sent no mailbox position, as when it has just been attached.
    fresh: bool
    # This reply will carry mail.
    has_mail: bool
    # Typed in chat rather than clicked, so a dialog that was not asked for would be in the way.
    typed: bool = False
    page: int = 1
    # Turning a page must never make a move, even if the menu has gone stale.
    paging: bool = False
    told: list[str] = field(default_factory=list)
    menu: Menu | None = None
    question: str | None = None
    asked_for_code: bool = field(default=False, init=False)

    @property
    def me(self) -> str:
        return self.avatar.key

    @property
    def near(self) -> tuple[str, ...]:
        return self.action.near

    @property
    def trusted(self) -> bool:
        """Whether scenes that this player runs may have lasting results, such as a death."""
        return self.staff or self.me in self.action.realm.gms

    def tell(self, text: str) -> None:
        self.told.append(text)

    def tell_pages(self, lines: Sequence[str], source: str) -> None:
        """Tell many lines, a reply's worth at a time. `source` is the command that lists them."""
        pages: list[list[str]] = [[]]
        size = 0
        for line in lines:
            size += (cost := len(line.encode()) + len("tell \n"))
            if size > _TELL_PAGE_BYTES and pages[-1]:
                pages.append([])
                size = cost
            pages[-1].append(line)
        number = min(self.page, len(pages))
        self.told += pages[number - 1]
        if number < len(pages):
            more = Button("Next »", f"page {number + 1} {source}")
            self.show(f"That was page {number} of {len(pages)}.", [more])

    def show(self, text: str, buttons: Sequence[Button], source: str = "menu") -> None:
        self.menu = Menu(text, buttons, source)

    def ask(self, command: str, prompt: str) -> None:
        """Open a text box whose answer completes `command`."""
        hint = self.system.typed(f"{self.readable(command)} …")
        self.question = f"{command}|{clip(prompt, 300)}|(Or type: {clip(hint, 150)})"

    def confirmed(self, command: str, answer: str, warning: str, about: str = "") -> bool:
        """Whether `answer` is the one-time code for `command`. With no answer, issue one.

        A disguised chat link can make a player type a command, but not a code that it cannot
        know. `about` ties the code to what was warned of; by default, to this fight.
        """
        tx, name = self.action.tx, f"code:{self.me}:{self.system.name}"
        about = about or (self.table.fight.id if self.table.fight else "")
        if not answer:
            code = "".join(secrets.choice(ALPHABET) for _ in range(5))
            tx.put_expiring(name, _Code(command, about, code, tx.now + CODE_SECONDS), CODE_SECONDS)
            self.tell(f"{warning} To confirm, type: {self.system.typed(f'{command} {code}')}")
            self.show(warning, [Button("Confirm", f"{command} {code}"), Button("Back", "menu")])
            self.asked_for_code = True
            return False
        issued = tx.get(name, "", _Code)
        if (
            issued is None
            or issued.until < tx.now
            or (issued.command, issued.about, issued.code) != (command, about, answer.upper())
        ):
            raise Refusal(
                "bad_code", f"That code is wrong or used up. For a new one, say: {command}"
            )
        tx.put(name, "", None)
        return True

    def nearby(self) -> list[Avatar]:
        """Those in chat range who have a character in this system, nearest first."""
        tx, characters = self.action.tx, layout.characters(self.system.name)
        tx.prefetch(characters, self.near)
        found = directory.avatars(tx, [key for key in self.near if tx.raw(characters, key)])
        return [avatar.playing(self.system.name) for avatar in found]

    def who(self, text: str) -> str:
        """The id of the one person or NPC that the text names."""
        return naming.who(self, text)

    def several(self, text: str) -> list[str]:
        """The ids of everyone in a list of names."""
        return naming.several(self, text)

    def pick(self, text: str, command: str, ids: Iterable[str], source: str = "") -> None:
        """Show a button for each id, which sends `command` with it."""
        people = [self._candidate(who) for who in ids]
        if len(people) > MAX_BUTTONS - _MOST_OTHER_BUTTONS:
            # Nearest first would shuffle the pages as people move.
            people.sort(key=lambda person: (look(person.name), person.username, person.id))
        names = [look(person.name[:10]) for person in people]
        buttons = [
            # A button shows about ten letters. Where two would look alike, show usernames.
            Button(
                person.username if names.count(name) > 1 and person.username else person.name,
                f"{command} {person.id}",
            )
            for person, name in zip(people, names, strict=True)
        ]
        self.show(text, buttons, source or command)

    def _candidate(self, who: str) -> Candidate:
        fighter = self.table.fight.fighter(who) if self.table.fight else None
        return Candidate.of(fighter or self.table.avatar(who))

    def readable(self, command: str) -> str:
        """A button's command as someone would type it, with usernames and NPCs' names for ids."""
        if command.startswith("divide "):
            return f"divide {question_menus.as_typed(self, command.split()[1:])}"
        fighters = self.table.fight.fighters if self.table.fight else []
        npcs = {fighter.id: fighter.name for fighter in fighters if fighter.npc}
        verb, *words = command.split() or [""]
        named = [
            (self._candidate(word).username or word) if is_key(word) else npcs.get(word, word)
            for word in words
        ]
        return " ".join([verb, *named])


AnyContext = Context[Any, Any, Any]
