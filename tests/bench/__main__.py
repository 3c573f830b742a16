"""`make bench`: real signed fights over HTTP, against gunicorn and a Redis that syncs each write.

Linux only, since it reads /proc. docs/performance.md explains the figures.
"""

import argparse
import gc
import os
import statistics
import sys
import uuid
from pathlib import Path

from tests.bench import backups
from tests.bench.crowd import measure_crowd, measure_neighbours
from tests.bench.load import children, cpu_seconds, drive, resident_mb
from tests.bench.rulebook import measure_rulebook
from tests.support.hud import Player
from tests.support.processes import ROOT, RedisServer, Server
from tests.support.service import RemoteService

WORKERS = 2
FIGHTS = 200
# At nine hearts each, the 17th blow is the first that can end a duel.
ATTACKS_PER_FIGHT = 16
RATES = (150, 300)
PER_CHARACTER = ("avatars", "characters:rptools", "usernames", "names", "heads")


class Bench:
    def __init__(self, redis, server, bare):
        self.redis, self.server, self.bare = redis, server, bare
        self.client = redis.client()
        self.service = RemoteService(server.url, server.token)
        self.keys = self.service.keys()
        self.service.keys = lambda realm: self.keys
        self.characters = 0
        self.pairs = [(self.newcomer(), self.newcomer()) for _ in range(FIGHTS)]
        bystanders = [player for pair in self.pairs[:2] for player in pair]
        for left, right in self.pairs:
            left.near, right.near = [right, *bystanders], [left, *bystanders]
        self.run(say([(player, "level 350")]) for pair in self.pairs for player in pair)

    def newcomer(self):
        self.characters += 1
        # A display name unlike the username, which costs an entry in a second index.
        player = Player(
            self.service,
            f"Fighter Number{self.characters}",
            "rptools",
            realm="main",
            scope="player",
            region=f"Region {(self.characters - 1) // 2 % 20}",
            name=f"Sir {uuid.uuid4().hex[:12]}",
        )
        player.near = []
        return player

    def run(self, scripts, rate=None):
        return drive(self.server.port, list(scripts), rate)

    def greet(self):
        self.run(say([(player, "hello")]) for pair in self.pairs for player in pair)

    def grow_to(self, characters):
        """Each newcomer rolls once, which also fills the log."""
        while self.characters < characters:
            batch = range(min(characters - self.characters, 5000))
            self.run(say([(self.newcomer(), "roll")]) for _ in batch)

    def blows(self):
        return [
            say([(pair[turn % 2], "attack") for turn in range(ATTACKS_PER_FIGHT)])
            for pair in self.pairs
        ]

    def attacks(self, rate=None):
        """One duel for each pair, measuring only its attacks."""
        self.run(say([(a, f"challenge {b.key}"), (b, "accept")]) for a, b in self.pairs)
        reads = self.client.info("stats")["total_reads_processed"]
        before = cpu_seconds(self.server.process.pid), cpu_seconds(self.redis.process.pid)
        latencies = self.run(self.blows(), rate)
        after = cpu_seconds(self.server.process.pid), cpu_seconds(self.redis.process.pid)
        reads = self.client.info("stats")["total_reads_processed"] - reads
        self.run(say([(a, "stop"), (b, "stop")]) for a, b in self.pairs)
        service_cpu, redis_cpu = (
            (b - a) / len(latencies) for a, b in zip(before, after, strict=True)
        )
        return {
            "cpu": service_cpu + redis_cpu,
            "redis_cpu": redis_cpu,
            "trips": reads / len(latencies),
            "latencies": latencies,
        }

    def bare_cpu(self):
        before = cpu_seconds(self.bare.process.pid)
        requests = len(drive(self.bare.port, self.blows() + self.blows()))
        return (cpu_seconds(self.bare.process.pid) - before) / requests

    def cost(self, rounds):
        """Medians over rounds that alternate with the bare route's, so that noise hits both."""
        runs = [(self.attacks(), self.bare_cpu()) for _ in range(rounds)]
        figures = {
            name: statistics.median(run[name] for run, _ in runs)
            for name in ("cpu", "redis_cpu", "trips")
        }
        figures["bare"] = statistics.median(bare for _, bare in runs)
        figures["ratio"] = statistics.median(run["cpu"] / bare for run, bare in runs)
        return figures

    def worker_mb(self):
        return max(map(resident_mb, children(self.server.process.pid)))

    def size_of(self, *names):
        return sum(self.client.memory_usage(f"kb:{{main}}:{n}", samples=0) or 0 for n in names)


