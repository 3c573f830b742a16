import os

import fakeredis
import pytest
from hypothesis import HealthCheck, settings

from tests.support.processes import RedisServer
from tests.support.service import Service

pytest_plugins = ["tests.region.fixtures", "tests.support.seeding", "tests.support.speed"]

# Seeded, so that a failure here is a failure everywhere. FUZZ=2000 searches harder, at random.
settings.register_profile(
    "knucklebone",
    derandomize="FUZZ" not in os.environ,
    max_examples=int(os.environ.get("FUZZ", "60")),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("knucklebone")


@pytest.fixture(scope="session")
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture
def real_redis(redis_server):
    with redis_server.client() as client:
        client.flushall()
        yield client


@pytest.fixture
def service():
    return Service(fakeredis.FakeRedis(server=fakeredis.FakeServer()))


@pytest.fixture(params=["fakeredis", "redis"])
def stored(request):
    """The service on each kind of store in turn."""
    if request.param == "fakeredis":
        return request.getfixturevalue("service")
    return Service(request.getfixturevalue("real_redis"))
