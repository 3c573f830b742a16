"""What an attack costs under a rulebook, against the same game built in."""

import copy
import statistics

# RP Tools at nine hearts, so that both play the same fights.
RULEBOOK = """format = 1
title = "Hearts"
[pools.hp]
max = 9
[actions.attack]
roll = "2d6"
against = "2d6"
outcomes = [
  { when = "roll = against", do = "roll again" },
  { when = "roll > against", do = "target loses 1 hp" },
]
"""


def measure_rulebook(bench, rounds, report):
    """Rounds of the two alternate, so that noise hits both."""
    bench.service.ok("PUT", "/rulebooks/hearts", RULEBOOK)
    own = copy.copy(bench)
    own.pairs = [tuple(map(copy.copy, pair)) for pair in bench.pairs]
    for pair in own.pairs:
        for player in pair:
            player.system, player.seen = "hearts", None
    own.greet()
    own.attacks()
    runs = [(own.attacks(), bench.attacks()) for _ in range(rounds)]
    cpu, trips = (statistics.median(run[name] for run, _ in runs) for name in ("cpu", "trips"))
    ratio = statistics.median(run["cpu"] / built_in["cpu"] for run, built_in in runs)
    print("Under a rulebook")
    report("  CPU per attack, gunicorn and Redis", f"{cpu * 1e6:.0f} µs")
    report("  against built in (target: at most 1.3)", f"{ratio:.2f}")
    report("  Redis round trips", f"{trips:.2f}")
