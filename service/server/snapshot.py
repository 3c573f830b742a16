"""The file that the embedded store saves. It can also be loaded into a real Redis."""

from pathlib import Path

import msgspec
import redis

from service.server.folder import write_atomically
from service.settings import StartupError

FORMAT = 1


class Entry(msgspec.Struct, array_like=True):
    key: bytes
    # The Redis command that recreates the key, and its arguments after the key's name.
    command: str
    arguments: list[bytes]
    expires_ms: int | None


class Snapshot(msgspec.Struct):
    format: int
    entries: list[Entry]


def write(path: Path, entries: list[Entry]) -> None:
    write_atomically(path, msgspec.msgpack.encode(Snapshot(FORMAT, entries)))


def read(path: Path) -> list[Entry]:
    if not path.exists():
        return []
    try:
        snapshot = msgspec.msgpack.decode(path.read_bytes(), type=Snapshot)
    except msgspec.DecodeError as error:
        raise StartupError(
            f"{path} is damaged ({error}). It has not been changed. Put back a copy of it, or"
            " move it away to start with no games."
        ) from None
    if snapshot.format != FORMAT:
        raise StartupError(f"{path} was written by a newer Knucklebone. Upgrade this one.")
    return snapshot.entries


def fill(client: redis.Redis, entries: list[Entry]) -> None:
    """Put the entries into an empty store."""
    with client.pipeline(transaction=False) as pipe:
        for entry in entries:
            pipe.execute_command(entry.command, entry.key, *entry.arguments)
            if entry.expires_ms is not None:
                pipe.pexpireat(entry.key, entry.expires_ms)
            if len(pipe) >= 1000:
                pipe.execute()
        pipe.execute()
