"""A place for the workers' mapped files. On a full disk, writing to one kills the process."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

MEMORY = Path("/dev/shm")


@contextlib.contextmanager
def in_memory(link: Path) -> Iterator[Path]:
    """A path for a folder in memory, which `link` leads to. Without one, `link` itself."""
    if link.is_symlink():
        # A service that was killed left this behind.
        if (left := link.readlink().parent).match(f"{MEMORY}/knucklebone-*"):
            shutil.rmtree(left, ignore_errors=True)
        link.unlink()
    shutil.rmtree(link, ignore_errors=True)
    if not os.access(MEMORY, os.W_OK):
        yield link
        return
    scratch = Path(tempfile.mkdtemp(prefix="knucklebone-", dir=MEMORY))
    master = os.getpid()
    try:
        link.symlink_to(scratch / link.name)
        yield scratch / link.name
    finally:
        # A forked worker gets here too, when it exits.
        if os.getpid() == master:
            shutil.rmtree(scratch, ignore_errors=True)
            link.unlink(missing_ok=True)
