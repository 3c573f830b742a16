-- Registers a new practice table, unless there are too many. ARGV: the time now, the table's expiry
-- time, its name, and the limit. Returns 0 on success, else the time when the next table expires.
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[1])
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[4]) then
  return tonumber(redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2])
end
redis.call('ZADD', KEYS[1], ARGV[2], ARGV[3])
redis.call('EXPIRE', KEYS[1], ARGV[2] - ARGV[1])
return 0
