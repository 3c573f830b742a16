-- Puts staged keys in place of a realm's own. Returns 1, or 0 with nothing changed.
-- ARGV: the revision that was read, the new one, the realm's document, the staged keys' prefix, the
-- last log entry's number, '1' if characters may be replaced, then a name, a command that gives its
-- size, and the size that was staged, for each key.
local prefix = string.sub(KEYS[1], 1, -4)
local realm, staged = ARGV[3], prefix .. ARGV[4]
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
for at = 7, #ARGV, 3 do
  local name = ARGV[at]
  if redis.call(ARGV[at + 1], staged .. name) ~= tonumber(ARGV[at + 2]) then return 0 end
  local holds_characters = string.find(name, '^characters:') and redis.call('EXISTS', prefix .. name) == 1
  if holds_characters and ARGV[6] ~= '1' then return 0 end
end

-- An avatar's count of actions goes into the dice. If it went back, known rolls would come again.
local function raised(document, field, least)
  local pattern = '"' .. field .. '":(%d+)'
  if tonumber(string.match(document, pattern)) >= tonumber(least) then return document end
  return (string.gsub(document, pattern, '"' .. field .. '":' .. least, 1))
end
local avatars = redis.call('HGETALL', prefix .. 'avatars')
for at = 1, #avatars, 2 do
  local actions = string.match(avatars[at + 1], '"actions":(%d+)')
  local restored = redis.call('HGET', staged .. 'avatars', avatars[at])
  if restored then
    redis.call('HSET', staged .. 'avatars', avatars[at], raised(restored, 'actions', actions))
  else
    realm = raised(realm, 'first_count', actions)
  end
end

for at = 7, #ARGV, 3 do
  local name = ARGV[at]
  redis.call('UNLINK', prefix .. name)
  if ARGV[at + 2] ~= '0' then
    redis.call('RENAME', staged .. name, prefix .. name)
    redis.call('PERSIST', prefix .. name)
  end
end
redis.call('SET', prefix .. 'last-entry', ARGV[5])
redis.call('SET', prefix .. 'realm', realm)
redis.call('SET', KEYS[1], ARGV[2])
return 1
