"""A worker's peak memory while it backs up, restores and exports a large realm.

Part of `make bench`. Alone: `python -m tests.bench.backups`, with `--long-log` for a 300 MB file.
"""

import json
import os
import sys
import time
import uuid
from pathlib import Path

from service.cli.client import Api
from service.realm.entry import ALPHABET
from tests.bench.load import children
from tests.staff.helpers import backup_of, duel, strike
from tests.staff.test_backup import fresh_service
from tests.support.processes import RedisServer, Server

CHARACTERS = 20_000
ENTRIES = 50_000
TARGET_MB = 150


def write_large_backup(path, events_per_entry):
    """A real attack and a real character, copied under new keys and receipts."""
    service = fresh_service()
    bob, susan = duel(service)
    strike(service, bob)
    attack = backup_of(service)["log"][-1]
    attack["events"] *= events_per_entry
    bob.do("stop")
    susan.do("stop")
    document = backup_of(service)
    avatar, character = document["avatars"][0], document["characters"]["rptools"][0]
    keys = [str(uuid.UUID(int=number + 1)) for number in range(CHARACTERS)]
    document["avatars"] += [
        avatar | {"key": key, "username": f"fighter{at}", "name": f"Sir {at}"}
        for at, key in enumerate(keys)
    ]
    document["characters"]["rptools"] += [character | {"avatar": key} for key in keys]
    del document["log"]
    with path.open("w") as file:
        file.write(json.dumps(document)[:-1] + ', "log": [')
        for at in range(ENTRIES):
            receipt = "".join(ALPHABET[at >> shift & 31] for shift in range(0, 50, 5))
            text = json.dumps(attack | {"receipt": receipt}, separators=(",", ":"))
            file.write("," * bool(at) + text.replace(bob.key, keys[at % CHARACTERS]))
        file.write("]}")
        # Left for later, writing this out would hold up Redis's own writes.
        file.flush()
        os.fsync(file.fileno())


def peak_mb(server):
    statuses = [Path(f"/proc/{pid}/status").read_text() for pid in children(server.process.pid)]
    return max(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) * 1024 / 1e6


def measure(events_per_entry=2):
    with RedisServer() as redis, Server(redis.url) as server:
        api, path = Api(server.url, "main", server.token), server.folder / "backup.json"

        def download(*address):
            with path.open("wb") as file:
                file.writelines(api.download(*address))

        def upload(**query):
            with path.open("rb") as file:
                answer = api.call("PUT", "backup", body=file, **query).json
            assert answer.get("backup", answer)["log_entries"] == ENTRIES

        steps = {
            "restore into an empty realm": upload,
            "backup": lambda: download("backup"),
            "preview of that backup": lambda: upload(preview=True),
            "restore of that backup": lambda: upload(replace=True),
            "take-back": lambda: api.call("POST", "backup", "take-back"),
            "roster as CSV": lambda: download("characters.csv"),
            "log as CSV": lambda: download("log.csv"),
        }
        write_large_backup(path, events_per_entry)
        size = f"{CHARACTERS:,} characters and {ENTRIES:,} entries"
        print(f"A backup of {path.stat().st_size / 1e6:.0f} MB, with {size}")
        for name, step in steps.items():
            began = time.monotonic()
            step()
            took = time.monotonic() - began
            print(f"  {name:<52}{took:.1f} s, peak so far {peak_mb(server):.0f} MB", flush=True)
        name = f"peak of a worker (target: under {TARGET_MB} MB)"
        print(f"  {name:<52}{peak_mb(server):.0f} MB")


if __name__ == "__main__":
    measure(16 if "--long-log" in sys.argv else 2)
