"""What has befallen the private Redis lately, so that the console can tell staff.

Each kind is an empty file, dated when it last happened. The store cannot hold these, since it is
what failed.
"""

import contextlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from engine.rules import DAY

Kind = Literal["cut-short", "disk-full"]

SHOWN_SECONDS = 3 * DAY
_NOTICES: dict[Kind, str] = {
    "cut-short": (
        "On {when} the server found that its saved games ended in the middle of an action, and"
        " dropped that action. After a crash or a full disk, nobody had been told its result. If"
        " the server's files were copied or damaged, the last actions before then may be missing:"
        " check the log."
    ),
    "disk-full": (
        "Play stopped because the server's disk was full, and went on again on {when}. No saved"
        " action was lost. Ask the host to check that there is enough room now."
    ),
}


def record(folder: Path, kind: Kind) -> None:
    # The disk may be full. The service's own log has it too.
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / kind).touch()


def notices(folder: Path | None, now: int) -> list[str]:
    if folder is None:
        return []
    found = []
    for kind, notice in _NOTICES.items():
        with contextlib.suppress(OSError):
            time = (folder / kind).stat().st_mtime
            if now < time + SHOWN_SECONDS:
                when = f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d at %H:%M} UTC"
                found.append(notice.format(when=when))
    return found
