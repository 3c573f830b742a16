-- Adds plain spellings to the index of display names (KEYS[1]). ARGV holds pairs: an entry of the
-- index KEYS[2], and its plain spelling. An entry that has gone meanwhile was renamed or erased.
for at = 1, #ARGV, 2 do
  if redis.call('ZSCORE', KEYS[2], ARGV[at]) then redis.call('ZADD', KEYS[1], 0, ARGV[at + 1]) end
end
