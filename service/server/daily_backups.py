"""The chore that takes each realm's daily backup, and deletes those that are outdated."""

import gzip
import logging
import os
import threading
from datetime import date
from pathlib import Path

from engine.refusal import Refusal
from service.operations.backups import backup, dailies, file_format
from service.realm import day_of
from service.referee import Referee, TooBusy
from service.server.folder import rename_durably
from service.store.realms import UnknownRealm

_DRAFT = "unfinished"
_DOCUMENTS_BETWEEN_CHECKS = 500

log = logging.getLogger("knucklebone.backups")


def take_those_due(referee: Referee, folder: Path, stopping: threading.Event) -> None:
    """Practice tables get none, since the store does not list them."""
    for realm in referee.store.realm_names():
        if stopping.is_set():
            return
        try:
            _tend(referee, folder, realm, stopping)
        except UnknownRealm:
            continue
        except (OSError, Refusal, TooBusy) as error:
            _warn(realm, day_of(referee.now()), str(error) or "the realm kept changing")


def _tend(referee: Referee, folder: Path, realm: str, stopping: threading.Event) -> None:
    most, tx = referee.settings.daily_backups, referee.open(realm)
    draft = folder / realm / _DRAFT
    try:
        if most and dailies.is_due(tx, dailies.in_folder(folder, realm)):
            if problem := dailies.shortage(tx, folder):
                _warn(realm, day_of(tx.now), problem)
            else:
                _write(referee, realm, draft, stopping)
    finally:
        draft.unlink(missing_ok=True)
        for daily in dailies.outdated(tx, dailies.in_folder(folder, realm), most):
            daily.path.unlink(missing_ok=True)


def _write(referee: Referee, realm: str, draft: Path, stopping: threading.Event) -> None:
    contents = backup.persistently(lambda: backup.contents_of(referee.open(realm)))
    for folder in (draft.parent.parent, draft.parent):
        folder.mkdir(mode=0o700, exist_ok=True)
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        with gzip.GzipFile("", "wb", 6, file) as compressed:
            for at, piece in enumerate(file_format.pieces(contents, contents.taken)):
                compressed.write(piece)
                if at % _DOCUMENTS_BETWEEN_CHECKS:
                    continue
                if stopping.is_set():
                    return
                if dailies.free_bytes(draft) < dailies.SPARE_BYTES:
                    raise OSError("the server's disk is nearly full")
        file.flush()
        os.fsync(file.fileno())
    rename_durably(draft, draft.with_name(dailies.file_name(contents.taken)))
    log.info("Took the daily backup of %s", realm)


_warned: dict[str, date] = {}


def _warn(realm: str, day: date, problem: str) -> None:
    """Once a day for each realm, though the backup is tried again every few minutes."""
    if _warned.get(realm) != day:
        _warned[realm] = day
        log.warning("The daily backup of %s is skipped for now: %s", realm, problem)
