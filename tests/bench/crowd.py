"""What a crowd in one fight costs, and does to a bystander's click."""

import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench.load import cpu_seconds
from tests.support.crowd import at_once, mission

ATTACKERS = 39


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
