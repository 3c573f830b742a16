"""A cluster moves a realm to another node, a key at a time, while it is being played."""

import pytest
from redis.crc import key_slot

from service.server.cluster import connect_cluster
from service.store import backup
from tests.staff.helpers import backup_of, restore
from tests.support.processes import RedisServer, free_port, wait_until
from tests.support.service import Service

SLOT = key_slot(b"main")


@pytest.fixture
def nodes(monkeypatch):
    """The first has every slot. The client gives up at once where it would wait for the move."""
    monkeypatch.setattr("service.server.cluster._Cluster.RedisClusterRequestTTL", 3)
    buses = free_port(), free_port()
    first, second = (RedisServer("--cluster-enabled", "yes", "--cluster-port", b) for b in buses)
    with first, second:
        first.client().execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        first.client().execute_command("CLUSTER", "MEET", "127.0.0.1", second.port, buses[1])
        for node in (first, second):
            wait_until(lambda node=node: b"state:ok" in cluster(node, "INFO"), "the cluster")
        yield first, second


def cluster(node, *words):
    with node.client() as client:
        return client.execute_command("CLUSTER", *words)


def test_each_action_happens_whole_or_not_at_all_during_a_reshard(nodes):
    source, target = nodes
    service = Service(connect_cluster([source.url]))
    bob, susan = service.player("Bob Smith"), service.player("Susan Resident")
    for player in (bob, susan):
        player.do("level 100")
    carl = service.player("Carl Jones")
    bob.do("challenge susan")
    susan.do("accept")
    attack = bob.request("attack")

    def stored():
        found = {}
        for node in nodes:
            with node.client() as client:
                for key in cluster(node, "GETKEYSINSLOT", SLOT, 1000):
                    asking = client.pipeline(transaction=False).execute_command("ASKING")
                    found[key] = asking.dump(key).execute()[1]
        return found

    def try_to_play():
        assert service.post("/v1/hud", *attack).denied == "unavailable"
        path = f"/characters/{carl.key}/rptools"
        assert service.admin("PATCH", path, {"level": 50}).status == 503

    cluster(target, "SETSLOT", SLOT, "IMPORTING", cluster(source, "MYID"))
    cluster(source, "SETSLOT", SLOT, "MIGRATING", cluster(target, "MYID"))
    before = stored()
    keys = sorted(before)
    for batch in (keys[:1], keys[1 : len(keys) // 2], keys[len(keys) // 2 :], []):
        try_to_play()
        assert stored() == before
        if batch:
            source.client().migrate("127.0.0.1", target.port, batch, 0, 5000)
            before |= {key: value for key, value in stored().items() if key in batch}
    for node in (target, source):
        cluster(node, "SETSLOT", SLOT, "NODE", cluster(target, "MYID"))

    # The HUD sends the same request until it is answered.
    said = {service.post("/v1/hud", *attack).said for _ in range(2)}
    (event,) = service.events("attack")
    assert [event["receipt"] in line for line in said] == [True]
    assert service.sheet(susan)["hp"] == 4 - event["hit"]
    assert susan.do("sync").told == "Your turn."
    assert service.edit(carl, level=50)["level"] == 50


def test_a_restore_that_a_reshard_overtakes_changes_nothing_and_can_be_sent_again(
    nodes, monkeypatch
):
    source, target = nodes
    service = Service(connect_cluster([source.url]))
    bob = service.player("Bob Smith")
    service.edit(bob, level=20)
    saved = backup_of(service)
    service.edit(bob, level=50)
    switch = backup._SWITCH

    def switch_once_the_move_has_begun(*arguments):
        cluster(target, "SETSLOT", SLOT, "IMPORTING", cluster(source, "MYID"))
        cluster(source, "SETSLOT", SLOT, "MIGRATING", cluster(target, "MYID"))
        return switch(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(backup, "_SWITCH", switch_once_the_move_has_begun)
        assert restore(service, saved).status == 503
    keys = cluster(source, "GETKEYSINSLOT", SLOT, 1000)
    assert not [key for key in keys if b"replaced:" in key]
    source.client().migrate("127.0.0.1", target.port, keys, 0, 5000)
    for node in (target, source):
        cluster(node, "SETSLOT", SLOT, "NODE", cluster(target, "MYID"))

    assert service.sheet(bob)["level"] == 50
    assert restore(service, saved).status == 200
    assert service.sheet(bob)["level"] == 20
    service.ok("POST", "/backup/take-back")
    assert service.sheet(bob)["level"] == 50
