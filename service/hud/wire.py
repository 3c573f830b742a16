"""The reply: directives, fitted into what a script can receive."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from service.store.mail import Inbox
from service.text import clip

MAX_REPLY_BYTES = 2048
MAX_TEXT_BYTES = 1000
MAX_HOVER_BYTES = 254
# Room for `seen`, `more` and `end`.
_CLOSING_BYTES = 48
# Beyond these, pokes give way to menus and mail: the announcer pokes whoever is left out.
_FIRST_POKES = 6


class Result(Struct, omit_defaults=True):
    """What a command came to. It is stored, so that a retry gets the same."""

    lines: list[str] = []
    # `menu` and `button` lines, or an `ask`: sent whole or not at all.
    dialog: list[str] = []
    pokes: list[tuple[int, str]] = []
    # The menu as text, sent if there is room.
    hint: str = ""


class Relay(NamedTuple):
    """Something for a HUD to say to one object, or to one avatar's attachments."""

    channel: int
    target: str
    text: str

    def lines(self) -> list[str]:
        return [f"channel {self.channel}", f"relay {self.target}|{self.text}"]


def directive(verb: str, text: str) -> str:
    # A line of chat that starts with a slash is an emote, or a command. Help's `/7 …` is neither,
    # since it is only told to the wearer.
    is_help = verb == "tell" and text[1:2].isdigit()
    return f"{verb} {clip(text if is_help else text.lstrip('/'), MAX_TEXT_BYTES)}"


def denial(code: str, text: str) -> str:
    return directive(f"deny {code}", text)


def seen_token(epoch: str, position: int) -> str:
    return f"{epoch}.{position}"


def seen_position(epoch: str, token: str) -> int | None:
    """None for no token, or one from before a restore."""
    prefix, _, position = token.partition(".")
    sound = prefix == epoch and position.isascii() and position.isdigit() and len(position) < 15
    return int(position) if sound else None


class Reply:
    """Takes lines, most important first, for as long as they fit."""

    def __init__(self, own_channel: int, script: int = 1) -> None:
        self._joins_lines = script >= 2
        self._lines: list[str] = []
        self._room = MAX_REPLY_BYTES - _CLOSING_BYTES
        self._channel = own_channel

    def add(self, *lines: str) -> bool:
        size = sum(len(line.encode()) + 1 for line in lines)
        if size > self._room:
            return False
        self._room -= size
        self._lines += lines
        return True

    def keep_within(self, size: int) -> None:
        """Take no more than this many further bytes."""
        self._room = min(self._room, size)

    def add_clipped(self, line: str) -> None:
        if not self.add(line) and self._room > 60:
            self.add(clip(line, self._room - 1))

    def add_pokes(self, pokes: Iterable[tuple[int, str]]) -> None:
        for channel, key in pokes:
            switch = [] if channel == self._channel else [f"channel {channel}"]
            if not self.add(*switch, f"poke {key}"):
                return
            self._channel = channel

    def add_mail(self, verb: str, inbox: Inbox, position: int) -> int:
        """Add the items after `position` that fit. Returns the position that this reaches.

        They go before what is said aloud, being older: "Your turn" must not follow the blow.
        """
        for item in inbox.items:
            if item.position > position:
                if not self.add(directive(verb, item.text)):
                    return position
                said = next((at for at, line in enumerate(self._lines) if line[:4] == "say "), None)
                if said is not None:
                    self._lines.insert(said, self._lines.pop())
                position = item.position
        return inbox.clock

    def close(self, *lines: str) -> str:
        body = _joined(self._lines) if self._joins_lines else self._lines
        return "\n".join([*body, *lines, "end"])


def _joined(lines: list[str]) -> list[str]:
    """Lines for one reader as few chat messages, since separate ones may arrive in any order."""
    joined: list[str] = []
    # The message that the next line may still be added to.
    latest = None
    for line in lines:
        verb, _, text = line.partition(" ")
        if verb in ("tell", "announce") and latest is not None:
            longer = f"{joined[latest]}|{text}"
            if len(longer.partition(" ")[2].encode()) <= MAX_TEXT_BYTES:
                joined[latest] = longer
                continue
        if verb in ("tell", "announce", "deny"):
            latest = len(joined)
        elif verb == "say":
            latest = None
        joined.append(line)
    return joined


def hud_reply(
    result: Result,
    *,
    channel: int,
    hover: str,
    notices: Sequence[str],
    inbox: Inbox,
    epoch: str,
    position: int,
    mail_first: bool,
    script: int = 1,
    state: str = "",
    listen: int | None = None,
    title: Relay | None = None,
) -> str:
    """`mail_first` is for `sync`, which must always move the mailbox on."""
    reply = Reply(channel, script)
    if listen:
        reply.add(f"listen {listen}")
    if mail_first:
        position = reply.add_mail("tell", inbox, position)
    for line in result.lines:
        reply.add_clipped(line)
    reply.add_pokes(result.pokes[:_FIRST_POKES])
    # `state` identifies what the hover text shows, so send both or neither.
    reply.add(f"hover {clip(hover, MAX_HOVER_BYTES)}", *([f"state {state}"] if state else []))
    reply.add(*result.dialog)
    reply.add(*(directive("tell", notice) for notice in notices))
    reply.add_pokes(result.pokes[_FIRST_POKES:])
    if title:
        # After the last poke, because it changes the channel.
        reply.add(*title.lines())
    position = reply.add_mail("tell", inbox, position)
    if result.hint:
        reply.add_clipped(directive("tell", result.hint))
    more = ["more"] if position < inbox.clock else []
    return reply.close(f"seen {seen_token(epoch, position)}", *more)
