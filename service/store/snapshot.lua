-- Reads a realm's documents in one step. ARGV: the hashes to read. Returns the revision, the realm,
-- the last log entry's number, the order of the archive, and then each hash.
local prefix = string.sub(KEYS[1], 1, -4)
local found = {
  redis.call('GET', KEYS[1]),
  redis.call('GET', prefix .. 'realm'),
  tonumber(redis.call('GET', prefix .. 'last-entry') or 0),
  redis.call('LRANGE', prefix .. 'archived', 0, -1),
}
for _, name in ipairs(ARGV) do
  found[#found + 1] = redis.call('HGETALL', prefix .. name)
end
return found
