"""What the private Redis and its keeper print: kept in a file, and explained where it matters."""

import contextlib
import logging
import os
from collections import deque
from pathlib import Path

from service import incidents
from service.server import keeper

_CUT_SHORT = "loaded anyway because aof-load-truncated is enabled"
_READY = "ready to accept connections"
LOST_ITS_END = (
    "Redis's file ended in the middle of an action, and that action has been dropped whole. After"
    " a crash or a full disk, nobody had been told its result, so nothing is lost. If the data"
    " folder was copied or damaged, the latest actions may be missing: check the realm's log."
)

log = logging.getLogger("knucklebone.redis")


class RedisOutput:
    """It comes through a pipe, since a file would lose it just when the disk is full."""

    def __init__(self, file: Path, incident_folder: Path) -> None:
        self.file = file
        self._incident_folder = incident_folder
        self.file.write_bytes(b"")
        self.last_lines: deque[str] = deque(maxlen=6)
        self.has_ended = False
        self.was_cut_short = False
        self._unfinished = b""
        self._down = self._told_no_room = False
        self._reading, self.pipe = os.pipe()
        os.set_blocking(self._reading, False)
        os.set_blocking(self.pipe, False)

    def close(self) -> None:
        self.read()
        os.close(self._reading)
        os.close(self.pipe)

    def read(self, explain: bool = False) -> None:
        try:
            printed = os.read(self._reading, 1024 * 1024)
        except BlockingIOError:
            return
        *lines, self._unfinished = (self._unfinished + printed).split(b"\n")
        for line in (each.decode(errors="replace") for each in lines):
            self.has_ended |= line.startswith(keeper.ENDED)
            if _CUT_SHORT in line:
                self.note_cut_short()
            if explain:
                self._explain(line)
            if line.startswith(keeper.NO_ROOM):
                continue
            self.last_lines.append(line)
            with contextlib.suppress(OSError), self.file.open("a") as file:
                print(line, file=file)

    def note_cut_short(self) -> None:
        self.was_cut_short = True
        incidents.record(self._incident_folder, "cut-short")

    def note_no_room(self, problem: str) -> None:
        if not self._told_no_room:
            log.error(
                "Play has stopped, because nothing can be written in %s: %s. Free some space on"
                " that disk, and play will go on by itself. No saved action is lost.",
                self.file.parent,
                problem,
            )
        self._down = self._told_no_room = True

    def _explain(self, line: str) -> None:
        if line.startswith(keeper.ENDED):
            self._down = True
            last_words = " | ".join(list(self.last_lines)[-2:])
            log.error("%s, and will be started again. Its last words: %s", line, last_words)
        elif line.startswith(keeper.NO_ROOM):
            self.note_no_room(line.removeprefix(keeper.NO_ROOM).strip())
        elif _CUT_SHORT in line:
            log.warning(LOST_ITS_END)
        elif _READY in line.lower() and self._down:
            # The log itself may have been on the full disk, so the cause is given again.
            cause = "the disk was full" if self._told_no_room else "it ended unexpectedly"
            log.warning("Redis is running again, and play goes on. It was down because %s.", cause)
            if self._told_no_room:
                incidents.record(self._incident_folder, "disk-full")
            self._down = self._told_no_room = False
