"""Many players who act in one fight at the same moment."""

import threading
from concurrent.futures import ThreadPoolExecutor


def mission(service, size, name="Crowd"):
    """A Long March mission's soldiers, whose phase it is, with infantry enough for all to shoot."""
    gm, *crowd = (service.player(f"Soldier{n} {name}", "march") for n in range(size + 1))
    for player in (gm, *crowd):
        player.near = []
    service.ok("PUT", f"/gms/{gm.key}")
    service.ok("PATCH", "/rules/common", {"max_fighters": 40})
    gm.do(f"mission open {name}")
    for player in crowd:
        player.do(f"join {gm.key}")
    gm.do("spawn 500 infantry")
    gm.do("begin")
    return crowd


def at_once(service, requests):
    """The replies, to requests that are each sent just once."""
    gate = threading.Barrier(len(requests))

    def send(request):
        gate.wait()
        return service.post("/v1/hud", *request)

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(send, requests))
