-- Reads a realm's documents in one step, and returns what each key holds.
-- KEYS: the revision, the realm, the last log entry's number, the order of the archive, and then
-- the hashes to read.
local found = {
  redis.call('GET', KEYS[1]),
  redis.call('GET', KEYS[2]),
  tonumber(redis.call('GET', KEYS[3]) or 0),
  redis.call('LRANGE', KEYS[4], 0, -1),
}
for at = 5, #KEYS do
  found[at] = redis.call('HGETALL', KEYS[at])
end
return found
