-- Adds to a key that a restore is building, which vanishes if the restore never finishes.
-- KEYS: that key. ARGV: its lifetime, a command, and its arguments. Returns the command's reply.
local reply = redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
redis.call('EXPIRE', KEYS[1], ARGV[1])
return reply
