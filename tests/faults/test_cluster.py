"""Two services on one Redis Cluster. Every request of every fight goes to either, at random."""

import pytest

from tests.faults.arena import Arena
from tests.faults.cluster import Cluster
from tests.server.clients import admin, logged
from tests.server.inspection import metric
from tests.support.processes import Server

# Their hash slots are 3300, 7365 and 15495: one in each third of the range.
REALMS = ("b", "c", "a")


@pytest.fixture
def cluster():
    with Cluster() as running:
        yield running


@pytest.fixture
def services(cluster):
    env = {"KNUCKLEBONE_REDIS_CLUSTER": "on", "KNUCKLEBONE_ADMIN_TOKEN": "one-token-for-them-both"}
    with Server(cluster.url, env=env) as first, Server(cluster.url, env=env) as second:
        yield first, second


def test_fights_go_on_through_a_failover(cluster, services):
    for realm in REALMS:
        admin(services[0], "/v1/realms", "POST", {"name": realm})
    primaries = {realm: cluster.primary_of(realm) for realm in REALMS}
    assert len(set(primaries.values())) == 3

    with Arena(*services, duels=9, realms=REALMS) as arena:
        for realm, primary in primaries.items():
            assert primary.client().keys(f"kb:{{{realm}}}:characters:*")
        failing = primaries["b"]
        with arena.interval():
            # A failover may lose what the replica lacks. What it has must all survive.
            cluster.wait_for_replica(failing)
            failing.pause()
        arena.play_on(duels=[duel for duel in arena.duels if duel.realm != "b"])
        arena.until(lambda: arena.unavailable, "the outage to be felt")
        failing.kill()
    assert cluster.primary_of("b") is not failing
    for service in services:
        assert metric(service, "knucklebone_requests_total", route="hud") > 30

    # The one job that uses many keys at once.
    before = logged(services[0], "b")
    backup = admin(services[0], "/v1/realms/b/backup").json()
    admin(services[1], "/v1/realms/b/backup?replace=true", "PUT", backup)
    assert all(event in logged(services[0], "b") for event in before[-3:])
