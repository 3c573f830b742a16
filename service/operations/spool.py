"""Temporary files for what is too large to hold in memory: backups, uploads and exports."""

import errno
import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO

from engine.refusal import Refusal
from service.store.shelf import FLUSH_BYTES

_PIECE_BYTES = 64 * 1024


@contextmanager
def needing_room() -> Iterator[None]:
    """Turn a full temporary folder into a refusal that says so."""
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise Refusal(
            "no_room",
            f"The server has no room for temporary files ({error}), so nothing was done. "
            "Its host can free some space, or name a larger folder in TMPDIR.",
        ) from error


def spooled(pieces: Iterable[bytes], is_brief: bool = True) -> IO[bytes]:
    """A private file of these pieces, open at its start. Closing it deletes it.

    As with a `Shelf`, one that is not brief is written to disk bit by bit.
    """
    with needing_room(), ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.SpooledTemporaryFile(FLUSH_BYTES))
        unflushed = 0
        for piece in pieces:
            unflushed += file.write(piece)
            if unflushed > FLUSH_BYTES and not is_brief:
                os.fsync(file.fileno())
                unflushed = 0
        file.seek(0)
        on_failure.pop_all()
    return file


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, _PIECE_BYTES), b"")


def digest_of(file: IO[bytes]) -> str:
    """The SHA-256 of the whole file."""
    file.seek(0)
    digest = hashlib.sha256()
    for piece in pieces_of(file):
        digest.update(piece)
    return digest.hexdigest()
