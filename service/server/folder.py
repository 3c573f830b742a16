"""The data folder: its layout, its locks and the admin token."""

import fcntl
import os
import secrets
import time
from pathlib import Path

from service.settings import StartupError, parse_token

# How long to wait for the leftover processes of a killed service to exit.
WIND_DOWN_SECONDS = 20


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file that only its owner can read. A crash never leaves it half written."""
    draft = path.with_name(path.name + ".new")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    rename_durably(draft, path)


def rename_durably(source: Path, target: Path) -> None:
    source.replace(target)
    directory = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)


def wait_for_lock(path: Path, patience: float = WIND_DOWN_SECONDS) -> int:
    """Lock a file. The lock lasts until every process with the returned descriptor closes it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    give_up = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return descriptor
        except BlockingIOError:
            if time.monotonic() >= give_up:
                os.close(descriptor)
                raise StartupError(
                    f"A process left from an earlier start still holds {path}. End it"
                    f" (`fuser {path}` shows which), then start again."
                ) from None
            time.sleep(0.05)


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.token_file = self.path / "admin-token"
        self.snapshot = self.path / "embedded.msgpack"
        self.redis = self.path / "redis"
        self.backups = self.path / "backups"
        self.incidents = self.path / "incidents"
        self.external_marker = self.path / "used-with-redis-url"
        # Locks, the socket and metrics: nothing worth a backup.
        self.run = self.path / "run"

    def claim(self) -> None:
        """Make the folder if need be, and keep other services out until this one has ended."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.run.mkdir(mode=0o700, exist_ok=True)
        owner = os.open(self.run / "pid", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            # Workers do not inherit a `lockf` lock, so only a running master can hold this one.
            # Workers left over from a killed master hold workers.lock, which is waited for below.
            fcntl.lockf(owner, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            pid = os.read(owner, 20).decode().strip()
            raise StartupError(
                f"Another Knucklebone (process {pid}) is using the data folder {self.path}."
                " Stop it first, or give this one its own folder with --data."
            ) from None
        os.ftruncate(owner, 0)
        os.write(owner, f"{os.getpid()}\n".encode())
        wait_for_lock(self.run / "workers.lock")

    def admin_token(self) -> str:
        """The folder's token, made on first use."""
        if not self.token_file.exists():
            write_atomically(self.token_file, f"{secrets.token_hex(24)}\n".encode())
        self.token_file.chmod(0o600)
        try:
            return parse_token(self.token_file.read_text(errors="replace").strip())
        except ValueError as error:
            raise StartupError(
                f"The token in {self.token_file} {error}. Delete the file to have a new one made."
            ) from None

    def written_by_redis(self) -> bool:
        return any(self.redis.glob("appendonly*"))
