-- Begins or ends a watch. See watching.py.
-- KEYS: the count of watchers, the notes, NEVER_STORED, and then the hashes to watch.
-- ARGV: the watcher's token, and the most seconds that a watch lasts, or 0 to end this one.
local watchers, notes = KEYS[1], KEYS[2]
local token, seconds = ARGV[1], tonumber(ARGV[2])

if seconds == 0 then
  if redis.call('HDEL', notes, token) == 1 and redis.call('DECR', watchers) <= 0 then
    redis.call('UNLINK', watchers, notes)
  end
  return
end

-- Later watchers share the first one's notes and its time limit, so the notes cannot grow for ever.
local is_first = redis.call('INCR', watchers) == 1
if is_first then redis.call('UNLINK', notes) end
redis.call('HSET', notes, token, '')
for at = 4, #KEYS do redis.call('HSET', notes, KEYS[at], '') end
if is_first then redis.call('EXPIRE', watchers, seconds) end
redis.call('EXPIRE', notes, seconds)
