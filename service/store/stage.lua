-- Adds to a key that a restore is building, which vanishes if the restore never finishes.
-- ARGV: the key's lifetime, a command, and its arguments.
redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
return redis.call('EXPIRE', KEYS[1], ARGV[1])
