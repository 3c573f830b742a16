-- Reads a realm's documents in one step, and returns what each key holds.
-- KEYS: a watch's two keys, the revision, the realm, the last log entry's number, the order of the
-- archive, and then the hashes to read.
-- Each hash gives its size, and a list of its fields and values.
-- ARGV: a watch's token, or ''. With a token, each hash gives only the fields that have changed
-- during that watch, with '' for a deleted one, and nil is returned if the watch has not held.
local watchers, notes, token = KEYS[1], KEYS[2], ARGV[1]

local changed = {}
if token ~= '' then
  if redis.call('EXISTS', watchers) == 0 or not redis.call('HGET', notes, token) then return nil end
  for at = 7, #KEYS do changed[KEYS[at]] = {} end
  for _, note in ipairs(redis.call('HKEYS', notes)) do
    local key, field = string.match(note, '^(%S+) (.*)$')
    local flat = key and changed[key]
    if flat then
      flat[#flat + 1] = field
      flat[#flat + 1] = redis.call('HGET', key, field) or ''
    end
  end
end

local found = {
  redis.call('GET', KEYS[3]),
  redis.call('GET', KEYS[4]),
  tonumber(redis.call('GET', KEYS[5]) or 0),
  redis.call('LRANGE', KEYS[6], 0, -1),
}
for at = 7, #KEYS do
  local key = KEYS[at]
  found[#found + 1] = {redis.call('HLEN', key), changed[key] or redis.call('HGETALL', key)}
end
return found
