"""The command language: a verb, then whatever its handler makes of the rest."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from engine.phrases import listing
from engine.refusal import Refusal
from service.play.context import AnyContext
from service.text import clip

Handler = Callable[[AnyContext, str], None]
Offer = Callable[[AnyContext], bool]

_WHOLE_NUMBER = re.compile(r"[-+−]?[0-9]{1,9}")


@dataclass(frozen=True)
class Command:
    usage: str
    # Commands with no help are not listed.
    help: str
    run: Handler
    aliases: tuple[str, ...] = ()
    # The main menu shows `button` while `when` holds. It sends the bare verb.
    button: str = ""
    when: Offer | None = None
    staff: bool = False
    # Sent by the script itself, so no sign that the player is there.
    automatic: bool = False

    @property
    def name(self) -> str:
        return self.usage.split()[0]


class Commands:
    """A set of commands. Where two of its parts have the same verb, the earlier one wins."""

    def __init__(self, *parts: Commands) -> None:
        self._by_verb: dict[str, Command] = {}
        for part in parts:
            for verb, command in part._by_verb.items():
                self._by_verb.setdefault(verb, command)

    def add(
        self,
        usage: str,
        help: str,
        *,
        aliases: tuple[str, ...] = (),
        button: str = "",
        when: Offer | None = None,
        staff: bool = False,
        automatic: bool = False,
    ) -> Callable[[Handler], Handler]:
        def register(run: Handler) -> Handler:
            command = Command(usage, help, run, aliases, button, when, staff, automatic)
            self._by_verb.update(dict.fromkeys((command.name, *aliases), command))
            return run

        return register

    def __iter__(self) -> Iterator[Command]:
        return (command for verb, command in self._by_verb.items() if verb == command.name)

    def get(self, verb: str) -> Command | None:
        return self._by_verb.get(verb)

    def find(self, verb: str) -> Command:
        if command := self.get(verb):
            return command
        listed = [command.name for command in self if command.help and not command.staff]
        close = difflib.get_close_matches(verb[:30], listed, n=2)
        hint = f"Did you mean {listing(close, 'or')}?" if close else "For a list, say: help"
        raise Refusal("unknown_command", f"There is no command '{clip(verb, 30)}'. {hint}")


def split_verb(text: str) -> tuple[str, str]:
    """The first word in lower case and without punctuation, and the rest as it was typed."""
    verb, _, rest = text.partition(" ")
    return (verb.rstrip(".,:!") or verb).casefold(), rest


def whole_number(text: str, what: str) -> int:
    if not _WHOLE_NUMBER.fullmatch(text):
        raise Refusal("bad_number", f"{what} must be a whole number, not '{clip(text, 20)}'.")
    return int(text.replace("−", "-"))


def switch(text: str, current: bool) -> bool:
    """`on` or `off`; with neither, the opposite of `current`."""
    word = text.casefold()
    if word in ("on", "yes", "true", "1"):
        return True
    if word in ("off", "no", "false", "0"):
        return False
    if word:
        raise Refusal("bad_switch", f"Say on or off, not '{clip(text, 20)}'.")
    return not current
