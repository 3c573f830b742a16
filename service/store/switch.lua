-- The last step of a restore: renames the keys that it staged to be the realm's live keys. The old
-- keys are kept for a while, so that the restore can be taken back.
-- Returns 1, or 0 with nothing changed.
local rev_key, realm_key, last_entry_key = KEYS[1], KEYS[2], KEYS[3]
-- KEYS 4 to 6 are where those three are kept.
local record_key = KEYS[7]
-- The last key is scripts.py's NEVER_STORED.
local revision_read, new_revision, realm, last_entry = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local record, record_seconds, kept_seconds = ARGV[5], ARGV[6], ARGV[7]
-- Unless this is '', the copy from an earlier restore stays, and the present log must end here.
local log_ends_at = ARGV[8]
local keep_earlier_copy = log_ends_at ~= ''

-- The rest come in threes, one for each key that is replaced. The avatars are first.
local parts = {}
for at = 8, #KEYS - 1, 3 do
  parts[#parts + 1] = {
    staged = KEYS[at], live = KEYS[at + 1], kept = KEYS[at + 2],
    size_command = ARGV[at + 1], size = tonumber(ARGV[at + 2]), must_be_empty = ARGV[at + 3] == '1',
  }
end
local avatars = parts[1]

if redis.call('GET', rev_key) ~= revision_read then return 0 end
if keep_earlier_copy and redis.call('GET', last_entry_key) ~= log_ends_at then return 0 end
for _, part in ipairs(parts) do
  if redis.call(part.size_command, part.staged) ~= part.size then return 0 end
  if part.must_be_empty and redis.call('EXISTS', part.live) == 1 then return 0 end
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
local first_count = count_in(redis.call('GET', realm_key), 'first_count')
-- Every realm's clicks wait for this script, so it sends no command for an avatar that is unchanged.
local present, live = {}, redis.call('HGETALL', avatars.live)
for at = 1, #live, 2 do present[live[at]] = live[at + 1] end
local restored = redis.call('HGETALL', avatars.staged)
for at = 1, #restored, 2 do
  local key, document = restored[at], restored[at + 1]
  if present[key] ~= document then
    local least = present[key] and count_in(present[key], 'actions') or first_count
    local safe = raised(document, 'actions', least)
    if safe ~= document then redis.call('HSET', avatars.staged, key, safe) end
  end
  present[key] = nil
end
local most_lost = first_count
for _, document in pairs(present) do
  local actions = count_in(document, 'actions')
  if tonumber(actions) > tonumber(most_lost) then most_lost = actions end
end
realm = raised(realm, 'first_count', most_lost)

local function set_aside(live, kept)
  if keep_earlier_copy then return redis.call('UNLINK', live) end
  redis.call('UNLINK', kept)
  if redis.call('EXISTS', live) == 1 then
    redis.call('RENAME', live, kept)
    redis.call('EXPIRE', kept, kept_seconds)
  end
end
for _, part in ipairs(parts) do
  set_aside(part.live, part.kept)
  if part.size > 0 then
    redis.call('RENAME', part.staged, part.live)
    redis.call('PERSIST', part.live)
  end
end
for at, value in ipairs({new_revision, realm, last_entry}) do
  set_aside(KEYS[at], KEYS[at + 3])
  redis.call('SET', KEYS[at], value)
end
redis.call('SETEX', record_key, record_seconds, record)
return 1
