"""`make bench`: real signed fights over HTTP, against gunicorn and a Redis that syncs each write.

Linux only, since it reads /proc. It prints the figures of docs/performance.md.
"""

import argparse
import gc
import os
import sys
import time
from pathlib import Path
from statistics import median, quantiles

from tests.bench import backups, stalls
from tests.bench.crowd import measure_crowd
from tests.bench.duels import Bench
from tests.bench.load import children, resident_mb, shared_out_mb
from tests.support.processes import ROOT, RedisServer, Server

WORKERS = 2
RATE = 300
SMALL_REALM = 1000
PER_CHARACTER = ("avatars", "characters:rptools", "usernames", "names", "heads")


def report(name, figure):
    print(f"  {name:<52}{figure}", flush=True)


def cpu(costs):
    return f"{median(cost.cpu for cost in costs) * 1000:.2f} ms"


def in_bare_requests(attacks, bare):
    return median(cost.cpu / each for cost, each in zip(attacks, bare, strict=True))


def measure_cost(bench, own, rounds):
    """Each round has every kind of load, so that drift in the machine's speed hits them all."""
    runs = [
        (
            bench.bare_requests()[0],
            bench.attacks(),
            own.attacks(),
            bench.posts_by_menu(),
            bench.posts_by_panel(),
        )
        for _ in range(rounds)
    ]
    bare, attacks, own_attacks, by_menu, by_panel = zip(*runs, strict=True)
    ratio = in_bare_requests(attacks, bare)
    dearer = median(a.cpu / b.cpu for a, b in zip(own_attacks, attacks, strict=True))
    print("CPU, of the service and Redis together")
    for name, posts in (("a post by the menu", by_menu), ("a post by the panel", by_panel)):
        report(name, f"{cpu(posts)}, in {posts[0].requests:g} requests")
    trips, own_trips = (median(cost.trips for cost in each) for each in (attacks, own_attacks))
    report("an attack alone", f"{cpu(attacks)}, in {trips:.2f} Redis round trips")
    report("  Redis's share", f"{median(cost.redis_cpu / cost.cpu for cost in attacks):.0%}")
    report("  in bare Flask requests (target: at most 2.6)", f"{ratio:.2f}")
    report("  under a rulebook (target: at most 1.3 times)", f"{dearer:.2f} times")
    report("  round trips under a rulebook", f"{own_trips:.2f}")
    return ratio


def measure_latency(bench):
    print(f"Time to answer, at {RATE} a second")
    for name, latencies in {
        "attacks (target: p99 under 50 ms)": [
            each for _ in range(2) for each in bench.attacks(RATE).latencies
        ],
        "the bare route": bench.bare_requests(RATE)[1],
    }.items():
        cuts = quantiles(latencies, n=100)
        report(name, f"p50 {cuts[49] * 1000:.1f} ms, p99 {cuts[98] * 1000:.1f} ms")


def worker_mb(bench):
    return max(map(resident_mb, children(bench.server.process.pid)))


def total_mb(bench):
    return sum(shared_out_mb(each.process.pid) for each in (bench.server, bench.redis))


def measure_memory(bench):
    print(f"Memory after play alone, with {bench.characters:,} characters")
    report("the service and Redis", f"{total_mb(bench):.0f} MB")
    report("one worker (target: under 80 MB)", f"{worker_mb(bench):.0f} MB")


def measure_large_realm(bench, characters, rounds, small_ratio):
    def size_of(*names):
        return sum(bench.client.memory_usage(f"kb:{{main}}:{n}", samples=0) or 0 for n in names)

    before = worker_mb(bench)
    bench.grow_to(characters)
    entries = bench.client.hlen("kb:{main}:entries")
    print(f"With {characters:,} characters and {entries:,} log entries")
    report("the service and Redis", f"{total_mb(bench):.0f} MB")
    report(
        "one worker, before and after (target: flat)", f"{before:.0f}, {worker_mb(bench):.0f} MB"
    )
    per_character = size_of(*PER_CHARACTER) / characters
    report("Redis, per character (target: under 1 KB)", f"{per_character:.0f} bytes")
    report("Redis, for the log", f"{size_of('entries', 'receipts', 'undo') / 1e6:.0f} MB")
    runs = [(bench.attacks(), bench.bare_requests()[0]) for _ in range(rounds)]
    dearer = in_bare_requests(*zip(*runs, strict=True)) / small_ratio
    report("an attack's CPU (target: at most 1.2 times)", f"{dearer:.2f} times")


def measure(bench, characters, rounds):
    own = bench.under_rulebook()
    bench.grow_to(SMALL_REALM)
    # Warm each process up.
    own.attacks()
    bench.attacks()
    bench.bare_requests()
    # A pause in the client would be charged to the service.
    gc.freeze()
    ratio = measure_cost(bench, own, rounds)
    measure_latency(bench)
    measure_memory(bench)
    measure_crowd(bench, report)
    if characters > SMALL_REALM:
        measure_large_realm(bench, characters, min(rounds, 3), ratio)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=100_000, help="1000 for a short run")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--no-sync", action="store_true", help="Redis keeps nothing on disk")
    parser.add_argument("--stalls", nargs="*", metavar="WORD", help="only clicks during other work")
    options = parser.parse_args()
    if options.stalls is not None:
        stalls.measure(report, options.stalls)
        return
    began = time.monotonic()
    model = (
        Path("/proc/cpuinfo").read_text().partition("model name")[2].split("\n")[0].strip("\t: ")
    )
    bare_command = [sys.executable, "-m", "tests.bench.bare"]
    with (
        RedisServer(durable=not options.no_sync) as redis,
        Server(redis.url, workers=WORKERS) as server,
        Server(command=bare_command, workers=WORKERS, env={"PYTHONPATH": str(ROOT)}) as bare,
    ):
        bench = Bench(redis, server, bare)
        versions = f"Python {sys.version.split()[0]}, Redis {bench.client.info()['redis_version']}"
        print(f"{len(os.sched_getaffinity(0))} cores, {model}; {versions}")
        measure(bench, options.characters, options.rounds)
    stalls.measure(report)
    backups.measure()
    print(f"That took {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
