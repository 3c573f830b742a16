"""Redis requires a script to be given every key that it uses."""

import pytest

from service.store.scripts import Script
from service.systems import SYSTEMS
from tests.staff.helpers import backup_of, open_scene, restore
from tests.support.dice import EndlessDice
from tests.support.service import Service

# Goes before each script, and stands in for its `redis`.
GUARD = b"""
local real, declared = redis, {}
for _, key in ipairs(KEYS) do declared[key] = true end
local function guarded(call)
  return function(command, key, ...)
    assert(declared[key], 'undeclared key ' .. tostring(key))
    return call(command, key, ...)
  end
end
local redis = {call = guarded(real.call), pcall = guarded(real.pcall)}
"""


@pytest.mark.parametrize("system", SYSTEMS)
def test_play_uses_only_declared_keys(real_redis, monkeypatch, system):
    def run(script, client, keys, args):
        return client.eval(GUARD + script._source, len(keys), *keys, *args)

    monkeypatch.setattr(Script, "__call__", run)
    monkeypatch.setattr("service.store.layout.LOG_ENTRIES", 3)
    monkeypatch.setattr("service.store.layout.ARCHIVED_FIGHTS", 0)
    service = Service(real_redis)
    service.dice.scripted = EndlessDice(0)
    bob = open_scene(service, system)["bob"]
    receipt = bob.do("roll", heard=int(service.now)).receipt
    assert service.send("GET", f"/r/main/receipts/{receipt}")[0] == 200
    (fight,) = service.ok("GET", "/fights")["fights"]
    service.ok("POST", f"/fights/{fight['id']}/end")
    assert service.ok("GET", "/log?who=bob.smith")["events"]
    assert service.send("GET", "/healthz")[0] == 200
    assert restore(service, backup_of(service)).status == 200
    service.ok("POST", "/backup/take-back")
