"""Choosing between an external Redis, a private Redis and the embedded store.

If the choice differs from the last start's, saved games are moved over or the host is told where
they are, so that they never seem to have vanished.
"""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

import redis

from service.server import snapshot
from service.server.clients import connect
from service.server.cluster import connect_cluster
from service.server.folder import DataFolder
from service.server.private_redis import PrivateRedis, find_redis, take_over
from service.server.redis_output import LOST_ITS_END
from service.settings import Settings, StartupError

INSTALL_REDIS = (
    "brew install redis" if sys.platform == "darwin" else "sudo apt install redis-server"
)


@dataclass
class ChosenStore:
    """Where this run keeps its data: how to connect, and what to tell the host at start-up."""

    description: str
    # Called in each worker, with a stack that is closed when the worker ends.
    open: Callable[[ExitStack], redis.Redis]
    notes: list[str] = field(default_factory=list)
    single_worker: bool = False
    # As REDIS_URL would give it. Empty for the embedded store, which no other process can reach.
    url: str = field(default="", repr=False)
    # The master calls this about once a second.
    tend: Callable[[], None] = lambda: None


def choose_store(settings: Settings, folder: DataFolder, cleanup: ExitStack) -> ChosenStore:
    if settings.redis_url:
        return _external(settings.redis_urls, settings.redis_cluster, folder)
    program = find_redis()
    store = _private(program, folder, cleanup) if program else _embedded(folder)
    if folder.external_marker.exists():
        store.notes.append(
            "This folder has been used with REDIS_URL, which is not set now. Those games are"
            f" still in that Redis. To end this note, delete {folder.external_marker}."
        )
    return store


def _private(program: str, folder: DataFolder, cleanup: ExitStack) -> ChosenStore:
    taken_over = take_over(program, folder)
    server = cleanup.enter_context(PrivateRedis(program, folder, folder.redis))
    notes = ["Redis has taken over all that the embedded store saved."] if taken_over else []
    if server.output.was_cut_short:
        notes.append(LOST_ITS_END)
    return ChosenStore(
        f"private Redis ({program}), saved in {folder.redis}",
        lambda _: connect(server.url),
        notes,
        url=server.url,
        tend=server.tend,
    )


def _embedded(folder: DataFolder) -> ChosenStore:
    if folder.written_by_redis():
        raise StartupError(
            f"The games in {folder.path} were saved by Redis, and there is no redis-server or"
            " valkey-server on PATH to read them. Nothing has been changed. Install it"
            f" ({INSTALL_REDIS}), or start afresh in another folder with --data."
        )
    # A damaged file should stop start-up here, with its message, and not in the worker.
    snapshot.read(folder.snapshot)
    return ChosenStore(
        f"embedded, saved in {folder.snapshot}",
        partial(_open_embedded, folder),
        [
            "The embedded store is for trying things out: it runs one worker, and a crash can lose"
            " the last second or two. For real play install Redis, which takes over these games"
            f" at the next start: {INSTALL_REDIS}"
        ],
        single_worker=True,
    )


def _open_embedded(folder: DataFolder, cleanup: ExitStack) -> redis.Redis:
    # Imported late, to keep fakeredis out of the memory of workers that use a real Redis.
    from service.server.embedded import EmbeddedStore

    store = EmbeddedStore(folder)
    cleanup.callback(store.close)
    return store.client


def _external(urls: list[str], cluster: bool, folder: DataFolder) -> ChosenStore:
    notes = _inspect(urls[0], cluster)
    if folder.written_by_redis() or folder.snapshot.exists():
        notes.append(
            f"The games saved in {folder.path} are not used while REDIS_URL is set. They are"
            " untouched. To move them, start without REDIS_URL and download a backup from the"
            " console, then restore it here."
        )
    else:
        folder.external_marker.touch()
    places = ", ".join(_without_password(url) for url in urls)
    url = ",".join(urls)
    if cluster:
        place = f"Redis Cluster at {places}"
        return ChosenStore(place, lambda _: connect_cluster(urls), notes, url=url)
    return ChosenStore(f"Redis at {places}", lambda _: connect(urls[0]), notes, url=url)


def _without_password(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _inspect(url: str, cluster: bool) -> list[str]:
    """Return warnings about this Redis, and raise on wrong settings. Being down is a warning."""
    try:
        with connect(url) as client:
            client.ping()
            try:
                info = client.info()
            except redis.ResponseError:
                return [
                    "This Redis does not allow INFO, so its settings were not checked. It needs"
                    " appendonly yes and maxmemory-policy noeviction."
                ]
    except redis.AuthenticationError:
        raise StartupError("Redis refused the user name or password in REDIS_URL.") from None
    except TypeError:
        raise StartupError("REDIS_URL has an option after its ? that is not known.") from None
    except redis.exceptions.NoPermissionError:
        return []
    except redis.ResponseError as error:
        raise StartupError(f"The Redis at REDIS_URL refused the connection: {error}.") from None
    except redis.RedisError:
        return [f"{_without_password(url)} does not answer. Check REDIS_URL, and that it is up."]
    if bool(info.get("cluster_enabled")) != cluster:
        fact, value = ("is not", "off") if cluster else ("is", "on")
        raise StartupError(
            f"The Redis at REDIS_URL {fact} part of a cluster."
            f" Set KNUCKLEBONE_REDIS_CLUSTER={value}."
        )
    notes = []
    if info.get("maxmemory") and info.get("maxmemory_policy") != "noeviction":
        notes.append("This Redis deletes data when full. Set its maxmemory-policy to noeviction.")
    if not info.get("aof_enabled", True):
        notes.append("This Redis can lose games in a crash. Set its appendonly to yes.")
    return notes
