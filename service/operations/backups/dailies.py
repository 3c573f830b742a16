"""The daily backups in this machine's data folder: which there are, and how long they stay."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, NamedTuple

from engine.refusal import NotFound
from engine.rules import DAY, MINUTE
from service.operations.backups import backup
from service.operations.backups.reports import moment
from service.realm import day_of
from service.referee import Referee
from service.settings import Settings
from service.store import erasures, layout, replaced, roster
from service.store.transaction import Transaction
from service.text import clean, clip

# What a backup must leave free, since play stops when the store's disk is full.
SPARE_BYTES = 100 * 1000**2
# A generous guess at a document's size in the temporary files, which may share that disk.
_DOCUMENT_BYTES = 2000
# Time after midnight for a day's backups to be taken, and the oldest deleted.
_ROUND_SECONDS = 60 * MINUTE
_FILE_NAME = "%Y-%m-%d-%H%M%S.json.gz"


class Daily(NamedTuple):
    taken: int
    size: int
    path: Path

    @property
    def day(self) -> str:
        return day_of(self.taken).isoformat()


def file_name(taken: int) -> str:
    return datetime.fromtimestamp(taken, UTC).strftime(_FILE_NAME)


def in_folder(folder: Path, realm: str) -> list[Daily]:
    """Newest first. A file that the host has put there under another name is left alone."""
    found = []
    for path in (folder / realm).glob("*.json.gz"):
        with suppress(ValueError, FileNotFoundError):
            taken = datetime.strptime(path.name, _FILE_NAME).replace(tzinfo=UTC)
            found.append(Daily(int(taken.timestamp()), path.stat().st_size, path))
    return sorted(found, reverse=True)


def kept(settings: Settings, realm: str) -> list[Daily]:
    return in_folder(settings.backup_folder, realm) if settings.backup_folder else []


def outdated(tx: Transaction, dailies: list[Daily], most: int) -> list[Daily]:
    """All but the newest few. Age alone deletes none, or a long outage would delete them all.

    One from before an erasure goes on the day that was promised, even with none to replace it.
    One that a wrong clock dated in the future counts as the oldest, or it would never go.
    """
    dailies = sorted(dailies, key=lambda each: each.taken // DAY > tx.now // DAY)
    erased = erasures.last_before(tx, tx.now - (most - 1) * DAY)
    return [each for at, each in enumerate(dailies) if at >= most or each.taken <= erased]


def is_due(tx: Transaction, dailies: list[Daily]) -> bool:
    """An unused realm gets none, so that after losing the store the good ones are not replaced."""
    used = replaced.last_entry(tx) or roster.size(tx, layout.AVATARS)
    return bool(used) and all(each.taken // DAY != tx.now // DAY for each in dailies)


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder if folder.exists() else folder.parent).free


def shortage(tx: Transaction, folder: Path) -> str:
    """Why there is no room for a backup. Empty if there is."""
    documents = roster.size(tx, layout.ENTRIES) + roster.size(tx, layout.AVATARS)
    needed, free = SPARE_BYTES + documents * _DOCUMENT_BYTES, free_bytes(folder)
    if free >= needed:
        return ""
    return f"the server's disk has {free // 10**6:,} MB free, and it needs {needed // 10**6:,} MB"


def overview(referee: Referee, realm: str) -> dict[str, Any]:
    settings, tx = referee.settings, referee.open(realm)
    dailies, warning = kept(settings, realm), None
    keeps = settings.daily_backups if settings.backup_folder else 0
    if keeps and settings.backup_folder:
        if problem := shortage(tx, settings.backup_folder):
            warning = f"Daily backups are being skipped, because {problem}."
        elif dailies and is_due(tx, dailies) and tx.now - dailies[0].taken > DAY + _ROUND_SECONDS:
            warning = "The daily backup is late. If that lasts, the server's log says why."
    listed = [{"day": each.day, "taken": each.taken, "bytes": each.size} for each in dailies]
    return {"keeps": keeps, "backups": listed, "warning": warning}


def opened(referee: Referee, realm: str, day: str) -> IO[bytes]:
    dailies = kept(referee.settings, realm)
    for each in dailies:
        if each.day == day.strip():
            with suppress(FileNotFoundError):
                return each.path.open("rb")
    days = [each.day for each in dailies]
    problem = f"No daily backup of '{clip(clean(day), 40)}' is kept here."
    raise NotFound("unknown_backup", f"{problem} Kept: {', '.join(days) or 'none'}.", days)


def download(referee: Referee, realm: str, staff: str, day: str) -> IO[bytes]:
    file = opened(referee, realm, day)
    backup.note_taken(referee, realm, staff)
    return file


def after_erasure(referee: Referee, realm: str) -> dict[str, Any]:
    """Set the day on which the daily backups taken so far go, and say when no old copy is left."""
    referee.run(realm, lambda action: erasures.note(action.tx))
    settings, tx = referee.settings, referee.open(realm)
    ends, notes = [], []
    if settings.backup_folder and settings.daily_backups:
        ends.append((tx.now // DAY + settings.daily_backups) * DAY + _ROUND_SECONDS)
        until = moment(ends[-1])
        notes.append(f"Daily backups taken so far still hold them. The last goes by {until}.")
    if last := replaced.last_restore(tx):
        ends.append(last.until)
        notes.append(
            "They are also erased from the copy kept from before the last restore, "
            f"which expires on {moment(last.until)}."
        )
    notes.append("A backup that someone has downloaded still holds them.")
    return {"copies_expire": max(ends, default=None), "notes": notes}
