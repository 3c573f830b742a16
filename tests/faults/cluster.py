"""A Redis Cluster on loopback: three primaries, each with a replica."""

import contextlib
import subprocess

from redis.crc import key_slot

from tests.support.processes import RedisServer, free_port, require, wait_until


class Cluster(contextlib.ExitStack):
    def __enter__(self):
        with contextlib.ExitStack() as starting:
            self.nodes = [starting.enter_context(self._node()) for _ in range(6)]
            addresses = [f"127.0.0.1:{node.port}" for node in self.nodes]
            create = ["--cluster", "create", *addresses, "--cluster-replicas", "1", "--cluster-yes"]
            subprocess.run(
                [require("redis-cli"), *create], check=True, capture_output=True, timeout=60
            )
            wait_until(self.settled, "the cluster to form")
            self.push(starting.pop_all())
        self.url = ",".join(node.url for node in self.nodes)
        return self

    def _node(self):
        options = {
            "cluster-enabled": "yes",
            "cluster-port": free_port(),
            "cluster-node-timeout": 2000,
            "cluster-require-full-coverage": "no",
            "repl-diskless-sync-delay": 0,
        }
        return RedisServer(*(word for name, v in options.items() for word in (f"--{name}", v)))

    def settled(self):
        """Whether every node knows every replica, and every replica has caught up."""
        for node in self.nodes:
            client = node.client()
            if client.info("replication").get("master_link_status", "up") != "up":
                return False
            if b"cluster_state:ok" not in client.execute_command("CLUSTER", "INFO"):
                return False
            if client.execute_command("CLUSTER", "NODES").count(b"slave") != 3:
                return False
        return True

    def primary_of(self, realm):
        slot = key_slot(realm.encode())
        living = next(node for node in self.nodes if node.process)
        ranges = living.client().execute_command("CLUSTER", "SLOTS")
        (port,) = (primary[1] for first, last, primary, *_ in ranges if first <= slot <= last)
        return next(node for node in self.nodes if node.port == port)

    def wait_for_replica(self, primary):
        client = primary.client()
        written = client.info("replication")["master_repl_offset"]
        wait_until(lambda: client.info("replication")["slave0"]["offset"] >= written, "the replica")