def say(turns):
    """A script for `drive`: each player sends their command, as a dialog button would."""
    for player, command in turns:
        reply = yield player.request(command, heard=int(player.service.now))
        if "\nseen " in reply:
            player.seen = reply.split("\nseen ")[1].split("\n")[0]


def report(name, figure):
    print(f"{name:<46}{figure}", flush=True)


def report_cost(cost):
    report("  CPU per attack, gunicorn and Redis", f"{cost['cpu'] * 1e6:.0f} µs")
    report("    of which Redis", f"{cost['redis_cpu'] * 1e6:.0f} µs")
    report("  CPU per request, bare Flask route", f"{cost['bare'] * 1e6:.0f} µs")
    report("  ratio (target: at most 3)", f"{cost['ratio']:.2f}")
    report("  Redis round trips (target: at most 3)", f"{cost['trips']:.2f}")


def report_latency(name, latencies):
    cuts = statistics.quantiles(latencies, n=100)
    report(name, f"p50 {cuts[49] * 1000:.1f} ms, p99 {cuts[98] * 1000:.1f} ms")


def measure(bench, characters, rounds):
    bench.grow_to(1000)
    bench.attacks()
    bench.bare_cpu()
    # A pause in the client would be charged to the service.
    gc.freeze()
    print("With 1,000 characters")
    report_cost(small := bench.cost(rounds))
    print("Latency (target: p99 under 50 ms at 300 a second)")
    for rate in RATES:
        report_latency(f"  at {rate} a second", bench.attacks(rate)["latencies"])
    bare_latencies = drive(bench.bare.port, bench.blows(), RATES[-1])
    report_latency(f"  bare route at {RATES[-1]} a second", bare_latencies)
    measure_rulebook(bench, rounds, report)
    measure_crowd(bench, report)
    measure_neighbours(bench, report)
    if characters <= 1000:
        return

    early_mb = bench.worker_mb()
    bench.grow_to(characters)
    entries = bench.client.hlen("kb:{main}:entries")
    print(f"With {characters:,} characters and {entries:,} log entries")
    report_cost(large := bench.cost(rounds))
    report("  cost against 1,000 (target: within 1.2)", f"{large['cpu'] / small['cpu']:.2f}")
    per_character = bench.size_of(*PER_CHARACTER) / characters
    report("  Redis per character (target: under 1 KB)", f"{per_character:.0f} bytes")
    report("  Redis for the log", f"{bench.size_of('entries', 'receipts', 'undo') / 1e6:.0f} MB")
    report(
        "  worker (target: under 80 MB, flat)",
        f"{early_mb:.1f} MB, then {bench.worker_mb():.1f} MB",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=100_000, help="1000 for a short run")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--no-sync", action="store_true", help="Redis keeps nothing on disk")
    options = parser.parse_args()
    model = (
        Path("/proc/cpuinfo").read_text().partition("model name")[2].split("\n")[0].strip("\t: ")
    )
    print(f"{len(os.sched_getaffinity(0))} cores, {model}; Python {sys.version.split()[0]}")
    bare_command = [sys.executable, "-m", "tests.bench.bare"]
    with (
        RedisServer(durable=not options.no_sync) as redis,
        Server(redis.url, workers=WORKERS) as server,
        Server(command=bare_command, workers=WORKERS, env={"PYTHONPATH": str(ROOT)}) as bare,
    ):
        measure(Bench(redis, server, bare), options.characters, options.rounds)
    backups.measure()


if __name__ == "__main__":
    main()
