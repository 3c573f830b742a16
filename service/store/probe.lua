-- Fails if Redis would refuse an action's writes, and leaves nothing behind, not even on disk.
-- ARGV[1] is only ballast: Redis counts a command's own size when it decides whether it is full.
if redis.set_repl then redis.set_repl(redis.REPL_NONE) end
redis.call('SET', KEYS[1], '')
redis.call('DEL', KEYS[1])
