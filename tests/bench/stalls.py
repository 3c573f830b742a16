"""What a costly page or a staff job does to everyone else's clicks.

Part of `make bench`. Alone: `make bench ARGS=--stalls`, or `ARGS="--stalls odds erasure"` for just
the rows that have one of those words.
"""

import gc
import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import quantiles

from service.cli.client import Api
from tests.bench.backups import CHARACTERS, ENTRIES, write_large_backup
from tests.bench.duels import Bench
from tests.bench.load import drive
from tests.support.processes import ROOT, RedisServer, Server

VISITORS = 8
RATE = 100
LEAST_SECONDS = 4
RULEBOOK = ROOT / "engine/rulebook/templates/classes-and-mana.toml"
RESET = {"system": "rptools", "confirm": True}


def clicks_during(bench, jobs=()):
    """The latencies of rolls, while each job is done again and again until the time is up."""
    ends = time.monotonic() + LEAST_SECONDS

    def repeat(job):
        while time.monotonic() < ends:
            job()

    def rolls(player):
        while time.monotonic() < ends or not all(each.done() for each in running):
            yield player.request("roll")

    with ThreadPoolExecutor(VISITORS) as pool:
        running = [pool.submit(repeat, job) for job in jobs]
        latencies = drive(bench.server.port, map(rolls, itertools.chain(*bench.pairs)), RATE)
    for each in running:
        each.result()
    return latencies


def pages(service):
    def visitors(path):
        def visit():
            assert service.send("GET", path)[0] == 200
            # A reader's pause.
            time.sleep(0.2)

        return [visit] * VISITORS

    service.ok("PATCH", "/rules/vos", {"chain_from_base": True})
    service.ok("PUT", "/rulebooks/classes", RULEBOOK.read_text())
    return {
        "8 visitors to a cold odds page": visitors("/r/main/odds/vos"),
        "8 visitors to a cold balance report": visitors("/r/main/odds/classes"),
        "8 visitors to the dice page": visitors("/r/main/dice"),
    }


def staff_jobs(bench, api, backup):
    wounds = "".join(f"fighter{at},rptools,1\n" for at in range(CHARACTERS))

    def download(*address):
        for _ in api.download(*address):
            pass

    def restore():
        with backup.open("rb") as file:
            api.call("PUT", "backup", body=file, replace=True)

    def load_roster():
        api.call("POST", "characters.csv", body=f"username,system,hp\n{wounds}".encode())

    def erase():
        player = bench.newcomer()
        player.do("roll")
        api.call("DELETE", "characters", player.key)

    return {
        "a restore": restore,
        "backups": lambda: download("backup"),
        "reading the log": lambda: api.call("GET", "log", limit=1000),
        "the roster's export": lambda: download("characters.csv"),
        "the log's export": lambda: download("log.csv"),
        "a roster's import": load_roster,
        # The import has wounded everyone, so this changes every sheet.
        "a reset of everyone": lambda: api.call("POST", "reset", body=RESET),
        "an erasure": erase,
    }


def measure(report, words=()):
    def wanted(jobs):
        return {name: job for name, job in jobs.items() if any(w in name for w in words or [""])}

    def row(name, jobs):
        bench.client.latency_reset()
        latencies = clicks_during(bench, jobs)
        p99 = quantiles(latencies, n=100)[98]
        longest = {event: most for event, _, _, most, *_ in bench.client.latency_latest()}
        times = f", {p99 / idle:.1f} times" if jobs else ""
        command, sync = (longest.get(event, 0) for event in (b"command", b"aof-fsync-always"))
        worst = f"click {max(latencies) * 1000:.0f}, command {command}, sync {sync}"
        report(name, f"{p99 * 1000:.1f} ms{times} ({worst})")
        return p99

    monitored = ("--latency-monitor-threshold", 1)
    with RedisServer(*monitored, durable=True) as redis, Server(redis.url, workers=2) as server:
        bench, api = Bench(redis, server, bare=None), Api(server.url, "main", server.token)
        backup = server.folder / "backup.json"
        write_large_backup(backup, events_per_entry=2)
        # Otherwise the system writes that file out half a minute later, during some row.
        os.sync()
        # A pause in the client would be charged to the service.
        gc.freeze()
        # Workers are slower at first. Counted as idle, that would flatter the rest.
        clicks_during(bench)
        print(f"A click's p99, at {RATE} a second (target: within 5 times idle)")
        print("In brackets: the slowest click, Redis command and sync to disk, in ms")
        idle = row("idle", [])
        for name, jobs in wanted(pages(bench.service)).items():
            row(f"during {name}", jobs)
        all_jobs = staff_jobs(bench, api, backup)
        if jobs := wanted(all_jobs):
            all_jobs["a restore"]()
            print(f"The same, with {CHARACTERS:,} characters and {ENTRIES:,} log entries")
        for name, job in jobs.items():
            row(f"during {name}", [job])
