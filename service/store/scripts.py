"""Running the Lua scripts that sit beside this file."""

import hashlib
from importlib import resources
from typing import Any

from redis.exceptions import NoScriptError

# redis.Redis, RedisCluster or fakeredis, returning bytes. They share no usable type.
Client = Any

# Each script is given all the keys that it uses. One that writes is also given this key of its
# realm, which never exists. While a cluster moves the realm, Redis then refuses to start the
# script. Otherwise it could start, empty a key, and be stopped halfway on using that key again.
NEVER_STORED = "never-stored"


class Script:
    def __init__(self, name: str) -> None:
        self._source = resources.files("service.store").joinpath(f"{name}.lua").read_bytes()
        self._sha = hashlib.sha1(self._source, usedforsecurity=False).hexdigest()

    def __call__(self, client: Client, keys: list[str], args: list[Any]) -> Any:
        try:
            return client.evalsha(self._sha, len(keys), *keys, *args)
        except NoScriptError:
            # EVAL also caches it, on just the node that holds these keys.
            return client.eval(self._source, len(keys), *keys, *args)
