"""The client for Redis Cluster, made so that one lost node stops only its own realms."""

import threading
import time
from typing import Any, ClassVar, cast

import redis
from redis.backoff import NoBackoff
from redis.cluster import PRIMARY, ClusterNode, RedisCluster
from redis.exceptions import RedisClusterException
from redis.retry import Retry

from service.server.clients import CONNECT_SECONDS, KeepsDeadline, connection_options
from service.server.deadline import HUD_SECONDS, time_left


class _Node(KeepsDeadline, redis.Connection):
    # Nodes that timed out, and when to try each again. Until then their requests fail at once,
    # or every thread would soon be stuck waiting for the same node.
    _hung: ClassVar[dict[tuple[str, int], float]] = {}

    def connect_check_health(self, *args: Any, **kwargs: Any) -> None:
        if self._sock:
            return
        node = (self.host, self.port)
        retry_at = time.monotonic() + time_left(CONNECT_SECONDS) + 1
        if time.monotonic() < self._hung.get(node, 0):
            raise redis.ConnectionError("This cluster node has stopped answering")
        if node in self._hung:
            self._hung[node] = retry_at
        try:
            super().connect_check_health(*args, **kwargs)
        except redis.TimeoutError:
            self._hung[node] = retry_at
            raise
        self._hung.pop(node, None)

    def send_command(self, *args: Any, **kwargs: Any) -> None:
        usual = self.longest_wait
        if args[0] == "CLUSTER SLOTS":
            # Other threads are blocked until the map of the cluster arrives, so keep the wait
            # short even if this thread's request has plenty of time.
            self.longest_wait = CONNECT_SECONDS
        try:
            super().send_command(*args, **kwargs)  # type: ignore[no-untyped-call]
        finally:
            self.longest_wait = usual


class _TlsNode(_Node, redis.SSLConnection):
    pass


class _Cluster(RedisCluster):
    def get_node(self, host: Any = None, port: Any = None, node_name: Any = None) -> Any:
        known = super().get_node(host, port, node_name)  # type: ignore[no-untyped-call]
        # A node that is taking its first slot is on no map yet, but requests are sent on to it.
        return known or (ClusterNode(host, port, PRIMARY) if host and port else None)

    def execute_command(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().execute_command(*args, **kwargs)  # type: ignore[no-untyped-call]
        except RedisClusterException as error:
            # Callers detect an outage by catching RedisError, and this exception is not one.
            raise redis.ConnectionError(str(error)) from error


class _LazyCluster:
    """Finds the cluster at first use, so that a worker can start while it is down."""

    def __init__(self, urls: list[str]) -> None:
        self._nodes = [connection_options(url) for url in urls]
        self._cluster: _Cluster | None = None
        self._finding = threading.Lock()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cluster or self._find(), name)

    def _find(self) -> _Cluster:
        shared = {k: v for k, v in self._nodes[0].items() if k not in ("host", "port", "db")}
        uses_tls = issubclass(shared["connection_class"], redis.SSLConnection)
        shared["connection_class"] = _TlsNode if uses_tls else _Node
        if not self._finding.acquire(timeout=time_left(HUD_SECONDS)):
            raise redis.TimeoutError("Still looking for the cluster")
        try:
            self._cluster = self._cluster or _Cluster(
                startup_nodes=[ClusterNode(n["host"], n.get("port", 6379)) for n in self._nodes],
                require_full_coverage=False,
                retry=Retry(NoBackoff(), 0),
                **shared,
            )
            return self._cluster
        except RedisClusterException as error:
            raise redis.ConnectionError(str(error)) from error
        finally:
            self._finding.release()


def connect_cluster(urls: list[str]) -> redis.Redis:
    """A client for the cluster that these nodes belong to. Nothing is sent until it is used."""
    return cast(redis.Redis, _LazyCluster(urls))
