"""The client for Redis Cluster."""

import threading
from typing import Any, cast

import redis
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode, RedisCluster
from redis.commands.core import Script
from redis.exceptions import RedisClusterException
from redis.retry import Retry

from service.server.clients import connection_options
from service.server.deadline import HUD_SECONDS, time_left


class _Cluster(RedisCluster):
    def execute_command(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().execute_command(*args, **kwargs)  # type: ignore[no-untyped-call]
        except RedisClusterException as error:
            # This one is not a RedisError, which is what callers take for an outage.
            raise redis.ConnectionError(str(error)) from error


class _LazyCluster:
    """Finds the cluster at first use, so that a worker can start while it is down."""

    def __init__(self, urls: list[str]) -> None:
        self._nodes = [connection_options(url) for url in urls]
        self._cluster: _Cluster | None = None
        self._finding = threading.Lock()

    def register_script(self, script: str) -> Script:
        return Script(cast(redis.Redis, self), script)

    def get_encoder(self) -> Any:
        return redis.ConnectionPool().get_encoder()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cluster or self._find(), name)

    def _find(self) -> _Cluster:
        if not self._finding.acquire(timeout=time_left(HUD_SECONDS)):
            raise redis.TimeoutError("Still looking for the cluster")
        try:
            shared = {k: v for k, v in self._nodes[0].items() if k not in ("host", "port", "db")}
            self._cluster = self._cluster or _Cluster(
                startup_nodes=[ClusterNode(n["host"], n.get("port", 6379)) for n in self._nodes],
                # One lost shard should stop only its own realms.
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
