-- The last step of a restore: renames the keys that it staged to be the realm's live keys. The old
-- keys are kept under "replaced:" for a while, so that the restore can be taken back.
-- Returns 1, or 0 with nothing changed.
-- ARGV: the revision that was read, the new one, the realm's document, the staged keys' prefix, the
-- last log entry's number, '1' if characters may be replaced, the record of this restore, its
-- lifetime, the lifetime of the replaced keys, and either '' or the number that the present log must
-- end at for the copy from an earlier restore to be kept instead. Then, for each key: a name, a
-- command that gives its size, and the size that was staged.
local FIRST_KEY = 11
local prefix = string.sub(KEYS[1], 1, -4)
local realm, staged, kept = ARGV[3], prefix .. ARGV[4], prefix .. 'replaced:'
local keep_earlier_copy = ARGV[10] ~= ''
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
if keep_earlier_copy and redis.call('GET', prefix .. 'last-entry') ~= ARGV[10] then return 0 end
for at = FIRST_KEY, #ARGV, 3 do
  local name = ARGV[at]
  if redis.call(ARGV[at + 1], staged .. name) ~= tonumber(ARGV[at + 2]) then return 0 end
  local holds_characters = string.find(name, '^characters:') and redis.call('EXISTS', prefix .. name) == 1
  if holds_characters and ARGV[6] ~= '1' then return 0 end
end

-- An avatar's count of actions helps to seed their dice. A restore must never lower it, or rolls
-- that the player has already seen would be repeated.
local function count_in(document, field)
  return string.match(document, '"' .. field .. '":(%d+)')
end
local function raised(document, field, least)
  if tonumber(count_in(document, field)) >= tonumber(least) then return document end
  return (string.gsub(document, '"' .. field .. '":%d+', '"' .. field .. '":' .. least, 1))
end
-- An avatar in the backup may since have been removed. The realm's first_count is at least the
-- count of every removed avatar, so it is a safe minimum for them.
local first_count = count_in(redis.call('GET', prefix .. 'realm'), 'first_count')
local restored = redis.call('HGETALL', staged .. 'avatars')
for at = 1, #restored, 2 do
  local present = redis.call('HGET', prefix .. 'avatars', restored[at])
  local least = present and count_in(present, 'actions') or first_count
  redis.call('HSET', staged .. 'avatars', restored[at], raised(restored[at + 1], 'actions', least))
end
local present = redis.call('HGETALL', prefix .. 'avatars')
for at = 1, #present, 2 do
  if redis.call('HEXISTS', staged .. 'avatars', present[at]) == 0 then
    realm = raised(realm, 'first_count', count_in(present[at + 1], 'actions'))
  end
end

local function set_aside(name)
  if keep_earlier_copy then return redis.call('UNLINK', prefix .. name) end
  redis.call('UNLINK', kept .. name)
  if redis.call('EXISTS', prefix .. name) == 1 then
    redis.call('RENAME', prefix .. name, kept .. name)
    redis.call('EXPIRE', kept .. name, ARGV[9])
  end
end
for at = FIRST_KEY, #ARGV, 3 do
  local name = ARGV[at]
  set_aside(name)
  if ARGV[at + 2] ~= '0' then
    redis.call('RENAME', staged .. name, prefix .. name)
    redis.call('PERSIST', prefix .. name)
  end
end
for name, value in pairs({['last-entry'] = ARGV[5], realm = realm, rev = ARGV[2]}) do
  set_aside(name)
  redis.call('SET', prefix .. name, value)
end
redis.call('SETEX', kept .. 'record', ARGV[8], ARGV[7])
return 1
