"""The embedded store's file, and what happens to a folder when the store changes."""

import signal

import pytest
import redis

from service.server import snapshot
from service.server.embedded import EmbeddedStore
from service.server.folder import DataFolder
from service.server.private_redis import PrivateRedis, take_over
from service.settings import StartupError
from tests.server.clients import logged, player_key, roll
from tests.server.inspection import files_in, refusal, workers
from tests.support.processes import RedisServer, Server, require, wait_until

BINARY = bytes(range(256))


@pytest.fixture
def folder(tmp_path):
    # Spaces and accents, and too long for a Unix socket.
    made = DataFolder(tmp_path / ("données de jeu " * 6))
    made.run.mkdir(parents=True)
    return made


def save_one_of_each(folder):
    store = EmbeddedStore(folder)
    store.client.set("string", BINARY)
    store.client.set("expiring", "x", ex=600)
    store.client.set("expired", "x", px=1)
    store.client.hset("hash", mapping={BINARY: "1", "b": ""})
    store.client.rpush("list", *range(20_000))
    store.client.expire("list", 900)
    store.client.sadd("set", "a", "b")
    store.client.eval("redis.call('zadd', KEYS[1], '0.1', 'a', '-inf', 'b')", 1, "sorted")
    store.close()


def assert_one_of_each(client):
    assert client.get("string") == BINARY
    assert client.ttl("string") == -1
    assert 500 < client.ttl("expiring") <= 600
    assert not client.exists("expired")
    assert client.hgetall("hash") == {BINARY: b"1", b"b": b""}
    assert client.lrange("list", 0, -1) == [b"%d" % n for n in range(20_000)]
    assert 800 < client.ttl("list") <= 900
    assert client.smembers("set") == {b"a", b"b"}
    assert client.zrange("sorted", 0, -1, withscores=True) == [(b"b", float("-inf")), (b"a", 0.1)]


def test_the_embedded_store_keeps_every_type_and_expiry(folder):
    save_one_of_each(folder)
    store = EmbeddedStore(folder)
    assert_one_of_each(store.client)
    store.close()


def test_redis_takes_over_every_type_even_after_an_interrupted_attempt(folder):
    program = require("redis-server")
    save_one_of_each(folder)
    with PrivateRedis(program, folder, folder.path / "redis.new") as half_done:
        redis.Redis.from_url(half_done.url).rpush("list", "left over")
    assert take_over(program, folder)
    assert not take_over(program, folder)
    with PrivateRedis(program, folder, folder.redis) as server:
        client = redis.Redis.from_url(server.url)
        assert_one_of_each(client)
        assert client.config_get("appendfsync") == {"appendfsync": "always"}
        assert client.config_get("port") == {"port": "0"}


def test_redis_that_cannot_read_its_files_is_quoted(folder):
    (folder.redis / "appendonlydir").mkdir(parents=True)
    (folder.redis / "appendonlydir/appendonly.aof.manifest").write_text("rubbish\n")
    server = PrivateRedis(require("redis-server"), folder, folder.redis)
    with pytest.raises(StartupError, match=r"(?s)did not start.*manifest"), server:
        pass


def test_a_damaged_file_is_refused_and_left_alone(folder):
    save_one_of_each(folder)
    damaged = folder.snapshot.read_bytes()[:-5]
    folder.snapshot.write_bytes(damaged)
    with pytest.raises(StartupError, match="damaged"):
        snapshot.read(folder.snapshot)
    assert folder.snapshot.read_bytes() == damaged


def test_the_embedded_store_refuses_work_while_it_cannot_save(folder):
    store = EmbeddedStore(folder)
    obstacle = folder.path / "embedded.msgpack.new"
    obstacle.mkdir()
    store.client.set("kept", "1")
    store.save()
    with pytest.raises(redis.ConnectionError):
        store.client.set("refused", "1")
    obstacle.rmdir()
    wait_until(store.client.ping, "the next save")
    store.close()
    assert [entry.key for entry in snapshot.read(folder.snapshot)] == [b"kept"]


def test_embedded_games_outlast_a_reload_a_stop_and_a_crash():
    with Server(embedded=True) as server:
        token, before = server.token, workers(server)
        roll(server)
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: not workers(server) & before, "the reload")
        roll(server)
        server.stop(signal.SIGINT)
        server.start()
        roll(server)
        receipt = logged(server)[-1]["receipt"].encode()
        wait_until(lambda: receipt in (server.data / "embedded.msgpack").read_bytes(), "a save")
        server.restart()
        assert len(logged(server)) == 3
        assert server.token == token


def test_a_folder_never_looks_empty_because_the_store_changed(tmp_path):
    require("redis-server")
    with Server(data=tmp_path, embedded=True) as embedded:
        key = player_key(embedded)
        roll(embedded)
    with Server(data=tmp_path) as private:
        assert "taken over" in private.output
        assert player_key(private) == key
        roll(private)
        private.restart()
        assert len(logged(private)) == 2
    before = files_in(tmp_path)
    assert "were saved by Redis" in refusal(embedded)
    with RedisServer() as other, Server(other.url, data=tmp_path) as external:
        assert "not used while REDIS_URL is set" in external.output
        assert "appendonly" in external.output
    assert files_in(tmp_path) == before
