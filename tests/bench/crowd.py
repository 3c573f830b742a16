"""What a crowd in one fight, a costly page or a staff job does to everyone else's clicks."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench.load import cpu_seconds, drive
from tests.support.crowd import at_once, mission

ATTACKERS = 39
VISITORS = 8
RATE = 100


def measure_crowd(bench, report):
    service = bench.service
    requests = [player.request("attack infantry") for player in mission(service, ATTACKERS)]
    bystander = bench.newcomer()

    def cpu():
        return cpu_seconds(bench.server.process.pid) + cpu_seconds(bench.redis.process.pid)

    before = cpu()
    with ThreadPoolExecutor(1) as pool:
        attacks = pool.submit(at_once, service, requests)
        time.sleep(0.1)
        started = time.perf_counter()
        bystander("roll")
        waited = time.perf_counter() - started
    refused = sum(reply.denied is not None for reply in attacks.result())
    print(f"{ATTACKERS} attacks at once in one mission")
    report("CPU (target: under 1 s)", f"{cpu() - before:.2f} s")
    report("refused (target: none)", refused)
    report("a bystander's click", f"{waited * 1000:.0f} ms")


def click_p99(bench, jobs=()):
    """Over four seconds of rolls, in which each job is done again and again."""
    players = [player for pair in bench.pairs * 2 for player in pair]
    scripts = [(request for request in [player.request("roll")]) for player in players]
    over = False

    def repeat(job):
        while not over:
            job()

    with ThreadPoolExecutor(VISITORS) as pool:
        running = [pool.submit(repeat, job) for job in jobs]
        try:
            latencies = drive(bench.server.port, scripts, RATE)
        finally:
            over = True
    for each in running:
        each.result()
    return statistics.quantiles(latencies, n=100)[98]


def measure_neighbours(bench, report):
    service = bench.service

    def visit(path):
        def job():
            assert service.send("GET", path)[0] == 200
            # A reader's pause.
            time.sleep(0.2)

        return [job] * VISITORS

    def staff(path):
        def job():
            assert service.admin("GET", path).status == 200

        return [job]

    service.ok("PATCH", "/rules/vos", {"chain_from_base": True})
    # A worker's first roll builds the dice grammar. Counted as idle, that would flatter the rest.
    click_p99(bench)
    idle = click_p99(bench)
    print(f"A click's p99, at {RATE} a second (target: within 5 times idle)")
    report("idle", f"{idle * 1000:.1f} ms")
    for name, jobs in {
        "8 visitors to a cold odds page": visit("/r/main/odds/vos"),
        "8 visitors to the dice page": visit("/r/main/dice"),
        "backups": staff("/backup"),
        "reading the log": staff("/log?limit=1000"),
    }.items():
        p99 = click_p99(bench, jobs)
        report(f"during {name}", f"{p99 * 1000:.1f} ms, {p99 / idle:.1f} times")
